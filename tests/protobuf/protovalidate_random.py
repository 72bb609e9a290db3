"""Messages with validation rules, sound and not, for buf and us to judge."""

import json
import re
from pathlib import Path
from random import Random

from corpora import vendor
from lint_oracle import write

IMPORTS = ["any", "duration", "timestamp", "wrappers", "field_mask", "struct"]
PART = """string s, int32 i, uint32 u, double d, bytes by, G.StringValue ws, G.Int32Value wi,
    Part p, G.Timestamp t, G.Duration dur, repeated string l, map<string,string> m,
    map<int32,string> mi, G.Any any, G.Value v, G.Struct st, G.ListValue lv, G.NullValue nul,
    G.FieldMask fm, Kind k, repeated Part lp"""
FIELDS = re.split(r",\s+", PART.replace("G.", "google.protobuf."))
SHORT = {
    "F": "(buf.validate.field)",
    "M": "option (buf.validate.message)",
    "PRE": "(buf.validate.predefined)",
}


def project(directory: Path, bodies: list[str], syntax: str = 'syntax = "proto3"') -> Path:
    """Each body becomes a message, which `SELF` names."""
    label = "optional " if "proto2" in syntax else ""
    fields = [it if it.startswith(("map", "repeated")) else label + it for it in FIELDS]
    lines = [
        f'{syntax}; package cases; import "buf/validate/validate.proto";',
        *(f'import "google/protobuf/{name}.proto";' for name in IMPORTS),
        "enum Kind { KIND_UNSPECIFIED = 0; KIND_ONE = 1; }",
        "message Part { oneof o { bool b = 99; }",
        *(f"{field} = {number};" for number, field in enumerate(fields, 1)),
        "}",
    ]
    for number, body in enumerate(bodies):
        body = re.sub(r"\b(F|M|PRE)(?=\.| =)", lambda it: SHORT[it[1]], body)
        lines.append(f"message C{number} {{ {body.replace('SELF', f'C{number}')} }}")
    config = {"version": "v2", "lint": {"use": ["PROTOVALIDATE"], "ignore": ["buf"]}}
    files = {"buf.yaml": json.dumps(config), "a.proto": "\n".join(lines)}
    return write(vendor(directory, "buf/"), files)


def with_expression(expression: str) -> str:
    return f"Part a = 1 [F.cel_expression = {json.dumps(expression, ensure_ascii=False)}];"


def with_pattern(pattern: str) -> str:
    return f"string a = 1 [F.string.pattern = {json.dumps(pattern, ensure_ascii=False)}];"


PATTERN_PARTS = r"""a b z 0 1 9 , ( ( ) ) (?: (?i) (?P<n> (?= [ [ ] ] ^ $ - - | . * + ? { } {2} {40}
    {3,} {0} \ \d \w \b \pL \p{Han} \x \x41 \Q \E [:digit:] : & é"""


def pattern(random: Random) -> str:
    return "".join(random.choices(PATTERN_PARTS.split(), k=random.randint(1, 7)))


ATOMS = "this.b this.zz this.p.s now 1 2u 1.5 'a' b'a' true null [] {} cases.Kind.KIND_ONE"
LEAVES = [*(f"this.{field.split()[-1]}" for field in FIELDS), *ATOMS.split()]
FORMS = """_ == _; _ != _; _ < _; _ >= _; _ + _; _ - _; _ * _; _ % _; _ && _; _ || _; _ in _; !(_);
    this.b ? _ : _; _[_]; [_]; [_, _]; {_: _}; (_).s; has((_).s); size(_); (_).size(); int(_);
    string(_); double(_); dyn(_); type(_); timestamp(_); duration(_); (_).contains(_);
    (_).matches(_); (_).isIp(); (_).unique(); (_).getHours(); (_).split(_); (_).join();
    (_).all(x, x == _); (_).exists(x, _); (_).map(x, x + _); (_).filter(x, x > _);
    '%s'.format([_]); '%d'.format([_])"""


def expression(random: Random, depth: int = 2) -> str:
    if depth == 0 or random.random() < 0.3:
        return random.choice(LEAVES)
    form = random.choice(re.split(r";\s+", FORMS))
    return "(" + re.sub("_", lambda _: expression(random, depth - 1), form) + ")"


def mistyped(text: str, random: Random) -> str:
    """With one character dropped, added or replaced."""
    at = random.randrange(len(text))
    added = random.choice(["", "", *"()[]{}'\"\\.,?:!-=&|` 0u"])
    return text[:at] + added + text[at + random.randint(0, 1) :]


COUNTS = ["0", "1", "2", "3", "9"]
TEXTS = ['""', '"a"', '"ab"', '"a@b.jp"', '"\\303\\251"', '"10.0.0.1"']
TIMES = ["{}", "{seconds: 1}", "{seconds: 2 nanos: 5}", "{seconds: 2}"]
ORDERED = ["const", "gt|gte", "lt|lte", "in", "not_in", "example"]
LENGTHS = {"len": COUNTS, "min_len": COUNTS, "max_len": COUNTS}
PARTS = dict.fromkeys(["const", "prefix", "suffix", "contains", "in", "not_in", "example"], TEXTS)
# The rules of each kind, with values for them. `a|b` are members of one oneof.
KINDS = {
    "int32": dict.fromkeys(ORDERED, [*COUNTS, "-1"]),
    "fixed64": dict.fromkeys(ORDERED, COUNTS),
    "float": dict.fromkeys(ORDERED, ["0", "0.1", "2", "nan", "-inf"]) | {"finite": ["true"]},
    "bool": dict.fromkeys(["const", "example"], ["true", "false"]),
    "enum": dict.fromkeys(["const", "in", "not_in"], COUNTS) | {"defined_only": ["true"]},
    "duration": dict.fromkeys(ORDERED, TIMES),
    "timestamp": dict.fromkeys(ORDERED[:3], TIMES) | {"within": TIMES},
    "bytes": LENGTHS | PARTS,
    "string": LENGTHS
    | PARTS
    | dict.fromkeys(["len_bytes", "min_bytes", "max_bytes"], COUNTS)
    | {"not_contains": TEXTS, "pattern": ['"^a+$"', '"("'], "strict": ["false"]}
    | {"email|ip|hostname|uri|uuid": ["true"]},
}
TYPES = {"enum": "Kind", "duration": "google.protobuf.Duration"}
TYPES["timestamp"] = "google.protobuf.Timestamp"
LISTS = ("in", "not_in", "example", "cel", "cel_expression")
CONDITIONS = ['"this == this"', '"this != this"', '"this.a"', "\"'no'\"", '"1"', '""']


class Field:
    """A field whose rules are spelt in any of the ways that options allow."""

    def __init__(self, random: Random):
        self.random = random
        kind = random.choice([*KINDS, "string"])
        name = TYPES.get(kind, kind)
        rules = self.rules(kind)
        match random.randrange(6):
            case 0:
                # buf fails when it tries an example on messages that must be unique.
                unique = ["false" if kind in ("duration", "timestamp") else "true"]
                own = self.some({"min_items": COUNTS, "max_items": COUNTS, "unique": unique})
                name, rules = f"repeated {name}", [("repeated", [*own, ("items", rules)])]
            case 1:
                own = self.some({"min_pairs": COUNTS, "max_pairs": COUNTS})
                own += [("keys", self.rules("string")), ("values", rules)]
                name, rules = f"map<string, {name}>", [("map", own)]
            case 2:
                name = f"optional {name}"
        comment = "\n// buf:lint:ignore PROTOVALIDATE\n" if random.random() < 0.05 else ""
        self.text = f"{comment}{name} a = 1 [{self.gap(',').join(self.settings('F', rules))}];"

    def gap(self, mark: str) -> str:
        return mark + self.random.choice(" \n")

    def some(self, choices: dict[str, list[str]], most: int = 3) -> list[tuple]:
        rules = []
        for names in self.random.sample(list(choices), min(most, len(choices))):
            name = self.random.choice(names.split("|"))
            for _ in range(self.random.randint(0, 2 if name in LISTS else 1)):
                rules.append((name, self.random.choice(choices[names])))
        return rules

    def rules(self, kind: str) -> list[tuple]:
        if self.random.random() < 0.1:
            kind = self.random.choice(list(KINDS))
        rule = '{{id: "{}" message: "{}" expression: {}}}'
        cel = [
            rule.format(*self.random.choices(["", "a", "a b"], k=2), condition)
            for condition in CONDITIONS
        ]
        ignore = ["IGNORE_IF_ZERO_VALUE", "IGNORE_ALWAYS", "IGNORE_UNSPECIFIED"]
        flags = {"required": ["true"], "ignore": ignore, "cel": cel, "cel_expression": CONDITIONS}
        return [*self.some(flags, self.random.randint(0, 2)), (kind, self.some(KINDS[kind], 6))]

    def settings(self, path: str, value: str | list) -> list[str]:
        if isinstance(value, str) or not value or self.random.random() < 0.3:
            return [f"{path} = {self.literal(value)}"]
        return [it for name, inner in value for it in self.settings(f"{path}.{name}", inner)]

    def literal(self, value: str | list) -> str:
        if isinstance(value, str):
            return value
        entries = [f"{name}: {self.literal(inner)}" for name, inner in value]
        return "{" + self.gap("").join(entries) + "}"
