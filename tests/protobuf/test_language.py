"""The corners of the language, written out and generated from seeds, against protoc."""

import random
from pathlib import Path

from comparison import compare, served_items
from protoc_oracle import compile_files

from support.paths import ROOT


def assert_same_as_protoc(project: Path, at_least: int, roots=(".",)) -> None:
    report = compare(project, [(roots, list((project / roots[0]).rglob("*.proto")))])
    assert report.differences[:20] == []
    assert report.files >= at_least


def test_the_example_project_matches_protoc():
    assert_same_as_protoc(ROOT / "examples/library", at_least=3, roots=["proto", "deps"])


def test_the_corners_of_the_language_match_protoc():
    project = Path(__file__).parent / "language"
    assert_same_as_protoc(project, at_least=len(list(project.rglob("*.proto"))))


COMMENTED = """
    syntax = "proto2" ; message A { optional int32 a = 1 ; oneof o { int32 b = 2 ; } ;
    optional group G = 3 { repeated . A c = 1 [ deprecated = true ] ; } message B { }
    enum E { X = 0 ; Y = - 1 ; } } service S { rpc M ( A ) returns ( stream A . B ) ;
    rpc N ( A ) returns ( A ) { option deprecated = true ; } rpc O ( A ) returns ( A ) { } }
    enum F { Z = 0 ; }
"""
TRIVIA = [
    *[" ", "\t", "\n", "\n", "\n", "\r\n", "\n\n", "\n  \n"],
    *["// {} line\n", "//{}\r\n", "  /// {} 日本語  \n", "//\n"],
    *[
        "/* {} block */",
        "/**/",
        "/** {}\n   * margin\n   bare\n\n ** two\n */",
        "/*\r\n * {}\r\n */",
    ],
]


def test_comments_in_any_layout_belong_where_protoc_puts_them(tmp_path):
    generator = random.Random(1)
    for number in range(400):
        tokens = COMMENTED.split()[4 * (number % 2) :]
        text, previous = "", ";"
        for index, token in enumerate([*tokens, ""]):
            most = 4 if previous in ";{}" else int(generator.random() < 0.1)
            trivia = generator.choices(TRIVIA, k=generator.randint(0, most))
            text += " " + "".join(it.format(f"{index}.{n}") for n, it in enumerate(trivia)) + token
            previous = token
        text = text.replace("A", f"A{number}").replace("S", f"S{number}")
        text = text.replace("F", f"F{number}").replace("Z", f"Z{number}")
        (tmp_path / f"f{number}.proto").write_bytes(text.encode())
    assert_same_as_protoc(tmp_path, at_least=400)


def random_definitions(generator: random.Random, depth: int) -> str:
    text = ""
    for name in generator.sample("abcd", generator.randint(0 if depth else 1, 2)):
        if generator.random() < 0.25:
            text += f"enum {name} {{ V{generator.getrandbits(40)} = 0; }}\n"
        else:
            inner = random_definitions(generator, depth + 1) if depth < 2 else ""
            text += f"message {name} {{\n{inner}@\n}}\n"
    return text


def test_names_that_shadow_each_other_resolve_as_in_protoc(tmp_path):
    """Packages and types share four names. Only the files that protoc accepts are compared."""
    generator = random.Random(2)
    for case in range(1500):
        for level in range(3):
            parts = [f"case{case}", *generator.choices("abcd", k=generator.randint(0, 2))]
            text = f'syntax = "proto3";\npackage {".".join(parts)};\n'
            if level:
                kind = generator.choice(["", "public"])
                text += f'import {kind} "case{case}_{level - 1}.proto";\n'
            pieces = random_definitions(generator, 0).split("@")
            if level == 2 and len(pieces) > 1:
                name = ".".join(generator.choices("abcd", k=generator.choice([1, 1, 2, 2, 3])))
                pieces[generator.randrange(len(pieces) - 1)] += f"{name} field = 1;"
            (tmp_path / f"case{case}_{level}.proto").write_text(text + "".join(pieces))
    cases = [(["."], [path]) for path in tmp_path.glob("*_2.proto")]
    report = compare(tmp_path, cases)
    assert report.differences[:20] == []
    assert report.files >= 250


def test_float_defaults_are_spelled_as_protoc_spells_them(tmp_path):
    generator = random.Random(3)
    fields = []
    for number in range(1, 2000):
        digits = generator.randint(0, 18)
        value = generator.uniform(-10, 10) * 10.0 ** generator.choice(
            [generator.randint(-8, 20), generator.randint(-50, 50), generator.randint(-325, 307)]
        )
        kind = generator.choice(["float", "double"])
        fields.append(f"optional {kind} f{number} = {number} [default = {value:.{digits}e}];")
    (tmp_path / "floats.proto").write_text("message Floats {\n" + "\n".join(fields) + "\n}\n")
    # From the descriptors alone, since Python's runtime refuses a subnormal default.
    expected = compile_files([tmp_path], ["floats.proto"]).file[0].message_type[0].field
    served = served_items(tmp_path)["floats.proto"]["Floats"]["fields"]
    assert [it["default"] for it in served] == [it.default_value for it in expected]
