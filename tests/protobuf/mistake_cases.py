"""Reads the cases in mistakes/, and writes them out as projects.

A case is `# its name`, then the text of main.proto, then any further files, each after
`--- NAME.proto`. `«wrong¦right»` gives the mistake and the near miss. A file may start with one of
the words in HEADS, and `@` in an import stands for the case's directory.
"""

import re
from dataclasses import dataclass
from pathlib import Path

HEADS = {
    "P2": 'syntax = "proto2";',
    "P3": 'syntax = "proto3";',
    "E23": 'edition = "2023";',
    "E24": 'edition = "2024";',
}
TOKEN = re.compile(r"""/\*.*?\*/|"(?:\\.|[^"\\])*"|'[^']*'|[\w.]+(?:(?<=\de)[+-]\d+)?|\S""")
CHOICE = re.compile("«(.*?)¦(.*?)»", flags=re.S)
DIRECTORY = Path(__file__).parent / "mistakes"

Files = dict[str, list[str]]
"""The tokens of each file, by its name."""


@dataclass
class Case:
    name: str
    wrong: Files
    right: Files


def _files(text: str) -> Files:
    parts = ["main.proto", *re.split(r"^--- (\S+)\n", text, flags=re.M)]
    expanded = (re.sub(r"^\w+", lambda word: HEADS.get(word[0], word[0]), it) for it in parts[1::2])
    return {name: TOKEN.findall(it) for name, it in zip(parts[::2], expanded, strict=True)}


def read_cases() -> list[Case]:
    cases = []
    for path in sorted(DIRECTORY.glob("*.txt")):
        for block in re.split("^# ", path.read_text(), flags=re.M)[1:]:
            name, text = block.split("\n", 1)
            wrong, right = (_files(CHOICE.sub(side, text)) for side in (r"\1", r"\2"))
            cases.append(Case(f"{path.stem}: {name}", wrong, right))
    return cases


def new_project(root: Path) -> Path:
    (root / ".protobuf-mcp.yml").write_text('proto_files: ["**/*.proto"]\n')
    (root / "options.proto").write_text((DIRECTORY / "options.proto").read_text())
    return root


def write(root: Path, directory: str, files: Files) -> list[str]:
    """Returns the paths, main.proto first. Lines are short, so that a wrong one shows."""
    (root / directory).mkdir()
    for name, tokens in files.items():
        text = "".join(token + ("\n" if token in ";{},[=" else " ") for token in tokens)
        (root / directory / name).write_text(text.replace('"@', f'"{directory}/'))
    return [f"{directory}/{name}" for name in files]
