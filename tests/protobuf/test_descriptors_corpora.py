"""`build` on third-party projects, against protoc."""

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
    files_of,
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
    ("name", "directory", "count"),
    [
        ("temporal", "temporal", 54),
        ("otel", ".", 11),
        pytest.param("envoy", ".", 5, marks=pytest.mark.long),
    ],
)
def test_a_project_as_it_is_published_gives_the_same_bytes(tmp_path, name, directory, count):
    project = unpack(name)
    names = [it for it in names_in(project) if Path(it).is_relative_to(directory)]
    assert assert_all_match(project, [project, vendor(tmp_path)], names) == count


@pytest.mark.parametrize(
    ("name", "root", "count"),
    [("temporal", ".", 64), ("opentdf", "service", 22), ("etcd", "..", 10)],
)
def test_every_file_gives_the_same_bytes_once_a_config_has_protocs_root(
    tmp_path, name, root, count
):
    project = configure(unpack(name), root)
    root = (project / root).resolve()
    assert assert_all_match(project, [root, vendor(tmp_path)], names_in(root)) == count


def test_protobufs_own_tests_give_the_same_bytes():
    project = configure(unpack("protobuf"), "src", ".")
    source = project / "src"
    others = [it for it in names_in(project) if not it.startswith("src/")]
    assert assert_all_match(project, [source, project], names_in(source)) == 82
    assert assert_all_match(project, [project, source], others) == 72


@pytest.mark.parametrize("sample", [300, pytest.param(None, marks=pytest.mark.long)])
def test_googleapis_gives_the_same_bytes(tmp_path, sample):
    project = unpack("googleapis")
    names = [it for it in names_in(project) if not it.startswith("preview/")]
    names = random.Random(1).sample(names, sample) if sample else names
    assert assert_all_match(project, [project], names) == (sample or 7234)

    # Its common files are also built in.
    common = names_in(vendor(tmp_path / "table", "google/"))
    common = [it for it in common if (project / it).exists()]
    (tmp_path / "user").mkdir()
    (tmp_path / "user/user.proto").write_text("".join(f'import "{it}";' for it in common))
    ours = files_of(our_set(tmp_path / "user", IMPORTS))
    assert [
        name for name, it in files_of(protoc_set([project], common)).items() if ours[name] != it
    ] == []
    assert len(common) > 40


@pytest.mark.long
def test_the_previews_of_googleapis_give_the_same_bytes():
    project = configure(unpack("googleapis"), "preview", ".")
    preview = project / "preview"
    assert assert_all_match(project, [preview, project], names_in(preview)) == 57


def generated(directory: Path, kinds: Sequence[str], *arguments) -> dict[Path, bytes]:
    directory.mkdir()
    assert run_protoc(*[f"--{kind}_out={directory}" for kind in kinds], *arguments)
    return {it.relative_to(directory): it.read_bytes() for it in directory.rglob("*.py*")}


def test_protoc_generates_the_same_code_from_the_set(tmp_path):
    """Python's modules embed JSON names only if a set has them, so their peer is protoc's set."""
    project = unpack("temporal")
    names = [it for it in names_in(project) if it.startswith("temporal/")]
    (tmp_path / "ours").write_bytes(our_set(project, IMPORTS, SOURCE_INFO))
    (tmp_path / "theirs").write_bytes(protoc_set([project], names, IMPORTS, SOURCE_INFO))
    for kinds, peer in [
        (["pyi", "grpc_python"], [f"-I{project}", f"-I{WELL_KNOWN}"]),
        (["python"], [f"--descriptor_set_in={tmp_path / 'theirs'}"]),
    ]:
        from_set = f"--descriptor_set_in={tmp_path / 'ours'}"
        ours = generated(tmp_path / f"our_{kinds[0]}", kinds, from_set, *names)
        assert ours == generated(tmp_path / f"their_{kinds[0]}", kinds, *peer, *names)
        assert len(ours) == len(kinds) * len(names)
