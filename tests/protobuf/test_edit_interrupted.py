"""An edit is all or nothing: after a kill, a failed rename or a full disk, and beside another."""

import json
import shutil
import subprocess
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from served import serving

from support.paths import built
from support.processes import PATIENCE_SECONDS, stdio_server

JOURNAL = ".protobuf-mcp.journal"
USERS = 300
RENAME = ["rename", "Base", "Root"]
BY_HAND = b"// By hand.\n"


def sources(name: str = "Base") -> dict[str, bytes]:
    user = "syntax = 'proto3';\nimport 'base.proto';\nmessage User{} {{ {} field = 1; }}\n"
    files = {f"user{it:03}.proto": user.format(it, name).encode() for it in range(USERS)}
    return {"base.proto": f"syntax = 'proto3';\nmessage {name} {{}}\n".encode(), **files}


def create(project: Path) -> Path:
    project.mkdir(exist_ok=True)
    for left in project.glob(".*"):
        left.unlink()
    for name, text in sources().items():
        (project / name).write_bytes(text)
    return project


def contents(project: Path) -> dict[str, bytes]:
    return {it.name: it.read_bytes() for it in project.iterdir()}


def run(project: Path, *arguments) -> dict:
    command = [built("protobuf-mcp"), *arguments, "--json", "--project", project]
    done = subprocess.run(command, capture_output=True, timeout=PATIENCE_SECONDS, check=False)
    return json.loads(done.stdout)


def replaced(project: Path) -> list[str]:
    return sorted(it.name for it in project.glob("*.proto") if b"Root" in it.read_bytes())


def waiting(project: Path) -> list[str]:
    return sorted(sources().keys() - set(replaced(project)))


def killed(project: Path, is_due: Callable, is_caught: Callable) -> Path:
    """Kills a rename once `is_due`. The kill can come too late, and then it tries again."""
    for _ in range(50):
        command = [built("protobuf-mcp"), *RENAME, "--project", create(project)]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as it:
            while it.poll() is None and not is_due():
                pass
            it.kill()
        if is_caught():
            return project
    raise AssertionError("no kill came in time")


def killed_between_two_files(project: Path) -> Path:
    return killed(
        project,
        lambda: b"Root" in (project / "base.proto").read_bytes(),
        lambda: replaced(project) and waiting(project),
    )


@pytest.fixture
def half(tmp_path) -> Path:
    return killed_between_two_files(tmp_path / "project")


def append_by_hand(project: Path, name: str) -> None:
    (project / name).write_bytes((project / name).read_bytes() + BY_HAND)


@pytest.mark.parametrize("sign", [JOURNAL, ".base.proto.protobuf-mcp"])
def test_a_kill_before_any_file_is_replaced_leaves_nothing_behind(tmp_path, sign):
    project = tmp_path / "project"
    killed(
        project,
        (project / sign).exists,
        lambda: (project / sign).exists() and not replaced(project),
    )
    assert "warnings" not in run(project, "check")
    assert contents(project) == sources()


def test_the_next_command_undoes_half_an_edit_and_says_so(half):
    result = run(half, "check")
    assert result["errors"] == 0
    assert result["warnings"][0].startswith("an interrupted edit was undone in ")
    assert contents(half) == sources()


def test_the_same_edit_can_be_made_again_at_once(half):
    assert run(half, *RENAME)["files"] == USERS + 1
    assert contents(half) == sources("Root")


def test_a_running_server_undoes_it_and_warns_once(tmp_path):
    project = create(tmp_path / "served")
    with serving(project) as call:
        for _ in range(3):
            call("check_project")
        killed_between_two_files(project)
        assert "undone" in call("check_project")["warnings"][0]
        assert "warnings" not in call("check_project")
    assert contents(project) == sources()


@pytest.mark.parametrize(("side", "name"), [(waiting, "Base"), (replaced, "Root")])
def test_the_side_that_was_edited_by_hand_wins(half, side, name):
    edited = side(half)[0]
    append_by_hand(half, edited)
    assert run(half, "check")["errors"] == 0
    assert contents(half) == sources(name) | {edited: sources(name)[edited] + BY_HAND}


def test_hand_edits_on_both_sides_are_kept_and_the_one_left_behind_is_named(half):
    new, old = replaced(half)[0], waiting(half)[-1]
    append_by_hand(half, new)
    append_by_hand(half, old)
    assert f"completed, but not in {old}," in run(half, "check")["warnings"][0]
    by_hand = {new: sources("Root")[new] + BY_HAND, old: sources()[old] + BY_HAND}
    assert contents(half) == sources("Root") | by_hand


def test_files_that_were_put_back_stay_so(half):
    for name in replaced(half):
        (half / name).write_bytes(sources()[name])
    assert "warnings" not in run(half, "check")
    assert contents(half) == sources()


def test_a_hard_link_that_was_half_written_is_restored(half, tmp_path):
    name = waiting(half)[-1]
    old, new = sources()[name], sources("Root")[name]
    cut = new.index(b"Root") + 2
    (half / name).write_bytes(new[:cut] + old[cut:])
    (tmp_path / "link").hardlink_to(half / name)
    run(half, "check")
    assert contents(half) == sources()
    assert (tmp_path / "link").read_bytes() == old


def test_a_read_only_server_writes_nothing_and_warns_each_time(half):
    before = contents(half)
    with stdio_server([built("protobuf-mcp"), "server", "--read-only", "--project", half]) as it:
        tools = it.result(it.request("tools/list", {}))["tools"]
        assert "edit_symbol" not in [tool["name"] for tool in tools]
        for name in ["check_project", "list_services", "describe_symbol"] * 2:
            result = it.result(it.request("tools/call", {"name": name, "arguments": {}}))
            assert "an edit was interrupted" in result["content"][0]["text"]
    assert contents(half) == before


def test_a_journal_that_came_with_a_copy_changes_nothing_and_is_always_told_of(half, tmp_path):
    before = contents(half)
    for name, how in [("copy", "-a"), ("links", "-al")]:
        copy = tmp_path / name
        subprocess.run(["cp", how, half, copy], check=True)
        with serving(copy) as call:
            for tool in ["check_project", "list_services"] * 2:
                assert "files may be half changed" in call(tool)["warnings"][0]
            converted = call("convert_message", name="Root", json="{}")
            assert "files may be half changed" in converted["warnings"][0]
        assert "delete the journal" in run(copy, "rename", "User1", "First")["message"]
        assert contents(copy) == before

    copy = tmp_path / "copy"
    (copy / JOURNAL).unlink()
    for name, text in sources().items():
        (copy / name).write_bytes(text)
    assert "warnings" not in run(copy, "check")
    assert run(copy, *RENAME)["success"]
    assert contents(copy) == sources("Root")


def test_a_journal_that_was_checked_out_again_in_its_own_place_changes_nothing(half):
    before = contents(half)
    shutil.copy2(half / JOURNAL, half / "again")
    (half / "again").replace(half / JOURNAL)
    assert "not begun in this checkout" in run(half, "check")["warnings"][0]
    assert contents(half) == before


@pytest.mark.parametrize(
    "path",
    ["../out/a.proto", "{out}/a.proto", "out/a.proto", "a.proto", "Makefile", ".git/a.proto"],
)
def test_its_own_journal_writes_only_the_schemas_of_the_project(half, tmp_path, path):
    out = tmp_path / "out"
    (half / ".git").mkdir()
    out.mkdir()
    files = [out / "a.proto", half / "Makefile", half / ".git/a.proto"]
    for file in files:
        file.write_bytes(sources("Root")["base.proto"])
    (half / "out").symlink_to(out)
    (half / "a.proto").symlink_to(out / "a.proto")
    journal = half / JOURNAL
    journal.write_text(journal.read_text().replace("base.proto", path.format(out=out)))

    assert "no .proto file inside the project" in run(half, "check")["warnings"][0]
    assert JOURNAL in run(half, *RENAME)["message"]
    assert {file.read_bytes() for file in files} == {sources("Root")["base.proto"]}


def test_a_journal_that_is_a_link_is_not_followed(tmp_path):
    project = create(tmp_path / "project")
    (project / JOURNAL).symlink_to(tmp_path / "elsewhere")
    assert "no regular file" in run(project, *RENAME)["message"]
    assert not (tmp_path / "elsewhere").exists()


def with_mounts(script: str, directory: Path) -> str:
    command = ["unshare", "-rm", "sh", "-ec", script, built("protobuf-mcp")]
    options = {"cwd": directory, "timeout": PATIENCE_SECONDS, "text": True}
    return subprocess.run(command, capture_output=True, check=False, **options).stderr


def test_a_rename_that_fails_undoes_those_before_it(tmp_path):
    project = create(tmp_path / "project")
    script = 'mount --bind user200.proto user200.proto; "$0" rename Base Root'
    assert "user200.proto was not written: Device or resource busy" in with_mounts(script, project)
    assert contents(project) == sources()


@pytest.mark.parametrize("free_pages", [2, 100])
def test_a_full_disk_changes_nothing(tmp_path, free_pages):
    create(tmp_path / "project")
    script = f"""mkdir disk; mount -t tmpfs -o nr_blocks={USERS + 1 + free_pages} tmpfs disk
        cp project/* disk; "$0" rename Base Root --project disk || cp -r disk after"""
    assert "No space left on device" in with_mounts(script, tmp_path)
    assert contents(tmp_path / "after") == sources()


def test_processes_that_edit_at_once_lose_nothing(tmp_path):
    names = [f"M{it}" for it in range(12)]
    (tmp_path / "a.proto").write_text("".join(f"message {it} {{}}\n" for it in names))
    with ThreadPoolExecutor(len(names)) as pool:
        results = list(pool.map(lambda it: run(tmp_path, "rename", it, f"New{it}"), names))
    assert [it for it in results if not it["success"]] == []
    expected = "".join(f"message New{it} {{}}\n" for it in names)
    assert contents(tmp_path) == {"a.proto": expected.encode()}
