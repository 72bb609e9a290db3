"""The descriptor sets that protoc and `build` each write, and how they differ."""

import difflib
import faulthandler
import os
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

from google.protobuf import text_format
from google.protobuf.descriptor_pb2 import FileDescriptorProto, FileDescriptorSet
from grpc_tools import protoc
from protoc_oracle import WELL_KNOWN

from support.paths import built

SOURCE_INFO = "--include_source_info"
IMPORTS = "--include_imports"


def run_protoc(*arguments) -> bool:
    """In a fork, so that it can be silenced and may crash."""
    if (child := os.fork()) == 0:
        faulthandler.disable()
        os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
        os._exit(protoc.main(["protoc", *map(str, arguments)]))
    return os.waitpid(child, 0)[1] == 0


def protoc_set(roots: Sequence[Path], names: Sequence[str], *flags: str) -> bytes | None:
    with tempfile.TemporaryDirectory() as scratch:
        output = Path(scratch) / "set"
        includes = [f"-I{root}" for root in [*roots, WELL_KNOWN]]
        return output.read_bytes() if run_protoc(*includes, *flags, f"-o{output}", *names) else None


def build(project: Path, *arguments) -> subprocess.CompletedProcess:
    command = [built("protobuf-mcp"), "build", *arguments]
    return subprocess.run(command, cwd=project, capture_output=True, check=False, timeout=600)


def our_set(project: Path, *arguments) -> bytes:
    done = build(project, "-o", "-", *arguments)
    assert done.returncode == 0, done.stderr.decode()[:3000]
    return done.stdout


def files_of(descriptors: bytes) -> dict[str, FileDescriptorProto]:
    return {it.name: it for it in FileDescriptorSet.FromString(descriptors).file}


def _lines(file: FileDescriptorProto) -> list[str]:
    places = [
        text_format.MessageToString(it, as_one_line=True, use_short_repeated_primitives=True)
        for it in file.source_code_info.location
    ]
    file.ClearField("source_code_info")
    return text_format.MessageToString(file, print_unknown_fields=True).splitlines() + places


def assert_same(ours: bytes, theirs: bytes | None) -> None:
    """The bytes must be equal. The rest is to say where they are not."""
    assert theirs is not None, "protoc refuses these files"
    if ours == theirs:
        return
    our_files, their_files = files_of(ours), files_of(theirs)
    assert list(our_files) == list(their_files), (list(our_files), list(their_files))
    names = [name for name, file in our_files.items() if file != their_files[name]]
    report = [f"{len(names)} files differ: {names[:10]}"]
    for name in names[:3]:
        sides = _lines(their_files[name]), _lines(our_files[name])
        report += list(difflib.unified_diff(*sides, f"protoc {name}", "ours", lineterm=""))[:60]
    raise AssertionError("\n".join(report))


def configure(project: Path, *roots: str | Path) -> Path:
    """With protoc's own well-known files, which are of another release than the built-in ones."""
    paths = "".join(f"  - {root}\n" for root in [*(roots or ["."]), WELL_KNOWN])
    (project / ".protobuf-mcp.yml").write_text(
        f'proto_files: ["**/*.proto"]\nimport_paths:\n{paths}'
    )
    return project


def names_in(root: Path) -> list[str]:
    return sorted(path.relative_to(root).as_posix() for path in root.rglob("*.proto"))


def assert_builds_as_protoc(project: Path, names: Sequence[str], *flags: str) -> None:
    assert_same(our_set(project, *flags, *names), protoc_set([project], names, *flags))
