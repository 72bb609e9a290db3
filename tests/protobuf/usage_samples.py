"""Model-labelled usages in the packages of tests/peers/sources.txt.

A sample lists, for each symbol, every line that is a usage. Any other line is none. Run this file
with `PYTHONPATH=tests` and the names of samples to see the figures and each difference.
"""

import json
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from corpora import unpack

from support.paths import built, peer

SAMPLES = Path(__file__).with_name("usages")


@dataclass
class Symbol:
    name: str
    part: str
    # The labels cover only the paths that start with one of these.
    prefixes: tuple[str, ...]
    labelled: set[tuple[str, int, str]] = field(default_factory=set)
    found: set[tuple[str, int, str]] = field(default_factory=set)


def assemble(name: str, settings: dict[str, str], project: Path) -> None:
    """Copies the package, and puts the protos beside its source if they come from elsewhere."""
    shutil.copytree(peer(f"sources/{name}") / settings.get("root", ""), project, symlinks=True)
    origin, _, place = settings["protos"].partition(":")
    if origin == "source":
        protos = project / place
    else:
        protos = project / "schema"
        shutil.copytree(
            unpack(place) if origin == "corpus" else peer(f"sources/{place}"),
            protos,
            ignore=lambda folder, names: [
                it for it in names if Path(folder, it).is_file() and not it.endswith(".proto")
            ],
        )
    for path in project.rglob("*.proto"):
        if not path.is_relative_to(protos):
            path.unlink()


def searched(name: str) -> list[Symbol]:
    settings, symbols = {}, []
    for line in (SAMPLES / f"{name}.txt").read_text().splitlines():
        match line.split():
            case ["protos" | "root" as key, value]:
                settings[key] = value
            case ["symbol", symbol, "tuned" | "held-out" as part, *prefixes]:
                symbols.append(Symbol(symbol, part, tuple(prefixes) or ("",)))
            case ["handler" | "caller" | "use" as role, file, *lines]:
                symbols[-1].labelled |= {(file, int(it), role) for it in lines}
            case _:
                assert not line or line.startswith("#"), line
    with tempfile.TemporaryDirectory() as scratch:
        project = Path(scratch, name)
        assemble(name, settings, project)
        for symbol in symbols:
            command = [built("protobuf-mcp"), "refs", symbol.name, "--code", "--json"]
            run = subprocess.run(command, cwd=project, capture_output=True, text=True)
            # A package may have the name in its C too, which makes the answer incomplete.
            has_c = "but C or C++ is not supported" in run.stdout
            assert run.returncode == (2 if has_c else 0), run.stdout + run.stderr
            symbol.found = {
                (it["file"], it["line"], it["role"])
                for it in json.loads(run.stdout)["usages"]
                if it["file"].startswith(symbol.prefixes)
            }
    return symbols


def counts(symbols: list[Symbol]) -> Counter:
    """A usage is right only if its role is right too."""
    total = Counter()
    for it in symbols:
        right = len(it.found & it.labelled)
        total.update(right=right, found=len(it.found), labelled=len(it.labelled))
    return total


def differences(symbols: list[Symbol]) -> str:
    return "".join(
        f"{verdict} {it.name} ({it.part}) {file}:{line} {role}\n"
        for it in symbols
        for verdict, rows in [("missed", it.labelled - it.found), ("wrong", it.found - it.labelled)]
        for file, line, role in sorted(rows)
    )


if __name__ == "__main__":
    for sample in sys.argv[1:]:
        results = searched(sample)
        print(differences(results), end="")
        for part in sorted({it.part for it in results}):
            print(sample, part, dict(counts([it for it in results if it.part == part])))
