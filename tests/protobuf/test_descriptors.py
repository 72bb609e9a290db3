"""`build` writes the bytes that protoc does, for the corners of the language."""

import codecs
import random
import re
import shutil
from pathlib import Path

import pytest
from descriptor_oracle import (
    IMPORTS,
    SOURCE_INFO,
    assert_builds_as_protoc,
    configure,
    names_in,
)
from mistake_cases import TOKEN, new_project, read_cases, write
from test_language import TRIVIA

HERE = Path(__file__).parent


def copy_of(directory: str, tmp_path: Path) -> Path:
    return configure(shutil.copytree(HERE / directory, tmp_path / directory))


@pytest.mark.parametrize("flags", [[], [SOURCE_INFO], [IMPORTS], [IMPORTS, SOURCE_INFO]])
@pytest.mark.parametrize("directory", ["descriptors", "language"])
def test_the_corners_give_the_same_bytes(tmp_path, directory, flags):
    project = copy_of(directory, tmp_path)
    assert_builds_as_protoc(project, names_in(project), *flags)


@pytest.mark.parametrize("step", [7, pytest.param(1, marks=pytest.mark.long)])
def test_the_near_miss_of_a_mistake_gives_the_same_bytes(tmp_path, step):
    configure(new_project(tmp_path))
    cases = read_cases()[::step]
    for number, case in enumerate(cases):
        main = write(tmp_path, f"case{number}", case.right)[0]
        assert_builds_as_protoc(tmp_path, [main], SOURCE_INFO)
        shutil.rmtree(tmp_path / f"case{number}")
    assert len(cases) > 300 / step


@pytest.mark.parametrize(
    "seed", [1, *(pytest.param(it, marks=pytest.mark.long) for it in range(2, 40))]
)
def test_any_layout_gives_the_same_places_and_comments(tmp_path, seed):
    generator = random.Random(seed)
    project = copy_of("descriptors", tmp_path)
    for path in sorted(project.glob("*.proto")):
        tokens = TOKEN.findall(re.sub(r"(?m)(^| )// .*", "", path.read_text()))
        text, previous = generator.choice(["", "\ufeff"]), ";"
        for index, token in enumerate([*tokens, ""]):
            most = 4 if previous in ";{}" else int(generator.random() < 0.2)
            trivia = generator.choices(TRIVIA, k=generator.randint(0, most))
            text += " " + "".join(it.format(f"{index}.{n}") for n, it in enumerate(trivia)) + token
            previous = token
        path.write_bytes(text.encode())
    assert_builds_as_protoc(project, names_in(project), SOURCE_INFO)


@pytest.mark.parametrize("mark", [b"", codecs.BOM_UTF8])
def test_files_with_next_to_nothing_give_the_same_places(tmp_path, mark):
    texts = [
        *[
            "",
            "\n\n",
            "// Alone.",
            "\t/* Alone. */\n",
            ";",
            "// a\n\n;\n// b\n\n// c\n;// d\n\n// e\npackage a;",
        ],
        *["/* a */ package b; /* b */", "/* a */ /* b */ package c; // c", "\tpackage\td;\r\n"],
        'option\tjava_package = "\t日本\t";\t/**/\n/**/\n\n//\noption go_package = "";',
        "message M { /* a */ } /* b */ message N { // c\n // d\n } // e\n\n // f\n\n message O {}",
    ]
    for number, text in enumerate(texts):
        (tmp_path / f"f{number}.proto").write_bytes(mark + text.encode())
    assert_builds_as_protoc(configure(tmp_path), names_in(tmp_path), SOURCE_INFO)


def test_files_come_in_protocs_order(tmp_path):
    generator = random.Random(1)
    names = [f"f{number}.proto" for number in range(12)]
    for number, name in enumerate(names):
        imports = generator.sample(names[:number], min(number, generator.randint(0, 3)))
        kinds = sorted(generator.choices(["", "public", "option"], k=3), key="option".__eq__)
        lines = [f'import {kind} "{it}";' for kind, it in zip(kinds, imports, strict=False)]
        (tmp_path / name).write_text('edition = "2024";' + "".join(lines))
    configure(tmp_path)
    for _ in range(20):
        given = generator.choices(names, k=generator.randint(1, 8))
        assert_builds_as_protoc(tmp_path, given, *generator.choice([[], [IMPORTS]]))


def test_a_long_comment_and_a_large_message_get_their_lengths(tmp_path):
    fields = "".join(f"optional int32 f{it} = {it};\n" for it in range(1, 3000))
    (tmp_path / "a.proto").write_text(f"// {'x' * 3_000_000}\nmessage A {{ {fields} }}")
    assert_builds_as_protoc(configure(tmp_path), ["a.proto"], SOURCE_INFO)
