"""What `buf lint` and `protobuf-mcp lint` each say about a project."""

import json
import subprocess
from collections import Counter
from functools import cache
from pathlib import Path
from typing import NamedTuple

from support.paths import built, peer


class Finding(NamedTuple):
    path: str
    rule: str
    line: int
    column: int
    end_line: int
    end_column: int


def buf(*arguments: str, cwd: Path) -> list[dict]:
    """The project must hold its dependencies, or buf would ask its registry for them."""
    command = [peer("node/node_modules/.bin/buf"), *arguments]
    run = subprocess.run(command, cwd=cwd, capture_output=True, text=True, timeout=600)
    assert run.returncode in (0, 100), run.stderr
    return [json.loads(line) for line in run.stdout.splitlines()]


@cache
def rules_of_buf(version: str) -> list[dict]:
    flags = [f"--version={version}", "--include-deprecated", "--format=json"]
    return buf("config", "ls-lint-rules", *flags, cwd=Path("/"))


def compile_errors(project: Path) -> list[dict]:
    found = buf("lint", "--error-format=json", cwd=project)
    return [it for it in found if it["type"] == "COMPILE"]


def by_buf(project: Path) -> Counter:
    findings = Counter()
    for it in buf("lint", "--error-format=json", cwd=project):
        assert it["type"] != "COMPILE", it
        place = [it[key] for key in ("start_line", "start_column", "end_line", "end_column")]
        findings[Finding(it["path"], it["type"], *place)] += 1
    return findings


def lint(project: Path, *arguments: str) -> tuple[int, dict]:
    """The exit code and the result of our command."""
    command = [built("protobuf-mcp"), "lint", "--json", *arguments]
    run = subprocess.run(command, cwd=project, capture_output=True, text=True, timeout=600)
    return run.returncode, json.loads(run.stdout)


def by_us(project: Path) -> Counter:
    code, result = lint(project)
    assert result["success"], result
    assert code == bool(result["diagnostics"]), result.get("warnings")
    findings = Counter()
    for it in result["diagnostics"]:
        if it["severity"] == "error":
            # protoc refuses `allow_alias = false`, which buf allows.
            assert "has no effect" in it["message"], it
            continue
        place = [it[key] for key in ("line", "column", "end_line", "end_column")]
        findings[Finding(it.get("path", it["file"]), it["rule"], *place)] += 1
    return findings


def differences(project: Path, ours: Counter, bufs: Counter) -> list[str]:
    """Columns are not compared on a line with a tab or a wide character: buf counts cells."""

    @cache
    def lines(path: str) -> list[bytes]:
        return (project / path).read_bytes().split(b"\n")

    def comparable(findings: Counter) -> Counter:
        def is_plain(it: Finding) -> bool:
            ends = lines(it.path)[it.line - 1] + lines(it.path)[it.end_line - 1]
            return ends.isascii() and b"\t" not in ends

        each = findings.elements()
        return Counter(it if is_plain(it) else it._replace(column=0, end_column=0) for it in each)

    ours, bufs = comparable(ours), comparable(bufs)
    only_ours = [f"only we: {it}" for it in sorted(ours - bufs)]
    return only_ours + [f"only buf: {it}" for it in sorted(bufs - ours)]


def assert_as_buf(project: Path, counted: bool = True) -> Counter:
    """Returns the findings. Unless they are `counted`, several at one place are as one."""
    ours, bufs = by_us(project), by_buf(project)
    if not counted:
        ours, bufs = Counter(set(ours)), Counter(set(bufs))
    assert differences(project, ours, bufs)[:20] == []
    return bufs


def write(directory: Path, files: dict[str, str]) -> Path:
    for name, text in files.items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_bytes(text.encode())
    return directory
