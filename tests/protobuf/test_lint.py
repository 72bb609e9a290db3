"""Lint against buf, on projects that the tests make."""

import json
from pathlib import Path

import pytest
from lint_oracle import assert_as_buf, by_buf, lint, rules_of_buf, write
from lint_random import Project
from verdicts import protoc_verdict

PROTO3 = 'syntax = "proto3";\n'


def config(version: str = "v2", **section) -> str:
    return json.dumps({"version": version, "lint": section})


def found_in_random_projects(directory: Path, seeds: range) -> set[str]:
    projects = (write(directory / str(seed), Project(seed).laid_out()) for seed in seeds)
    return {it.rule for project in projects for it in assert_as_buf(project)}


def test_random_projects_have_bufs_findings(tmp_path):
    rules = {it["id"] for version in ("v1beta1", "v2") for it in rules_of_buf(version)}
    found = found_in_random_projects(tmp_path, range(40))
    assert rules - found == {"IMPORT_NO_WEAK", "PROTOVALIDATE"}


@pytest.mark.long
def test_many_more_random_projects_have_bufs_findings(tmp_path):
    assert found_in_random_projects(tmp_path, range(40, 500))


@pytest.mark.parametrize("version", ["v1beta1", "v1", "v2"])
def test_each_category_has_bufs_rules(tmp_path, version):
    categories = {name for it in rules_of_buf(version) for name in it["categories"] or []}
    write(tmp_path, Project(0).files)
    for category in categories:
        assert assert_as_buf(write(tmp_path, {"buf.yaml": config(version, use=[category])}))


def test_without_a_buf_yaml_bufs_default_applies(tmp_path):
    assert assert_as_buf(write(tmp_path, Project(1).files))


def test_an_import_is_used_by_names_in_options_and_by_what_it_passes_on(tmp_path):
    def importing(*names: str) -> str:
        return "".join(f'import "{name}.proto";\n' for name in names)

    files = {
        "buf.yaml": config(use=["IMPORT_USED"]),
        "t.proto": "message T {}",
        "near.proto": 'import public "t.proto";',
        "far.proto": 'import public "near.proto";',
        "kind.proto": "enum Kind { A = 0; } message Rules { extensions 1 to 9; }",
        "more.proto": importing("kind") + "extend Rules { optional int32 more = 1; }",
        "options.proto": importing("google/protobuf/descriptor", "google/protobuf/any", "kind")
        + """extend google.protobuf.FileOptions {
          optional google.protobuf.Any any = 5000;
          optional Kind kind = 5001;
          optional Rules rules = 5002;
        }
        extend google.protobuf.OneofOptions { optional bool strict = 5000; }""",
    }
    users = [
        importing("far", "near") + "message M { optional T t = 1; }",
        importing("near", "t") + "message M { map<string, T> t = 1; }",
        importing("near") + 'import public "far.proto"; message M { optional T t = 1; }',
        importing("options", "kind", "google/protobuf/descriptor") + "option (kind) = A;",
        importing("options", "more", "t") + "option (rules) = { [more]: 1 };",
        importing("options", "more", "t") + "option (rules).(more) = 1;",
        importing("options", "t", "more") + "option (any) = { [type.googleapis.com/T] {} };",
        importing("options", "t") + "message M { oneof o { option (strict) = true; bool a = 1; } }",
        'import weak "t.proto";',
        importing("t", "kind")
        + "message M { message T {} optional T t = 1; } message N { optional T t = 1; }",
    ]
    for number, text in enumerate(users):
        files[f"user{number}.proto"] = f"package p{number};\n{text}\n"
    unused = {it.path for it in assert_as_buf(write(tmp_path, files))}
    assert len(unused) == len(users)


def test_editions_have_bufs_findings(tmp_path):
    files = {
        "buf.yaml": config(use=["COMMENTS", "FIELD_NOT_REQUIRED", "SYNTAX_SPECIFIED"]),
        "a.proto": """edition = "2024";
            // Described.
            export message A {
              A a = 1 [features.message_encoding = DELIMITED];
              int32 b = 2 [features = { field_presence: LEGACY_REQUIRED }];
            }
            local enum B { B_UNSPECIFIED = 0; }""",
    }
    assert len(assert_as_buf(write(tmp_path, files))) == 5


@pytest.mark.parametrize(
    "own", [{}, {"use": []}, {"disallow_comment_ignores": False}, {"service_suffix": "X"}]
)
def test_a_modules_section_replaces_the_files_unless_it_says_nothing(tmp_path, own):
    shared = {"use": ["FIELD_LOWER_SNAKE_CASE"], "ignore": ["above"]}
    text = json.dumps(
        {"version": "v2", "lint": shared, "modules": [{"path": "above/m", "lint": own}]}
    )
    files = {"buf.yaml": text, "above/m/a.proto": PROTO3 + "message a { bool B = 1; }"}
    assert assert_as_buf(write(tmp_path, files))


@pytest.mark.parametrize("seed", range(6))
def test_after_a_fix_buf_reports_the_rest_and_protoc_compiles_the_files(tmp_path, seed):
    files = Project(seed).files
    write(tmp_path, files | {"buf.yaml": config(disallow_comment_ignores=True)})
    before = [it.rule for it in by_buf(tmp_path).elements()]
    mendable = [it["rule"] for it in lint(tmp_path)[1]["diagnostics"] if "fix" in it]
    assert set(mendable) <= {"IMPORT_USED", "SYNTAX_SPECIFIED"}

    assert lint(tmp_path, "--fix")[1]["fixed"] == len(mendable) > 0
    after = [it.rule for it in assert_as_buf(tmp_path).elements()]
    assert not set(after) & {"IMPORT_USED", "SYNTAX_SPECIFIED"}
    assert len(after) <= len(before) - len(mendable)
    assert all(protoc_verdict(tmp_path, path).accepted for path in files)
