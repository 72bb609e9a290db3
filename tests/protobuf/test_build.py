"""The `build` command as its user meets it: what it refuses, and what it does to its output."""

import json
import os
import resource
import signal
import stat
import subprocess
from pathlib import Path

import pytest
from corpora import vendor
from descriptor_oracle import (
    IMPORTS,
    SOURCE_INFO,
    assert_same,
    build,
    files_of,
    our_set,
    protoc_set,
)

from support.paths import built

P3 = 'syntax = "proto3";'


def project_of(root: Path, files: dict[str, str | bytes]) -> Path:
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return root


def refusal(project: Path, status: int, *arguments) -> str:
    """Also shows that an earlier output stays, with nothing left beside it."""
    (project / "out").mkdir(exist_ok=True)
    (project / "out/set").write_bytes(b"earlier")
    done = build(project, "-o", "out/set", *arguments)
    assert (done.returncode, done.stdout) == (status, b""), done.stderr
    assert [it.read_bytes() for it in (project / "out").iterdir()] == [b"earlier"]
    return done.stderr.decode()


@pytest.fixture
def shop(tmp_path) -> Path:
    return project_of(
        tmp_path,
        {
            "buf.yaml": "version: v2\nmodules:\n  - path: proto\n",
            "proto/shop/order.proto": f'{P3} package shop; import "money/money.proto";'
            "message Order { money.Money total = 1; }",
            "proto/money/money.proto": f"{P3} package money; // 金額。\nmessage Money {{}}",
        },
    )


def test_with_no_files_it_writes_the_whole_project(shop):
    done = build(shop.parent, "--project", shop, "-o", shop / "set", "--json")
    names = ["money/money.proto", "shop/order.proto"]
    assert json.loads(done.stdout) == {
        "success": True,
        "message": f"Wrote 2 files to {shop / 'set'}",
        "files": names,
        "bytes": (shop / "set").stat().st_size,
    }
    assert_same((shop / "set").read_bytes(), protoc_set([shop / "proto"], names))


@pytest.mark.parametrize("given", ["proto/shop/order.proto", "shop/order.proto", "proto/shop/"])
def test_a_file_goes_by_its_path_its_import_name_or_its_directory(shop, given):
    assert list(files_of(our_set(shop, given))) == ["shop/order.proto"]


def test_an_error_is_shown_and_nothing_is_written(shop):
    (shop / "proto/money/money.proto").write_text(
        f"{P3} package money;\nmessage Money {{ int46 a = 1; }}"
    )
    for files in [[], ["shop/order.proto"]]:
        shown = refusal(shop, 1, *files)
        assert "proto/money/money.proto:2:17: error: type `int46` is not defined" in shown
        assert shown.endswith("Nothing was written: 1 error\n")
    result = json.loads(build(shop, "-o", "new", "--json").stdout)
    assert (result["success"], result["diagnostics"][0]["rule"]) == (False, "TYPE_NOT_FOUND")
    assert not (shop / "new").exists()


def test_an_error_in_an_unrelated_file_does_not_stop_the_others(shop):
    (shop / "proto/broken.proto").write_text(f'{P3} import "absent.proto";')
    assert len(files_of(our_set(shop, IMPORTS, "shop/order.proto"))) == 2
    assert "absent.proto" in refusal(shop, 1)


@pytest.mark.parametrize(
    ("other", "name"),
    [
        ("package a; message M {}", "a.M"),
        ("package a; enum Other { ZERO = 0; }", "a.ZERO"),
        ("package a.M.deeper;", "a.M"),
    ],
)
def test_two_files_that_define_one_name_are_refused_together(tmp_path, other, name):
    own = f"{P3} package a; message M {{}} enum E {{ ZERO = 0; }}"
    project_of(tmp_path, {"one/a.proto": own, "two/b.proto": P3 + other})
    assert protoc_set([tmp_path], ["one/a.proto", "two/b.proto"]) is None
    assert name in refusal(tmp_path, 1)
    assert len(files_of(our_set(tmp_path, "one"))) == 1


def test_a_file_has_the_name_that_the_set_imports_it_by(tmp_path):
    config = "import_paths: [., lib]\n"
    imports = {"a": "lib/x.proto", "b": "x.proto", "c": "x.proto"}
    files = {f"{name}.proto": f'{P3} import "{it}";' for name, it in imports.items()}
    project_of(tmp_path, {".protobuf-mcp.yml": config, "lib/x.proto": P3 + "message X {}", **files})
    for name in ["a.proto", "b.proto"]:
        roots = [tmp_path, tmp_path / "lib"]
        assert_same(our_set(tmp_path, IMPORTS, name), protoc_set(roots, [name], IMPORTS))
    assert 'is imported as "lib/x.proto" and as "x.proto"' in refusal(
        tmp_path, 1, "a.proto", "b.proto"
    )


def test_two_files_of_one_name_are_refused_together(tmp_path):
    files = {f"{it}/a.proto": f"{P3} package {it};" for it in ["one", "two"]}
    project_of(tmp_path, {".protobuf-mcp.yml": "import_paths: [one, two]\n", **files})
    assert 'one/a.proto and two/a.proto are both named "a.proto"' in refusal(tmp_path, 1)


def test_a_file_that_cannot_be_read_is_not_left_out_in_silence(shop):
    with (shop / "proto/shop/huge.proto").open("wb") as file:
        file.truncate(65 << 20)
    for files in [[], ["proto/shop"]]:
        assert "would not be whole, since proto/shop/huge.proto is left out" in refusal(
            shop, 2, *files
        )
    assert len(files_of(our_set(shop, "proto/money"))) == 1


def test_wrong_arguments_say_what_would_work(shop, tmp_path_factory):
    outside = project_of(tmp_path_factory.mktemp("other"), {"proto/shop/order.proto": P3})
    assert "is outside the project" in refusal(shop, 2, outside / "proto/shop/order.proto")
    assert "shop/order.proto" in refusal(shop, 2, "shop/ordre.proto")
    assert "out has no .proto files" in refusal(shop, 2, "out")
    for arguments, words in [
        (["-o", "proto/shop/order.proto"], "names a source file"),
        (["-o", "absent/set"], "Cannot write absent/set: "),
        (["-o", "proto"], "Cannot write proto: "),
        (["-o", "-", "--json"], "give -o a file"),
    ]:
        done = build(shop, *arguments)
        assert done.returncode == 2
        assert words in (done.stderr + done.stdout).decode()


def test_a_write_that_fails_leaves_the_earlier_output(shop):
    def limit():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

    (shop / "set").write_bytes(b"earlier")
    command = [built("protobuf-mcp"), "build", "-o", "set", SOURCE_INFO]
    done = subprocess.run(command, cwd=shop, preexec_fn=limit, capture_output=True, check=False)
    assert (done.returncode, (shop / "set").read_bytes()) == (2, b"earlier")
    assert sorted(it.name for it in shop.iterdir()) == ["buf.yaml", "proto", "set"]


def test_the_output_keeps_its_link_and_its_mode_and_a_pipe_stays_one(shop):
    expected = our_set(shop)
    (shop / "real").touch(mode=0o640)
    (shop / "link").symlink_to("real")
    (shop / "dangling").symlink_to("target")
    (shop / "plain").touch()
    os.mkfifo(shop / "pipe")
    with open(os.open(shop / "pipe", os.O_RDONLY | os.O_NONBLOCK), "rb") as pipe:
        for name in ["link", "dangling", "new", "pipe"]:
            assert build(shop, "-o", name).returncode == 0
        assert pipe.read() == expected
    assert [(shop / it).read_bytes() for it in ["real", "target", "new"]] == [expected] * 3
    assert stat.S_IMODE((shop / "real").stat().st_mode) == 0o640
    assert (shop / "new").stat().st_mode == (shop / "plain").stat().st_mode


def test_a_built_in_dependency_is_announced_and_has_no_source_info(tmp_path):
    text = f'{P3} import "google/type/date.proto"; import "google/protobuf/empty.proto";'
    project = project_of(tmp_path / "project", {"a.proto": text})
    done = build(project, "-o", "-", IMPORTS, SOURCE_INFO)
    assert "built-in copies of googleapis" in done.stderr.decode()
    has_places = {
        name: it.HasField("source_code_info") for name, it in files_of(done.stdout).items()
    }
    assert has_places == {
        "google/type/date.proto": False,
        "google/protobuf/empty.proto": True,
        "a.proto": True,
    }
    assert_same(
        our_set(project, IMPORTS), protoc_set([project, vendor(tmp_path)], ["a.proto"], IMPORTS)
    )
    assert b"built-in" not in build(project, "-o", "-").stderr


@pytest.mark.parametrize(
    ("text", "rule"),
    [
        ('import "google/api/expr/v1alpha1/syntax.proto";', "IMPORT_NOT_BUILT_IN"),
        (
            'import "buf/validate/validate.proto";'
            "message A { string a = 1 [(buf.validate.field).string.palindrome = true]; }",
            "OPTION_NOT_BUILT_IN",
        ),
        (
            'import "google/api/resource.proto"; option (google.api.zeitgeist) = 1;',
            "OPTION_NOT_BUILT_IN",
        ),
    ],
)
def test_what_a_built_in_dependency_lacks_is_an_error(tmp_path, text, rule):
    project_of(tmp_path, {"a.proto": P3 + text})
    assert f"without the real dependency [{rule}]" in refusal(tmp_path, 1)


def test_shift_jis_gives_the_set_of_the_same_text_in_utf8(tmp_path):
    text = 'message A { // 表示。\n optional string a = 1 [default = "ソース"]; }'
    clean = project_of(tmp_path / "clean", {"a.proto": text})
    legacy = project_of(
        tmp_path / "legacy", {"a.proto": text.replace("ソ", "").encode("shift_jis")}
    )
    assert "a.proto has a string that is not valid" in refusal(legacy, 1)
    project_of(
        legacy, {".protobuf-mcp.yml": "encoding: Shift_JIS\n", "a.proto": text.encode("shift_jis")}
    )
    assert_same(our_set(legacy, SOURCE_INFO), protoc_set([clean], ["a.proto"], SOURCE_INFO))


def test_a_comment_that_cannot_be_decoded_stops_only_source_info(tmp_path):
    project_of(tmp_path, {"a.proto": "// Café\nmessage A {}".encode("latin-1")})
    assert_same(our_set(tmp_path), protoc_set([tmp_path], ["a.proto"]))
    assert "a.proto has a comment that is not valid" in refusal(tmp_path, 1, SOURCE_INFO)


def test_a_later_edition_is_refused(tmp_path):
    project_of(tmp_path, {"a.proto": 'edition = "2026";'})
    assert "a.proto has an edition after 2024" in refusal(tmp_path, 1)
    for option in ["features.telepathy = ON", "features = { telepathy: ON }", "telepathy = 1"]:
        project_of(tmp_path, {"a.proto": f'edition = "UNSTABLE"; option {option};'})
        assert "a.proto sets an option or a feature that no known" in refusal(tmp_path, 1)
