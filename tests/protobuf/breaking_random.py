"""Random schemas that buf accepts, each in two versions.

Every choice is drawn by its own key, and the second version draws a few of them again.
"""

import random
from collections.abc import Sequence
from dataclasses import dataclass

INTEGERS = [
    kind + bits for kind in ("int", "uint", "sint", "fixed", "sfixed") for bits in ("32", "64")
]
SCALARS = [*INTEGERS, "bool", "float", "double", "string", "string", "string", "bytes"]
FEATURES = {
    "field_presence": "IMPLICIT",
    "enum_type": "CLOSED",
    "utf8_validation": "NONE",
    "message_encoding": "DELIMITED",
    "json_format": "LEGACY_BEST_EFFORT",
}
# Each file imports those before it.
FILES = range(3)


@dataclass
class Type:
    key: str
    name: str
    is_enum: bool
    file: int
    parent: "Type | None"

    def path(self) -> str:
        return f"{self.parent.path()}.{self.name}" if self.parent else self.name


class Schema:
    def __init__(self, seed: int, edit_rate: float):
        self.seed, self.edit_rate, self.name = seed, edit_rate, f"seed{seed}"
        self.types: list[Type] = []
        for key in "ABCDEFGH":
            if self.rarely(key, "absent"):
                continue
            messages = [it for it in self.types if not it.is_enum]
            wanted = self.pick(key, "parent", [*"ABCD", *[""] * 6])
            parent = next((it for it in messages if it.key == wanted), None)
            file = parent.file if parent else self.pick(key, "file", FILES)
            name = key + self.pick(key, "name", ["one", "two"])
            self.types.append(Type(key, name, self.pick(key, "enum", [0, 0, 1]), file, parent))

    def pick(self, owner: object, what: str, choices: Sequence):
        draws = random.Random(f"{self.seed} {owner} {what}")
        first, second, chance = draws.random(), draws.random(), draws.random()
        return choices[int(len(choices) * (second if chance < self.edit_rate else first))]

    def rarely(self, owner: object, what: str) -> bool:
        return self.pick(owner, what, [True, False, False, False, False])

    def syntax(self, file: int) -> str:
        return self.pick(file, "syntax", ["proto2", "proto3", "2023", "2024"])

    def is_edition(self, file: int) -> bool:
        return self.syntax(file).isdigit()

    def has_feature(self, file: int, feature: str) -> bool:
        return self.is_edition(file) and self.rarely(file, feature)

    def package(self, file: int) -> str:
        return self.name + self.pick(file, "package", ["", "", "", ".other"])

    def full_name(self, it: Type) -> str:
        return f".{self.package(it.file)}.{it.path()}"

    def is_closed(self, it: Type) -> bool:
        by_file = self.syntax(it.file) == "proto2" or self.has_feature(it.file, "enum_type")
        return it.is_enum and by_file

    def visible(self, owner: str, what: str, file: int) -> Type | None:
        key = self.pick(owner, what, "ABCDEFGH")
        return next((it for it in self.types if it.key == key and it.file <= file), None)

    def files(self) -> dict[str, str]:
        return {self.file_name(file): "\n".join(self.file(file)) for file in FILES}

    def file_name(self, file: int) -> str:
        return f"{self.name}/{self.pick(file, 'name', 'aaab')}{file}.proto"

    def file(self, file: int):
        yield f'{"edition" if self.is_edition(file) else "syntax"} = "{self.syntax(file)}";'
        yield f"package {self.package(file)};"
        yield from (f'import "{self.file_name(other)}";' for other in range(file))
        for feature, value in FEATURES.items():
            if self.has_feature(file, feature):
                yield f"option features.{feature} = {value};"
        for option in ("go_package", "java_package"):
            if value := self.pick(file, option, ["", "a", "b"]):
                yield f'option {option} = "{value}";'
        if not self.is_edition(file) and self.rarely(file, "check"):
            yield "option java_string_check_utf8 = true;"
        yield from self.definitions(file, None)
        if not self.rarely(file, "no service"):
            yield from self.service(f"Service{self.pick(file, 'service', 'AB')}{file}", file)

    def definitions(self, file: int, parent: Type | None):
        for it in self.types:
            if it.file == file and it.parent is parent:
                export = "export " if self.syntax(file) == "2024" else ""
                yield f"{export}{'enum' if it.is_enum else 'message'} {it.name} {{"
                if self.is_edition(file) and self.rarely(it.key, "json"):
                    yield "option features.json_format = LEGACY_BEST_EFFORT;"
                yield from self.values(it) if it.is_enum else self.message(it)
                yield "}"

    def reserve(self, owner: str, file: int, number: int, name: str):
        if self.pick(owner, "reserve number", [0, 1]):
            yield f"reserved {number};"
        if self.pick(owner, "reserve name", [0, 1]):
            yield f"reserved {name};" if self.is_edition(file) else f'reserved "{name}";'

    def values(self, enum: Type):
        is_shuffled = self.is_closed(enum) and self.rarely(enum.key, "order")
        for number in [1, 0, 2, 3] if is_shuffled else range(4):
            owner = f"{enum.key}{number}"
            name = f"{owner}_{self.pick(owner, 'name', 'XY')}"
            if number > 1 and self.rarely(owner, "absent"):
                yield from self.reserve(owner, enum.file, number, name)
            else:
                yield f"{name} = {number};"

    def message(self, message: Type):
        oneofs: dict[str, list[str]] = {}
        for number in range(1, 6):
            owner = f"{message.key}{number}"
            name = f"{self.pick(owner, 'name', ['x', 'y_z'])}{number}"
            oneof = self.pick(owner, "oneof", ["", "", "", "", "first", "second"])
            if self.rarely(owner, "absent"):
                yield from self.reserve(owner, message.file, number, name)
            elif oneof:
                field = self.field(owner, message.file, f"{name} = {number}", [""])
                oneofs.setdefault(oneof, []).append(field)
            else:
                labels = ["optional", "optional", "implicit", "required", "repeated", "map"]
                yield self.field(owner, message.file, f"{name} = {number}", labels)
        for oneof, fields in oneofs.items():
            yield from [f"oneof {oneof} {{", *fields, "}"]
        if last := self.pick(message.key, "reserved", ["", "", "20", "30"]):
            yield f"reserved 10 to {last};"
        if self.syntax(message.file) != "proto3":
            yield f"extensions 100 to {self.pick(message.key, 'extensions', ['200', 'max'])};"
            owner = f"{message.key}x"
            if self.rarely(owner, "present"):
                assignment = f"more{self.pick(owner, 'name', 'ab')} = 100"
                label = "" if self.is_edition(message.file) else "optional"
                field = f"{label} {self.pick(owner, 'type', SCALARS)} {assignment};"
                yield from [f"extend {self.full_name(message)} {{", field, "}"]
        yield from self.definitions(message.file, message)

    def field(self, owner: str, file: int, assignment: str, labels: list[str]) -> str:
        syntax, label = self.syntax(file), self.pick(owner, "label", labels)
        named = self.visible(owner, "named", file) if self.pick(owner, "kind", [0, 1]) else None
        if named and self.is_closed(named) and (syntax == "proto3" or label in ("map", "implicit")):
            named = None
        held = self.full_name(named) if named else self.pick(owner, "scalar", SCALARS)
        is_message = named and not named.is_enum
        options = [f'json_name = "{owner}"'] if self.rarely(owner, "json") else []
        if label == "map":
            label, held = "", f"map<{self.pick(owner, 'key', ['string', *INTEGERS[:3]])}, {held}>"
        elif label != "repeated":
            has_presence = syntax == "proto2" or self.is_edition(file) and label != "implicit"
            if has_presence and not is_message and self.rarely(owner, "default"):
                options += [f"default = {self.default(owner, held, named)}"]
            label = self.singular(file, label, options, is_message)
        if held.endswith("64") and self.rarely(owner, "js"):
            options += ["jstype = JS_STRING"]
        if held == "string" and syntax != "2024" and self.rarely(owner, "ctype"):
            options += [f"ctype = {self.pick(owner, 'cpp', ['CORD', 'STRING_PIECE', 'STRING'])}"]
        if held == "string" and self.is_edition(file) and self.rarely(owner, "utf8"):
            options += ["features.utf8_validation = NONE"]
        brackets = " [\n" + ",\n".join(options) + "]" if options else ""
        return f"{label} {held} {assignment}{brackets};"

    def singular(self, file: int, label: str, options: list[str], is_message: bool) -> str:
        """The label as this file's syntax has it. An edition has an option in its place."""
        if not self.is_edition(file):
            in_proto2 = {"implicit": "optional"}
            in_proto3 = {"implicit": "", "required": ""}
            return (in_proto2 if self.syntax(file) == "proto2" else in_proto3).get(label, label)
        presence = {"optional": "EXPLICIT", "implicit": "IMPLICIT", "required": "LEGACY_REQUIRED"}
        if label and not (is_message and label == "implicit"):
            options.append(f"features.field_presence = {presence[label]}")
        return ""

    def default(self, owner: str, held: str, enum: Type | None) -> str:
        number = self.pick(owner, "value", [0, 1])
        if enum:
            return f"{enum.key}{number}_{self.pick(f'{enum.key}{number}', 'name', 'XY')}"
        texts = ['""', '"1"']
        spellings = {"bool": ["false", "true"], "string": texts, "bytes": texts}
        return spellings.get(held, "01")[number]

    def service(self, name: str, file: int):
        yield f"service {name} {{"
        for number in range(3):
            owner = f"{file} rpc {number}"
            payloads = [self.visible(owner, side, file) for side in ("request", "response")]
            if all(it and not it.is_enum for it in payloads):
                request, response = (
                    self.pick(owner, f"stream {side}", ["", "", "stream "]) + self.full_name(it)
                    for side, it in enumerate(payloads)
                )
                yield f"rpc Call{number}({request})\nreturns ({response}) {{"
                if self.rarely(owner, "idempotent"):
                    yield "option idempotency_level = IDEMPOTENT;"
                yield "}"
        yield "}"
