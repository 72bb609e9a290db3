"""Changes for which the kernel sends no file event."""

import mmap
import time
from pathlib import Path

import pytest
from served import serving

from support.lab import Lab


def messages(call) -> list[str]:
    return [message["name"] for message in call("get_schema")["schema"]["messages"]]


def start_watching(call, names: list[str]) -> None:
    # Until its stamp has settled, a file is compared by content.
    time.sleep(0.06)
    assert [messages(call) for _ in range(3)] == [names] * 3


def test_a_write_through_a_mapping_is_seen(tmp_path: Path):
    path = tmp_path / "a.proto"
    path.write_text("message A {}")
    with serving(tmp_path) as call:
        start_watching(call, ["A"])
        with path.open("r+b") as file, mmap.mmap(file.fileno(), 0) as mapping:
            file.close()
            assert messages(call) == ["A"]
            mapping[8:9] = b"B"
            start_watching(call, ["B"])
            # The page is dirty, so this write leaves the stamp as it is.
            mapping[8:9] = b"C"
            assert messages(call) == ["C"]
            mapping[8:9] = b"D"
        assert messages(call) == ["D"]


@pytest.mark.parametrize(("limit", "most"), [("instances", 0), ("watches", 2)])
def test_edits_are_seen_when_the_kernel_refuses_to_watch(tmp_path: Path, limit: str, most: int):
    path = tmp_path / "a.proto"
    path.write_text("message A {}")
    # The limit is that of the server's own user namespace.
    script = f'echo {most} > /proc/sys/user/max_inotify_{limit} && exec "$@"'
    with serving(tmp_path, launcher=["unshare", "-Ur", "sh", "-c", script, "sh"]) as call:
        start_watching(call, ["A"])
        path.write_text("message B {}")
        start_watching(call, ["B"])
        (tmp_path / "c.proto").write_text("message C {}")
        assert messages(call) == ["B", "C"]


def test_a_mount_within_the_project_is_seen(tmp_path: Path):
    project, other = tmp_path / "project", tmp_path / "other"
    for directory, name in [(project / "api", "A"), (other, "B")]:
        directory.mkdir(parents=True)
        (directory / "a.proto").write_text(f"message {name} {{}}")
    with Lab(tmp_path) as lab:
        host = lab.host("server")
        with serving(project, launcher=host.command()) as call:
            start_watching(call, ["A"])
            host.run("mount", "--bind", other, project / "api")
            start_watching(call, ["B"])
            (other / "a.proto").write_text("message C {}")
            assert messages(call) == ["C"]
            host.run("umount", project / "api")
            assert messages(call) == ["A"]
