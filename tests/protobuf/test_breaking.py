"""find_breaking_changes against `buf breaking`: the same rules, files and lines.

Every edit has a directory of its own in one project, so that buf runs once for each level.
"""

import itertools
import os
import re
import shutil
import subprocess
from collections import Counter
from pathlib import Path

import pytest
from breaking_oracle import (
    CATEGORIES,
    by_buf,
    by_us,
    differences,
    findings,
    rules_of_buf,
    write_project,
)
from breaking_random import SCALARS, Schema
from corpora import needs_corpora, unpack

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
