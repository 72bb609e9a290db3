"""Random projects that compile, and that break every lint rule but PROTOVALIDATE."""

import json
from itertools import count
from random import Random

from lint_oracle import rules_of_buf

WORDS = ["foo", "Bar", "HTTP", "x", "Y", "2", "v1", "3d", "_", "_", "Id", "descriptor"]
PACKAGES = ["a.v1", "a.v1", "a.b.v1", "b.v2beta1", "b.v1", "c", "", "A.v1", "c_.v1p2alpha", "v1"]
PACKAGES += ["d.v0", "d.v1test_x", "d.v1beta0", "d.v1p1", "d.v01", "d.v1alphabeta"]
OPTIONS = ["csharp_namespace", "go_package", "java_package", "php_namespace", "ruby_package"]
OPTIONS += ["swift_prefix", "java_multiple_files"]
COMMENTS = [
    *["// {}\n"] * 8,
    "//{}\n// more\n",
    "// more\n  // {} and why\n",
    "// {}\n\n",
    "/* {} */\n",
    "/* {} */ ",
    "/** {} */\n",
    "/*\n * {}\n */\n",
    "/// {}\n",
    "// {}\n/* */\n",
    "/* */ // {}\n",
]
FLAGS = [
    "rpc_allow_same_request_response",
    "rpc_allow_google_protobuf_empty_requests",
    "rpc_allow_google_protobuf_empty_responses",
]


class Project:
    def __init__(self, seed: int):
        self.random = Random(seed)
        self.serial = count(1)
        self.version = self.random.choice(["v1beta1", "v1", "v2", "v2"])
        self.rules = rules_of_buf(self.version)
        self.files: dict[str, str] = {}
        # The messages that an import of each file makes visible.
        self.exports: dict[str, list[str]] = {}
        for _ in range(12):
            self.add_file()

    def chance(self, share: float) -> bool:
        return self.random.random() < share

    def name(self, *sound: str) -> str:
        """One of the `sound` patterns, or any mixture of cases."""
        serial = next(self.serial)
        if self.chance(0.5):
            return self.random.choice(sound).format(serial)
        words = self.random.choices(WORDS, k=self.random.randint(0, 3))
        words.insert(self.random.randint(0, len(words)), f"{self.random.choice('nN')}{serial}q")
        return "".join(words).lstrip("0123456789")

    def statement(self, text: str, *rules: str) -> str:
        """With comments around it, some of which ask to ignore `rules` or any other."""
        comments = ""
        while self.chance(0.5):
            rule = self.random.choice([*rules, self.random.choice(self.rules)["id"]])
            content = self.random.choice(["", "Text, 説明.", *[f"buf:lint:ignore {rule}"] * 3])
            comments += self.random.choice(COMMENTS).format(content)
        return comments + text + self.random.choice(["\n"] * 6 + [" ", "\n\n", " // after\n"])

    def some(self, make, most: int) -> str:
        return "".join(make() for _ in range(self.random.randint(0, most)))

    def field(self, labels: list[str], name: str | None = None) -> str:
        kind = self.random.choice(["string", "int32", *self.types[-2:]])
        name = name or self.name("field{}", "field_{}_x")
        text = f"{self.random.choice(labels)} {kind} {name} = {1000 + next(self.serial)};"
        rules = ["FIELD_LOWER_SNAKE_CASE", "COMMENT_FIELD", "FIELD_NOT_REQUIRED"]
        return self.statement(text.strip(), *rules)

    def enum(self) -> str:
        name = self.name("Enum{}", "HTTPKind{}")
        prefix = self.random.choice([name.upper(), name.upper().replace("PK", "P_K")])
        first = self.random.choice(["0", "0", "1", "-1"]) if self.is_proto2 else "0"
        numbers = [first, "5", *([first] if self.chance(0.3) else [])]
        rules = ["ENUM_VALUE_PREFIX", "ENUM_ZERO_VALUE_SUFFIX", "ENUM_FIRST_VALUE_ZERO"]
        alias = self.statement("option allow_alias = true;", "ENUM_NO_ALLOW_ALIAS")
        body = alias if len(numbers) == 3 else ""
        for number in numbers:
            value = self.name(prefix + "_V{}", prefix + "_V{}_UNSPECIFIED", "V{}_NONE")
            body += self.statement(f"{value} = {number};", *rules)
        return self.statement(f"enum {name} {{\n{body}}}", "ENUM_PASCAL_CASE", *rules)

    def member(self, depth: int) -> str:
        rules = ["FIELD_LOWER_SNAKE_CASE", "COMMENT_FIELD", "COMMENT_ONEOF", "COMMENT_MESSAGE"]
        number = 1000 + next(self.serial)
        match self.random.randrange(9):
            case 0:
                return self.enum()
            case 1 if depth < 2:
                return self.message(self.name("Inner{}"), depth + 1)
            case 2:
                text = f"oneof {self.name('choice{}')} {{\n{self.field([''])}}}"
                return self.statement(text, "ONEOF_LOWER_SNAKE_CASE", *rules)
            case 3:
                text = f"map<string, int32> m{self.name('ap{}')} = {number} [deprecated = true];"
                return self.statement(text, *rules)
            case 4 if self.is_proto2:
                text = f"group G{self.name('roup{}')} = {number} {{\n{self.field(['optional'])}}}"
                return self.statement(f"{self.random.choice(self.labels)} {text}", *rules)
            case 5 if self.is_proto2:
                return self.extend()
        return self.field(self.labels)

    def extend(self) -> str:
        text = f"extend {self.base} {{\n{self.field(['optional'])}}}"
        return self.statement(text, "FIELD_LOWER_SNAKE_CASE", "COMMENT_FIELD")

    def message(self, name: str, depth: int = 0) -> str:
        body = self.some(lambda: self.member(depth), 4)
        body += self.field(self.labels, "_Descriptor") if self.chance(0.1) else ""
        rules = ["MESSAGE_PASCAL_CASE", "COMMENT_MESSAGE", "FIELD_LOWER_SNAKE_CASE"]
        return self.statement(f"message {name} {{\n{body}}}", *rules)

    def service(self) -> str:
        service = self.name("Thing{}Service", "Thing{}API")
        rules = ["RPC_REQUEST_RESPONSE_UNIQUE", "RPC_REQUEST_STANDARD_NAME", "RPC_PASCAL_CASE"]
        body = messages = ""
        for _ in range(self.random.randint(0, 3)):
            rpc, sides = self.name("Get{}"), []
            for suffix in ("Request", "Response"):
                own = self.random.choice(["", service]) + rpc.replace("_", "") + suffix
                own = own if own[0].isalpha() else "M" + own
                messages += f"message {own} {{}}\n"
                kind = self.random.choice([own, own, self.random.choice(self.types), self.types[0]])
                sides.append(("stream " if self.chance(0.2) else "") + kind)
            end = self.random.choice([";", " {}", " {\n  option deprecated = true;\n};"])
            body += self.statement(f"rpc {rpc}({sides[0]})\n  returns ({sides[1]}){end}", *rules)
        text = f"service {service} {{\n{body}}}"
        return self.statement(text, "SERVICE_SUFFIX", *rules) + messages

    def header(self, package: str) -> tuple[str, list[str]]:
        """Also returns the messages that the file passes on."""
        syntax = self.random.choice(
            ["", *(f'syntax = "proto{n}";' for n in "233"), 'edition = "2023";']
        )
        self.is_proto2 = "3" not in syntax
        self.labels = ["repeated", *(["optional", "required"] if self.is_proto2 else [""])]
        text = self.statement(syntax, "PACKAGE_DEFINED") if syntax else ""
        if package:
            rules = [it["id"] for it in self.rules if "PACKAGE" in it["id"]]
            text += self.statement(f"package {package};", *rules)
        self.types, passed_on = [], []
        if self.chance(0.6):
            text += 'import "google/protobuf/empty.proto";\n'
            self.types.append(".google.protobuf.Empty")
        for other in self.random.sample(sorted(self.exports), min(3, len(self.exports))):
            kind = self.random.choice(["", "", "", "public "])
            rules = ["IMPORT_USED", "IMPORT_NO_PUBLIC", "PACKAGE_NO_IMPORT_CYCLE"]
            text += self.statement(f'import {kind}"{other}";', *rules)
            self.types += self.exports[other]
            passed_on += self.exports[other] if kind else []
        for option in self.random.sample(OPTIONS, 2):
            values = ["true", "false"] if "multiple" in option else ['"x"', '"y"', '""']
            setting = f"option {option} = {self.random.choice(values)};"
            text += self.statement(setting, f"PACKAGE_SAME_{option.upper()}")
        return text, passed_on

    def add_file(self):
        package = self.random.choice(PACKAGES)
        directory = self.random.choice([package.replace(".", "/")] * 3 + ["", "a/v1"])
        stem = self.name("file{}", "a-{}", "a.{}")
        path = f"{directory}/{stem}.proto".lstrip("/")
        text, passed_on = self.header(package)
        self.base = f"Base{next(self.serial)}"
        own = "." + f"{package}.{self.base}".lstrip(".")
        self.types.insert(1, own)
        text += f"message {self.base} {{ {'extensions 1000 to max;' if self.is_proto2 else ''} }}\n"
        text += self.some(lambda: self.message(self.name("Message{}")), 2)
        text += self.some(self.enum, 1) + self.some(self.service, 2)
        text += self.some(self.extend, 2) if self.is_proto2 else ""
        self.files[path] = text.replace("\n", "\r\n") if self.chance(0.1) else text
        self.exports[path] = [own, *passed_on]

    def section(self, prefix: str = "") -> dict:
        ids = [it["id"] for it in self.rules]
        categories = sorted({name for it in self.rules for name in it["categories"] or []})
        paths = [prefix + path for path in self.files]
        section = {flag: self.chance(0.4) for flag in FLAGS}
        section["use"] = self.random.choice([ids, ids, [], self.random.sample(categories, 3)])
        section["except"] = self.random.sample(ids, 2)
        section["ignore"] = self.random.sample(paths, self.random.randint(0, 1))
        section["ignore_only"] = {
            name: [self.random.choice([*paths, prefix + "a", prefix + "a/v"])]
            for name in self.random.sample(ids + categories, 4)
        }
        if self.chance(0.3):
            section |= {"service_suffix": "API", "enum_zero_value_suffix": "_NONE"}
        if self.version == "v2":
            return section | {"disallow_comment_ignores": self.chance(0.2)}
        return section | {"allow_comment_ignores": self.chance(0.8)}

    def laid_out(self) -> dict[str, str]:
        """The files as one module, or as two of a workspace, of which one imports the other."""
        config = {"version": self.version, "lint": self.section()}
        if self.chance(0.5):
            return self.files | {"buf.yaml": json.dumps(config)}
        files = {
            f"{'one' if number < 6 else 'two'}/{path}": text
            for number, (path, text) in enumerate(self.files.items())
        }
        if self.version == "v2":
            modules = [{"path": "one"}, {"path": "two", "lint": self.section("two/")}]
            config |= {"lint": self.section("one/"), "modules": modules}
        elif self.version == "v1beta1" and self.chance(0.5):
            config["build"] = {"roots": ["one", "two"]}
        else:
            work = {"version": "v1", "directories": ["one", "two"]}
            # Beside a module with no buf.yaml, buf refuses the names that only v1beta1 has.
            files |= {"one/buf.yaml": "version: v1beta1"} if self.version == "v1beta1" else {}
            return files | {"buf.work.yaml": json.dumps(work), "two/buf.yaml": json.dumps(config)}
        return files | {"buf.yaml": json.dumps(config)}
