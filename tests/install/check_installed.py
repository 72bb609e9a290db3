"""What scripts/check-install has installed does its job, where no source can be seen.

pytest does not collect a file of this name by itself. The script selects tests by the way that
their names hold: git, archive or wheel.
"""

import json
import os
import re
import shlex
import subprocess
import zipfile
from collections.abc import Iterator
from pathlib import Path

import pytest
from asking import listen
from scripted_model import ScriptedModel
from turns import Call

from support.lab import Command, Host, Lab
from support.paths import ROOT
from support.processes import PATIENCE_SECONDS, http_server, stdio_server

INSTALLED = Path(os.environ["WIRELORE_INSTALLED"])
PREFIX = INSTALLED / "archive"
UNIT = PREFIX / "lib/systemd/system/network-mcp.service"
PROGRAMS = ["protobuf-mcp", "network-mcp", "mcp-ask"]
BOTH_WAYS = pytest.mark.parametrize("way", ["git", "archive"])

SHOP = """
syntax = "proto3";
package shop;
import "google/protobuf/timestamp.proto";
message Order { google.protobuf.Timestamp placed = 1; }
"""


class Stranger:
    """A user with an empty home, on a host with only loopback."""

    def __init__(self, host: Host, home: Path):
        self.host = host
        self.home = home

    def command(self, *command: str | Path) -> Command:
        return self.host.command(*self._in_home(command))

    def run(self, *command: str | Path) -> str:
        return self.host.run(*self._in_home(command))

    def _in_home(self, command: Command) -> Command:
        basics = [f"HOME={self.home}", "PATH=/usr/local/bin:/usr/bin:/bin", "LANG=C.UTF-8"]
        return ["env", "-i", f"--chdir={self.home}", *basics, *command]


@pytest.fixture
def user(tmp_path) -> Iterator[Stranger]:
    home = tmp_path / "home"
    home.mkdir()
    (home / "shop.proto").write_text(SHOP)
    cargo = Path(os.environ.get("CARGO_HOME", Path.home() / ".cargo"))
    sources = [ROOT / "crates", ROOT / "examples", cargo / "git", cargo / "registry"]
    with Lab(tmp_path) as lab:
        host = lab.host("laptop")
        for folder in filter(Path.exists, [*sources, Path(os.environ["CARGO_TARGET_DIR"])]):
            host.run("mount", "-t", "tmpfs", "tmpfs", folder)
        yield Stranger(host, home)


@pytest.fixture
def administrator(user) -> Stranger:
    """Has the archive unpacked in /usr/local."""
    user.run("mount", "-t", "tmpfs", "tmpfs", "/var/lib")
    user.run("mount", "--bind", PREFIX, "/usr/local")
    return user


def check_that_it_describes_the_project(user: Stranger, *program: str | Path) -> None:
    with stdio_server(user.command(*program, "server", "--project", ".")) as session:

        def describe(name: str) -> str:
            call = {"name": "describe_symbol", "arguments": {"name": name}}
            return session.result(session.request("tools/call", call))["content"][0]["text"]

        assert "Timestamp placed = 1;" in describe("shop.Order")
        assert "int64 seconds = 1;" in describe("google.protobuf.Timestamp")


@BOTH_WAYS
@pytest.mark.parametrize("name", ["protobuf-mcp", "protobuf-mcp-server"])
def test_protobuf_mcp_describes_a_project(user, way, name):
    check_that_it_describes_the_project(user, INSTALLED / way / "bin" / name)


@BOTH_WAYS
def test_network_mcp_answers_about_the_demo_and_serves_its_page(user, way):
    programs = INSTALLED / way / "bin"
    with http_server(user.command(programs / "network-mcp", "serve", "--demo")):
        walk = json.dumps({"target": "printer", "mib_object_name": "prtMarkerSuppliesTable"})
        supplies = user.run(programs / "mcp-ask", "--call", "snmpwalk", "--args", walk)
        assert "マゼンタトナー" in supplies

        page = user.run("curl", "--fail", "--silent", "http://127.0.0.1:8088/")
        assert "printer" in page
        assets = re.findall(r'(?:src|href)="(/[^"]+\.(?:css|js)[^"]*)"', page)
        assert assets
        for asset in assets:
            assert user.run("curl", "--fail", "--silent", f"http://127.0.0.1:8088{asset}")


@BOTH_WAYS
def test_mcp_ask_answers_with_the_result_of_a_tool(user, way):
    programs = INSTALLED / way / "bin"
    server = shlex.join([str(programs / "protobuf-mcp"), "server", "--project", "."])
    with ScriptedModel(listen(user.host), "ollama") as model:
        model.will(Call("describe_symbol", {"name": "Order"}), "An order has a time.")
        answer = user.run(programs / "mcp-ask", *model.flags, "--stdio", server, "What is in it?")
    assert answer.strip() == "An order has a time."
    assert "Timestamp placed = 1;" in model.requests[1].results[0]
    assert model.faults == []


def wheel() -> Path:
    (found,) = (INSTALLED / "wheel").glob("*.whl")
    return found


def test_uvx_runs_the_wheel(user):
    uvx = [INSTALLED / "wheel/uvx", "--offline", "--from", wheel(), "protobuf-mcp"]
    check_that_it_describes_the_project(user, *uvx)


def test_the_wheel_has_the_licences_of_protobuf_mcp_alone():
    with zipfile.ZipFile(wheel()) as files:
        texts = {Path(it).name: files.read(it) for it in files.namelist() if "/licenses/" in it}
    for name in ["LICENSE-MIT", "LICENSE-APACHE"]:
        assert texts[name] == (ROOT / name).read_bytes()
    notices = texts["LICENSE-THIRD-PARTY"].decode()
    assert "Neither the name of Google Inc." in notices and "\nrmcp " in notices
    assert "SQLite" not in notices and "\nsqlx " not in notices


def test_the_archive_has_the_licences_of_what_is_embedded_and_linked():
    documents = PREFIX / "share/doc/wirelore"
    for name in ["LICENSE-MIT", "LICENSE-APACHE"]:
        assert (documents / name).read_bytes() == (ROOT / name).read_bytes()
    notices = (documents / "LICENSE-THIRD-PARTY").read_text()
    for words in ["Neither the name of Google", "IEEE Registration", "CISCO-CDP", "a blessing"]:
        assert words in notices
    assert "\ninsta " not in notices and "\nclap_mangen " not in notices

    # The places that a panic would name show which crates' code is there.
    place = rb"/registry/src/[^/]+/([\w-]+?)-(\d+\.\d+\.\d+[^/]*)/src/"
    for program in PROGRAMS:
        crates = set(re.findall(place, (PREFIX / "bin" / program).read_bytes()))
        assert crates
        for name, version in crates:
            assert f"\n{name.decode()} {version.decode()}, " in notices


def commands(user: Stranger, *words: str) -> Iterator[tuple[tuple[str, ...], str]]:
    """A command and all below it, each with its help."""
    text = user.run(*words, "--help")
    yield words, text
    listed = text.partition("\nCommands:\n")[2].partition("\n\n")[0]
    for name in re.findall(r"^  (?!help )(\S+)", listed, re.MULTILINE):
        yield from commands(user, *words, name)


@pytest.mark.parametrize("program", PROGRAMS)
def test_the_archive_documents_and_completes_every_flag(administrator, program):
    fish = (PREFIX / f"share/fish/vendor_completions.d/{program}.fish").read_text()
    zsh = (PREFIX / f"share/zsh/site-functions/_{program}").read_text()
    for words, text in commands(administrator, program):
        page = administrator.run("man", "--no-hyphenation", "-".join(words))
        script = f"""
            source /usr/local/share/bash-completion/completions/{program}.bash
            COMP_WORDS=("$@" --) COMP_CWORD=$#
            read -ra registered < <(complete -p {program})
            "${{registered[-2]}}" {program} -- "${{@: -1}}"
            echo "${{COMPREPLY[@]}}"
        """
        bash = administrator.run("bash", "-c", script, "bash", *words).split()
        flags = re.findall(r"^  (?:-\w,|   ) --([\w-]+)", text, re.MULTILINE)
        assert "help" in flags
        for flag in flags:
            assert f"--{flag}" in page and f"--{flag}" in bash, words
            assert f"--{flag}" in zsh and f"-l {flag}" in fish, words


def test_systemd_accepts_the_unit_and_the_user_of_the_archive(administrator):
    # It only warns of a key that it does not know.
    verify = administrator.command("systemd-analyze", "verify", "network-mcp.service")
    done = subprocess.run(verify, capture_output=True, text=True, timeout=PATIENCE_SECONDS)
    assert done.returncode == 0 and "network-mcp" not in done.stderr, done.stderr

    root = administrator.home
    (root / "etc").mkdir()
    administrator.run(
        "systemd-sysusers", "--root", root, PREFIX / "lib/sysusers.d/network-mcp.conf"
    )
    assert (root / "etc/passwd").read_text().split(":")[:1] == setting("User")


def setting(key: str) -> list[str]:
    return re.search(rf"^{key}=(.*)", UNIT.read_text(), re.MULTILINE)[1].split()


def service(administrator: Stranger, without: str | None = None) -> Command:
    """The unit's command, with its capabilities and none of root's."""
    granted = setting("AmbientCapabilities")
    assert granted == setting("CapabilityBoundingSet") == ["CAP_NET_RAW", "CAP_NET_BIND_SERVICE"]
    kept = "-all" + "".join(f",+{it[4:].lower()}" for it in granted if it != without)
    sets = [f"--{name}={kept}" for name in ["bounding-set", "inh-caps", "ambient-caps"]]
    confined = ["setpriv", "--securebits=+noroot", "--no-new-privs", *sets]
    receivers = ["--syslog", "127.0.0.1:514", "--trap", "127.0.0.1:162"]
    return administrator.command(*confined, *setting("ExecStart"), *receivers)


def ping(administrator: Stranger) -> str:
    call = ["mcp-ask", "--call", "do_ping", "--args", '{"target": "127.0.0.1"}']
    call += ["--token-file", "/var/lib/network-mcp/token"]
    done = subprocess.run(
        administrator.command(*call), capture_output=True, text=True, timeout=PATIENCE_SECONDS
    )
    return done.stdout + done.stderr


def test_the_service_of_the_archive_pings_and_listens_on_low_ports(administrator):
    with http_server(service(administrator)):
        assert json.loads(ping(administrator))["Result"] == "ok"
        ports = administrator.run("ss", "--udp", "--listening", "--numeric")
        assert "127.0.0.1:514" in ports and "127.0.0.1:162" in ports


def test_the_service_of_the_archive_needs_each_of_its_capabilities(administrator):
    with http_server(service(administrator, without="CAP_NET_RAW")):
        assert "cap_net_raw" in ping(administrator)

    command = service(administrator, without="CAP_NET_BIND_SERVICE")
    done = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE_SECONDS)
    assert done.returncode == 1 and "CAP_NET_BIND_SERVICE" in done.stderr, done.stderr
