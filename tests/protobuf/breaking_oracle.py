"""What `buf breaking` and find_breaking_changes each say about two versions of a project."""

import json
import re
import subprocess
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from served import serving

from support.paths import peer

CATEGORIES = {"wire": "WIRE", "json": "WIRE_JSON", "source": "FILE"}


class Finding(NamedTuple):
    path: str
    line: int
    rule: str


def buf(*arguments: str | Path, cwd: Path) -> list[dict]:
    command = [peer("node/node_modules/.bin/buf"), *arguments]
    run = subprocess.run(command, cwd=cwd, capture_output=True, text=True, timeout=120)
    assert run.returncode in (0, 100) and "Failure" not in run.stderr, run.stderr
    return [json.loads(line) for line in run.stdout.splitlines()]


def rules_of_buf(level: str) -> set[str]:
    rules = buf("config", "ls-breaking-rules", "--version=v2", "--format=json", cwd=Path("/"))
    return {rule["id"] for rule in rules if CATEGORIES[level] in rule["categories"]}


def by_buf(earlier: Path, current: Path, level: str) -> Counter:
    breaking = {"use": [CATEGORIES[level]]}
    config = json.dumps({"version": "v2", "breaking": breaking})
    flags = ["--config", config, "--against-config", config, "--error-format=json"]
    findings = Counter()
    for it in buf("breaking", "--against", earlier, *flags, cwd=current):
        assert it["type"] != "COMPILE", it
        # A deleted file is named only in the message.
        path = it.get("path") or re.search(r'"(.*)"', it["message"])[1]
        # buf takes a dependency that is no longer imported for a deleted file.
        if "path" in it or (earlier / path).exists():
            findings[Finding(path, it["start_line"], it["type"])] += 1
    return findings


def by_buf_yaml(earlier: Path, current: Path) -> Counter:
    """What buf finds under the project's own files. A finding in a deleted file has no path."""
    findings = Counter()
    for it in buf("breaking", "--against", earlier, "--error-format=json", cwd=current):
        assert it["type"] != "COMPILE", it
        findings[Finding(it.get("path", ""), it["start_line"], it["type"])] += 1
    return findings


def without_lost_paths(found: Counter, current: Path) -> Counter:
    def shown(it: Finding) -> Finding:
        has_file = it.rule not in ("FILE_NO_DELETE", "PACKAGE_NO_DELETE")
        return it if has_file and (current / it.path).exists() else it._replace(path="")

    return Counter(map(shown, found.elements()))


def by_us(project: Path, **arguments: str) -> dict[str, dict]:
    """The whole result at each level."""
    results = {}
    with serving(project) as call:
        for level in CATEGORIES:
            results[level] = result = call(
                "find_breaking_changes", level=level, limit=1 << 30, **arguments
            )
            assert result["success"] and result["count"] == result["total"], result["message"]
            assert "incomplete" not in result["message"], result["warnings"]
    return results


def findings(result: dict) -> Counter:
    changes = result["changes"]
    return Counter(Finding(it.get("path", it["file"]), it["line"], it["rule"]) for it in changes)


def differences(ours: Counter, bufs: Counter) -> list[str]:
    only_ours = [f"only we: {it}" for it in sorted(ours - bufs)]
    return only_ours + [f"only buf: {it}" for it in sorted(bufs - ours)]


def write_project(directory: Path, files: dict[str, str]) -> Path:
    for name, text in {"buf.yaml": "version: v2\n", **files}.items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_text(text)
    return directory
