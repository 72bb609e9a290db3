"""Real vendors' MIB files give the same OIDs as they do in net-snmp."""

import json
import os
import random
import re
import subprocess
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import pytest

from support.paths import ROOT, built, unpacked
from support.processes import StdioSession, stdio_server

pytestmark = pytest.mark.skipif(
    "WIRELORE_CORPORA" not in os.environ, reason="WIRELORE_CORPORA is not set"
)

NET_SNMP_MODULES = Path("/usr/share/snmp/mibs")


@pytest.fixture(scope="module")
def archive() -> Path:
    return unpacked("vendor-mibs.tar.xz", "vendor-mibs")


def snmptranslate(folders: list[Path], modules: str, home: Path) -> dict[str, set[str]]:
    """Each name with its OIDs; there are several if modules disagree."""
    listing = subprocess.run(
        ["snmptranslate", "-M", ":".join(map(str, folders)), "-m", modules, "-Tz"],
        env={"PATH": os.environ["PATH"], "SNMP_PERSISTENT_DIR": str(home / "net-snmp")},
        capture_output=True,
        check=True,
    ).stdout.decode()
    names = defaultdict(set)
    for name, oid in re.findall(r'"(.+?)"\s+"(.+?)"', listing):
        # net-snmp makes up names with a `#` for the arcs that have none.
        if "#" not in name:
            names[name].add(f".{oid}")
    return names


def add(path: Path, home: Path) -> dict:
    command = [built("network-mcp"), "mib", "add", path, "--data-dir", home / "data", "--json"]
    return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)


def server(home: Path, *flags: str):
    return stdio_server([built("network-mcp"), "stdio", "--data-dir", home / "data", *flags])


def tree(session: StdioSession, **arguments) -> dict | None:
    call = {"name": "get_MIB_tree", "arguments": arguments}
    result = session.result(session.request("tools/call", call))
    return None if result.get("isError") else json.loads(result["content"][0]["text"])[0]


def nodes(root: dict) -> Iterator[dict]:
    yield root
    for child in root["children"]:
        yield from nodes(child)


def whole_tree(session: StdioSession, root: str) -> Iterator[dict]:
    """In parts, so that no call runs out of time in a debug build."""
    top = tree(session, root=root, depth=4)
    assert top
    for node in nodes(top):
        yield node
        if node.get("child_count", 0) > 0:
            yield from whole_tree(session, node["oid"])


def disagreements(theirs: dict[str, set[str]], home: Path) -> list[str]:
    """The names that do not resolve to one of net-snmp's OIDs for them."""
    with server(home, "--max-result-bytes", "0") as session:
        # The tree shows a bare name only where that name resolves, which spares most calls.
        shown = {node["name"]: node["oid"] for node in whole_tree(session, "iso")}
        unconfirmed = {name for name, oids in theirs.items() if shown.get(name) not in oids}
        assert len(unconfirmed) < len(theirs) / 10
        sample = random.Random(1).sample(sorted(theirs), 200)
        resolved = {name: tree(session, root=name, depth=1) for name in {*unconfirmed, *sample}}
    wrong = {name for name, node in resolved.items() if not node or node["oid"] not in theirs[name]}
    assert wrong <= unconfirmed
    print(f"{len(theirs) - len(wrong)} of {len(theirs)} names agree; not {sorted(wrong)}")
    return sorted(wrong)


def test_the_built_in_names_have_the_oids_that_net_snmp_gives_them(archive, tmp_path):
    listed = re.sub("#.*", "", (ROOT / "xtask/src/mibs/modules.txt").read_text())
    folders = [NET_SNMP_MODULES, archive / "rfc", archive / "cisco"]
    theirs = snmptranslate(folders, ":".join(listed.split()), tmp_path)
    with server(tmp_path, "--max-result-bytes", "0") as session:
        ours = {node["name"]: node["oid"] for node in whole_tree(session, "iso")}
    shared = ours.keys() & theirs.keys()
    assert len(shared) > 4000
    assert [name for name in shared if ours[name] not in theirs[name]] == []


def test_a_vendors_files_need_none_of_the_standard_ones(archive, tmp_path):
    report = add(archive / "arista", tmp_path)
    assert (report["added"], report["problems"]) == (31, [])
    theirs = snmptranslate([archive / "arista", archive / "rfc"], "ALL", tmp_path)
    vendors = {name: oids for name, oids in theirs.items() if name.startswith("arista")}
    assert len(vendors) > 800
    assert disagreements(vendors, tmp_path) == []


@pytest.mark.long
def test_the_whole_archive_agrees_with_snmptranslate(archive, tmp_path):
    report = add(archive, tmp_path)
    assert report["added"] > 1600
    theirs = snmptranslate(sorted(archive.iterdir()), "ALL", tmp_path)
    assert len(theirs) > 140_000
    assert len(disagreements(theirs, tmp_path)) <= 0.005 * len(theirs)
    with server(tmp_path) as session:
        top = tree(session)
    assert top and "child_count" not in top, "the default call lists all of mib-2's children"
