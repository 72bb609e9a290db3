"""find_breaking_changes against `buf breaking`: the same rules, files and lines.

Every edit has a directory of its own in one project, so that buf runs once for each level.
"""

import functools
import itertools
import json
import os
import random
import re
import shutil
import subprocess
from collections import Counter
from pathlib import Path

import pytest
from breaking_oracle import (
    CATEGORIES,
    buf,
    by_buf,
    by_buf_yaml,
    by_us,
    differences,
    findings,
    rules_of_buf,
    without_lost_paths,
    write_project,
)
from breaking_random import SCALARS, Schema
from corpora import needs_corpora, unpack
from served import serving

Versions = tuple[dict[str, str], dict[str, str]]


def read_edits() -> dict[str, tuple[str, list[str]]]:
    """By name, each edit's level and the lines that are its files."""
    edits = {}
    for line in Path(__file__).with_name("breaking_edits.txt").read_text().splitlines():
        if head := re.fullmatch(r"(none|wire|json|source) (\w+)", line):
            _, files = edits[head[2]] = (head[1], [])
        elif line and not line.startswith("#"):
            files.append(line)
    return edits


EDITS = read_edits()


def edited_files(break_after: str) -> Versions:
    versions = ({}, {})
    for name, (_, lines) in EDITS.items():
        for line, side in itertools.product(lines, (0, 1)):
            file, text = re.fullmatch(r"(?:(\w\.proto) )?(.*)", line).groups("a.proto")
            text = re.sub("«(.*?)\\|(.*?)»", f"\\{side + 1}", text)
            text = re.sub(r"^(\d{4}) ", r'edition = "\1"; package @; ', text)
            text = re.sub(r"^(\d) ", r'syntax = "proto\1"; package @; ', text)
            if text:
                text = re.sub(break_after, "\\g<0>\n", text.replace("@", name))
                versions[side][f"{name}/{file}"] = f"// A first line.\n{text}\n"
    return versions


def agreed(directory: Path, versions: Versions) -> dict[str, dict]:
    """Our result at each level, once it is seen to be buf's."""
    earlier = write_project(directory / "earlier", versions[0])
    current = write_project(directory / "current", versions[1])
    results = by_us(current, against_dir=str(earlier))
    for level, result in results.items():
        assert differences(findings(result), by_buf(earlier, current, level))[:30] == [], level
    return results


def least_levels(results: dict[str, dict]) -> dict[str, str]:
    """By directory, the least strict level that reports it. Each result must state that level."""
    least = {}
    for level, result in results.items():
        stated = {}
        for change in result["changes"]:
            stated.setdefault(change["file"].split("/")[0], set()).add(change["level"])
        for directory, levels in stated.items():
            expected = least.setdefault(directory, level)
            assert min(levels, key=list(CATEGORIES).index) == expected, (directory, level)
    return least


@pytest.mark.parametrize("break_after", ["[;{}]", " "], ids=["statements", "words"])
def test_every_kind_of_edit_is_judged_as_buf_does_wherever_the_lines_break(tmp_path, break_after):
    results = agreed(tmp_path, edited_files(break_after))
    expected = {name: level for name, (level, _) in EDITS.items() if level != "none"}
    assert least_levels(results) == expected
    for level, result in results.items():
        assert {change["rule"] for change in result["changes"]} == rules_of_buf(level)


def test_every_change_from_one_scalar_to_another_is_judged_as_buf_does(tmp_path):
    versions = ({}, {})
    for pair in itertools.permutations(set(SCALARS), 2):
        name = "_".join(pair)
        for files, scalar in zip(versions, pair, strict=True):
            text = f'syntax = "proto3"; package {name}; message M {{ {scalar} a = 1; }}'
            files[f"{name}/a.proto"] = text
    levels = Counter(least_levels(agreed(tmp_path, versions)).values())
    assert levels == {"source": 8, "json": 19, "wire": 183}


@pytest.mark.parametrize(("edit_rate", "first_seed"), [(0.01, 0), (0.05, 1000), (0.3, 2000)])
def test_random_edits_are_judged_as_buf_does(tmp_path, edit_rate, first_seed):
    versions = ({}, {})
    for seed in range(first_seed, first_seed + int(os.environ.get("WIRELORE_SEEDS", 100))):
        versions[0].update(Schema(seed, 0).files())
        versions[1].update(Schema(seed, edit_rate).files())
    results = agreed(tmp_path, versions)
    assert len(least_levels(results)) > 50
    print({level: result["total"] for level, result in results.items()})


def agreed_under(directory: Path, versions: Versions, configs: list[dict]) -> set[str]:
    """The rules that were found under any of `configs`, once each result is seen to be buf's."""
    roots = [write_project(directory / name, it) for name, it in zip("ab", versions, strict=True)]
    earlier, current = roots
    rules = set()
    with serving(current) as call:
        for config in configs:
            for root in roots:
                (root / "buf.yaml").unlink(missing_ok=True)
                for name, content in config.items():
                    (root / name).write_text(json.dumps(content))
            result = call("find_breaking_changes", against_dir=str(earlier), limit=1 << 30)
            assert "buf.yaml" in result["message"] and "incomplete" not in result, result["message"]
            ours = without_lost_paths(findings(result), current)
            assert differences(ours, by_buf_yaml(earlier, current))[:20] == [], config
            rules |= {it.rule for it in ours}
    return rules


@functools.cache
def listed_rules(version: str) -> list[dict]:
    flags = [f"--version={version}", "--include-deprecated", "--format=json"]
    return buf("config", "ls-breaking-rules", *flags, cwd=Path("/"))


def random_versions(seeds: range, edit_rate: float) -> Versions:
    return tuple(
        {name: text for seed in seeds for name, text in Schema(seed, rate).files().items()}
        for rate in (0, edit_rate)
    )


@pytest.mark.parametrize("version", ["v1beta1", "v1", "v2"])
def test_each_category_and_deprecated_name_means_what_it_does_to_buf(tmp_path, version):
    rules = listed_rules(version)
    categories = sorted({name for rule in rules for name in rule["categories"] or []})
    deprecated = [rule["id"] for rule in rules if rule.get("deprecated")]
    sections = [{}, {"use": [*deprecated, "RPC_NO_DELETE"]}, {"except": deprecated}]
    sections += [{"use": [name]} for name in categories]
    versions = edited_files("[;{}]")
    for files, more in zip(versions, random_versions(range(30), 0.3), strict=True):
        files.update(more)
    configs = [{"buf.yaml": {"version": version, "breaking": it}} for it in sections]
    found = agreed_under(tmp_path, versions, configs)
    assert found == {rule["id"] for rule in rules if not rule.get("deprecated")}


@pytest.mark.parametrize("exempt", [0, 1], ids=["earlier", "current"])
def test_what_moves_into_or_out_of_an_ignored_directory_is_judged_as_buf_does(tmp_path, exempt):
    versions = list(edited_files("[;{}]"))
    versions[exempt] = {
        f"draft/{name}": re.sub(r'(import (?:\w+ )?")(?!google/)', r"\1draft/", text)
        for name, text in versions[exempt].items()
    }
    section = {"use": ["FILE", "PACKAGE", "WIRE", "WIRE_JSON"], "ignore": ["draft"]}
    assert agreed_under(tmp_path, versions, [{"buf.yaml": {"version": "v2", "breaking": section}}])


def random_section(draws: random.Random, version: str, paths: list[str]) -> dict:
    rules = listed_rules(version)
    categories = ["FILE", "PACKAGE", "WIRE", "WIRE_JSON"]
    names = [rule["id"] for rule in rules]

    def places(count: int) -> list[str]:
        # buf refuses a path that lies within another of its list.
        drawn = draws.sample(paths, count)
        return [it for it in drawn if it.rsplit("/", 1)[0] not in set(drawn) - {it}]

    section = {
        "use": draws.sample(categories, 2) + draws.sample(names, 5),
        "except": draws.sample(names, 6),
        "ignore": places(3),
        "ignore_only": {it: places(4) for it in draws.sample(names, 9) + categories},
        "ignore_unstable_packages": True,
    }
    return {key: value for key, value in section.items() if draws.random() < 0.7}


@pytest.mark.parametrize("layout", ["v1beta1", "v1", "v2", "modules", "work"])
def test_random_sections_exempt_what_they_do_for_buf(tmp_path, layout):
    draws, is_split = random.Random(layout), layout in ("modules", "work")
    versions = ({}, {})
    for files, flat in zip(versions, random_versions(range(100, 124), 0.2), strict=True):
        for name, text in flat.items():
            # The last file of each schema imports the others, which are then in another module.
            module = ("y/" if name.endswith("2.proto") else "x/") if is_split else ""
            files[module + name] = re.sub(r"(seed\d+)\.other", r"\1.v1beta2", text)
    paths = sorted({it for name in versions[0] for it in (name, name.rsplit("/", 1)[0])})

    def config() -> dict:
        if not is_split:
            section = random_section(draws, layout, paths)
            return {"buf.yaml": {"version": layout, "breaking": section}}
        if layout == "modules":
            own = random_section(draws, "v2", [it for it in paths if it[0] == "x"])
            modules = [{"path": "x", "breaking": own}, {"path": "y"}]
            shared = random_section(draws, "v2", paths)
            return {"buf.yaml": {"version": "v2", "modules": modules, "breaking": shared}}
        files = {"buf.work.yaml": {"version": "v1", "directories": ["x", "y"]}}
        for module, version in [("x", "v1"), ("y", "v1beta1")]:
            section = random_section(draws, version, [it[2:] for it in paths])
            files[f"{module}/buf.yaml"] = {"version": version, "breaking": section}
        return files

    assert len(agreed_under(tmp_path, versions, [config() for _ in range(4)])) > 10


@pytest.mark.parametrize(
    "config",
    [
        {"version": "v2", "modules": [{"path": "x"}, {"path": "y"}]},
        {"version": "v1beta1", "build": {"roots": ["x", "y"]}},
    ],
    ids=["modules", "roots"],
)
def test_a_file_that_moves_within_a_workspace_is_judged_as_buf_does(tmp_path, config):
    def file(package: str, body: str) -> str:
        return f'syntax = "proto3"; package {package}; {body}'

    stay = {"x/user.proto": file("u", 'import "used.proto";'), "y/y.proto": file("y", "")}
    versions = tuple(
        {
            f"{module}/{it}.proto": file(it, f"message M {{ {kind} a = 1; }}")
            for it in ("used", "lone")
        }
        | stay
        for module, kind in [("x", "int32"), ("y", "string")]
    )
    assert "FIELD_SAME_TYPE" in agreed_under(tmp_path, versions, [{"buf.yaml": config}])


def test_a_file_that_is_no_longer_imported_is_deleted_as_it_is_for_buf(tmp_path):
    def files(*imports: str) -> dict[str, str]:
        lines = "".join(f'import "{name}.proto"; ' for name in imports)
        return {
            "x/x.proto": f'syntax = "proto3"; package x; {lines}',
            "y/y.proto": 'syntax = "proto3"; package y; import "google/protobuf/empty.proto";',
        }

    versions = (files("y", "google/protobuf/any"), files("google/protobuf/any"))
    modules = [{"path": "x"}, {"path": "y"}]
    configs = [
        {"buf.yaml": {"version": "v2", "modules": modules, "breaking": section}}
        for section in ({}, {"use": ["PACKAGE"]}, {"use": ["WIRE"]}, {"ignore": ["x/google"]})
    ]
    found = agreed_under(tmp_path, versions, configs)
    assert found == {"FILE_NO_DELETE", "PACKAGE_NO_DELETE", "PACKAGE_MESSAGE_NO_DELETE"}


TEMPORAL_EDITS = {
    "common/v1/message.proto": [
        ("    bytes data = 2;", "    string data = 2;"),
        ("string run_id = 2;", "string attempt_id = 2;"),
        ("map<string,bytes> metadata = 1;", "map<string,string> metadata = 1;"),
        ("int32 maximum_attempts = 4;", "int64 maximum_attempts = 4;"),
    ],
    "enums/v1/workflow.proto": [
        ("    WORKFLOW_EXECUTION_STATUS_TIMED_OUT = 7;", ""),
        ("PARENT_CLOSE_POLICY_ABANDON", "PARENT_CLOSE_POLICY_LEAVE"),
    ],
    "workflowservice/v1/request_response.proto": [
        ("    string identity = 9;", "    reserved 9;"),
        ('option go_package = "go.', 'option go_package = "www.'),
    ],
    "workflowservice/v1/service.proto": [
        ("rpc GetSystemInfo", "rpc GetSystem"),
        ("returns (ListNamespacesResponse)", "returns (stream ListNamespacesResponse)"),
    ],
}


@needs_corpora
def test_edits_to_temporal_since_its_last_commit_are_judged_as_buf_does(tmp_path):
    # Its dependencies are in the repository too, so that buf needs no registry.
    earlier = write_project(unpack("temporal"), {})
    (earlier / "buf.lock").unlink()
    project = Path(shutil.copytree(earlier, tmp_path / "temporal"))
    author = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
    for command in (["init"], ["add", "."], [*author, "commit", "-m", "first"]):
        subprocess.run(["git", *command], cwd=project, check=True, capture_output=True)
    for name, edits in TEMPORAL_EDITS.items():
        path = project / "temporal/api" / name
        for old, new in edits:
            assert old in path.read_text(), old
            path.write_text(path.read_text().replace(old, new))
    results = by_us(project)
    for level, result in results.items():
        assert result["total"] > 3
        assert differences(findings(result), by_buf(earlier, project, level)) == []
    changes = {it["full_name"]: it for it in results["json"]["changes"]}
    service = "temporal.api.workflowservice.v1.WorkflowService"
    assert changes[f"{service}.ListNamespaces"]["affects"] == [f"{service}.ListNamespaces"]
    assert changes["temporal.api.common.v1.Payload.data"]["affects_total"] > 50
