"""`build` on third-party projects, against protoc."""

import filecmp
import random
from collections.abc import Iterator, Sequence
from pathlib import Path

import pytest
from corpora import needs_corpora, unpack, vendor
from descriptor_oracle import (
    IMPORTS,
    SOURCE_INFO,
    assert_same,
    configure,
    names_in,
    our_set,
    protoc_set,
    run_protoc,
)
from protoc_oracle import WELL_KNOWN

pytestmark = needs_corpora


def accepted(roots: Sequence[Path], names: Sequence[str]) -> Iterator[tuple[Sequence[str], bytes]]:
    """Halves a batch that protoc refuses, down to single files."""
    if (descriptors := protoc_set(roots, names, SOURCE_INFO)) is not None:
        yield names, descriptors
    elif len(names) > 1:
        yield from accepted(roots, names[: len(names) // 2])
        yield from accepted(roots, names[len(names) // 2 :])


def assert_all_match(project: Path, roots: Sequence[Path], names: Sequence[str]) -> int:
    """The names are under the first root. Returns how many protoc accepts."""
    count = 0
    for batch, descriptors in accepted(roots, names):
        paths = [roots[0] / name for name in batch]
        assert_same(our_set(project, SOURCE_INFO, *paths), descriptors)
        count += len(batch)
    return count


@pytest.mark.parametrize(
    ("name", "root", "directory", "count"),
    [
        ("temporal", ".", "temporal", 54),
        ("otel", ".", ".", 11),
        ("opentdf", "service", ".", 0),
        ("etcd", "..", "etcd/api", 0),
        pytest.param("envoy", ".", ".", 0, marks=pytest.mark.long),
    ],
)
def test_a_project_as_it_is_published_gives_the_same_bytes(tmp_path, name, root, directory, count):
    project = unpack(name)
    root = (project / root).resolve()
    names = [it for it in names_in(root) if Path(it).is_relative_to(directory)]
    assert assert_all_match(project, [root, vendor(tmp_path)], names) == count


def test_protobufs_own_tests_give_the_same_bytes():
    project = configure(unpack("protobuf"), "src", ".")
    source = project / "src"
    others = [it for it in names_in(project) if not it.startswith("src/")]
    assert assert_all_match(project, [source, project], names_in(source)) == 0
    assert assert_all_match(project, [project, source], others) == 0


@pytest.mark.parametrize("sample", [300, pytest.param(None, marks=pytest.mark.long)])
def test_googleapis_gives_the_same_bytes(sample):
    project = unpack("googleapis")
    names = [it for it in names_in(project) if not it.startswith("preview/")]
    names = random.Random(1).sample(names, sample) if sample else names
    assert assert_all_match(project, [project], names) == (sample or 0)


@pytest.mark.long
def test_the_previews_of_googleapis_give_the_same_bytes():
    project = configure(unpack("googleapis"), "preview", ".")
    preview = project / "preview"
    assert assert_all_match(project, [preview, project], names_in(preview)) == 0


def test_protoc_generates_the_same_code_from_the_set_as_from_the_files(tmp_path):
    project = unpack("temporal")
    names = [it for it in names_in(project) if it.startswith("temporal/")]
    (tmp_path / "set").write_bytes(our_set(project, IMPORTS, SOURCE_INFO))
    inputs = {
        "ours": [f"--descriptor_set_in={tmp_path / 'set'}"],
        "theirs": [f"-I{project}", f"-I{WELL_KNOWN}"],
    }
    for side, flags in inputs.items():
        (tmp_path / side).mkdir()
        outputs = [f"--{kind}_out={tmp_path / side}" for kind in ["python", "pyi", "grpc_python"]]
        assert run_protoc(*flags, *outputs, *names)
    generated = [it.relative_to(tmp_path / "theirs") for it in (tmp_path / "theirs").rglob("*.py*")]
    same, *others = filecmp.cmpfiles(tmp_path / "ours", tmp_path / "theirs", generated, shallow=False)
    assert others == [[], []]
    assert len(same) == 3 * len(names)
