"""What protoc and check_project each say of a file."""

import faulthandler
import os
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from grpc_tools import protoc
from protoc_oracle import WELL_KNOWN
from served import serving

Place = tuple[str, int]


@dataclass
class Verdict:
    accepted: bool
    errors: list[Place]
    """Those that protoc gives a line, in its order."""
    warnings: list[Place]
    output: str


def protoc_verdict(root: Path, path: str, roots: Sequence[str] = (".",)) -> Verdict | None:
    """None if protoc crashes. It runs in a fork, which is far quicker than a new interpreter."""
    reader, writer = os.pipe()
    if (child := os.fork()) == 0:
        # Or pytest would print a crash of protoc as if it were its own.
        faulthandler.disable()
        os.dup2(writer, 2)
        os.chdir(root)
        includes = [f"-I{it}" for it in [*roots, WELL_KNOWN]]
        os._exit(protoc.main(["protoc", *includes, f"-o{os.devnull}", path]))
    os.close(writer)
    with open(reader, errors="replace") as pipe:
        output = pipe.read()
    if (status := os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])) < 0:
        return None
    found = re.findall(r"^(?:\./)?(\S+\.proto):(\d+):\d+: (warning)?", output, flags=re.M)
    errors = [(file, int(line)) for file, line, warning in found if not warning]
    warnings = [(file, int(line)) for file, line, warning in found if warning]
    return Verdict(status == 0, errors, warnings, output)


def diagnostics(project: Path) -> dict[str, list[dict]]:
    """Every page of check_project, by the path of the file."""
    found = defaultdict(list)
    arguments = {"limit": 5000}
    with serving(project) as call:
        for _ in range(1000):
            page = call("check_project", **arguments)
            for diagnostic in page["diagnostics"]:
                found[diagnostic.get("path", diagnostic["file"])].append(diagnostic)
            if "next_cursor" not in page:
                return found
            arguments["cursor"] = page["next_cursor"]
    raise AssertionError("the pages never end")


def places(found: dict[str, list[dict]], paths: Sequence[str], severity="error") -> set[Place]:
    return {
        (path, it["line"]) for path in paths for it in found[path] if it["severity"] == severity
    }


def extent(text: str, place: dict) -> slice:
    lines = text.split("\n")

    def offset(line: int, column: int) -> int:
        assert column <= len(lines[line - 1]) + 1
        return sum(len(it) + 1 for it in lines[: line - 1]) + column - 1

    start = offset(place["line"], place["column"])
    return slice(start, offset(place["end_line"], place["end_column"]))


def fixed(text: str, row: dict) -> str:
    for edit in sorted(row["fix"], key=lambda it: (it["line"], it["column"]), reverse=True):
        span = extent(text, edit)
        text = text[: span.start] + edit["text"] + text[span.stop :]
    return text
