"""Random edits to a real project, of the kinds that an author makes. Each stays within its line."""

import re
from pathlib import Path
from random import Random

from lint_oracle import compile_errors

RULE = "(buf.validate.field)."
ADDED = ["required = true", "ignore = IGNORE_IF_ZERO_VALUE", "ignore = IGNORE_ALWAYS"]
ADDED += ["string.len = 3", 'string.example = "a"', 'string.pattern = "(a"', "int32.gt = 0"]
ADDED += ["repeated.unique = true", 'cel_expression = "size(this) > 0"']
# Each is a pattern, with what may take its place.
EDITS = {
    r"_([a-z]\w* = \d+ ?[;\[])": [r"X\1", r"__\1"],
    r"^(\s+)(string|int32|bool)( \w+ = )": [
        *(rf"\1{name}\3" for name in ["bytes", "string", "int64", "double"]),
        *(rf"\1{label} \2\3" for label in ["repeated", "optional"]),
    ],
    r"^(\s+)(repeated|optional) ": [r"\1"],
    r"^(\s+)[A-Z]+_(\w+ = \d+;)": [r"\1Other_\2", r"\1X_\2"],
    r"_UNSPECIFIED = 0": ["_NONE = 0"],
    r"rpc (\w+)\(": [r"rpc do_\1(", r"rpc \1(stream "],
    r"^service (\w+)": [r"service \1_api"],
    r"^import ": ["import public ", 'import "google/protobuf/empty.proto"; import '],
    r"^\s*//.*": ["", "// buf:lint:ignore PROTOVALIDATE", "// buf:lint:ignore COMMENT_FIELD"],
    r"(= \d+ \[)(?=\(buf|$)": [rf"\1{RULE}{it}, " for it in ADDED],
    r"\b(min_len|max_len)\b": ["len", "min_len", "max_len", "min_bytes", "max_bytes"],
    r"\b(gte?|lte?)(?=:| =)": ["gt", "gte", "lt", "lte", "const"],
    r"\b((?:len|items|bytes|gte?|lte?|example|seconds)(?::| =)) \d+": [r"\1 0", r"\1 300"],
    r"\bthis\b": ["that", "this.id", "size(this)", "[this]"],
    r"(matches\('|pattern: \")": [r"\1(", r"\1*", r"\1(?i)", r"\1[z-a]"],
    r" (==|&&|\|\||>) ": [" + ", " == ", " in ", " && "],
    r"\bid: \"": ['id: "a b', 'id: "a.'],
}


def edit(project: Path, directory: str, seed: int) -> None:
    """Edits a fifth of the lines that it can, and then takes back what does not compile."""
    random, originals = Random(seed), {}
    for path in sorted((project / directory).rglob("*.proto")):
        originals[path] = path.read_text().split("\n")
        path.write_text("\n".join(edited(line, random) for line in originals[path]))
    for _ in range(10):
        errors = compile_errors(project)
        if not errors:
            return
        for path in {project / it["path"] for it in errors}:
            wrong = {it["start_line"] for it in errors if project / it["path"] == path}
            take_back(path, originals[path], wrong)
    raise AssertionError(errors)


def edited(line: str, random: Random) -> str:
    fitting = [pattern for pattern in EDITS if re.search(pattern, line)]
    if not fitting or random.random() > 0.2:
        return line
    pattern = random.choice(fitting)
    return re.sub(pattern, random.choice(EDITS[pattern]), line, count=1)


def take_back(path: Path, original: list[str], wrong: set[int]) -> None:
    """An error may be reported after its cause, so the last edit at or before it goes."""
    lines = path.read_text().split("\n")
    changed = [at for at, line in enumerate(lines) if line != original[at]]
    for number in wrong:
        at = max((at for at in changed if at < number), default=0)
        lines[at] = original[at]
    path.write_text("\n".join(lines))
