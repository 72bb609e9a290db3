"""Random inserts, replacements and removals in real projects, judged by protoc's descriptors."""

import json
import random
import re
from dataclasses import replace

import pytest
from corpora import needs_corpora
from edit_oracle import CORPORA, changed, copy_of

from support.paths import built
from support.processes import stdio_server

pytestmark = needs_corpora

MESSAGES = {"message_type", "nested_type"}


def parent(name: str) -> str:
    return name.rpartition(".")[0]


def number(declaration) -> int:
    return int(re.search(r"^number: (-?\d+)", declaration.text, re.M)[1])


def without_oneof(declaration):
    """The oneofs after one that is gone are counted anew."""
    return replace(declaration, text=re.sub(r"oneof_index: \d+", "oneof", declaration.text))


class Round:
    """Edits of distinct declarations, with one compilation before them and one after."""

    def __init__(self, call, before: dict, generator: random.Random):
        self.call, self.before, self.random = call, before, generator
        self.checks, self.may_change, self.touched = [], set(), set()

    def inside(self, name: str) -> set[str]:
        return {it for it in self.before if it.startswith(f"{name}.")}

    def pick(self, kinds: set[str]) -> str:
        """Nothing in or around it has been edited."""

        def is_free(name: str) -> bool:
            is_in_map = "map_entry: true" in self.before.get(parent(name), self.before[name]).text
            near = (f"{name}.".startswith(it) or it.startswith(f"{name}.") for it in self.touched)
            return not (is_in_map or "map_entry: true" in self.before[name].text or any(near))

        names = [name for name, it in self.before.items() if it.kind in kinds]
        name = next(filter(is_free, self.random.sample(names, len(names))))
        is_member = self.before[name].kind in {"field", "value"}
        self.touched.add(f"{parent(name) if is_member else name}.")
        self.may_change.add(self.before[name].file)
        return name

    def insert(self):
        owner = self.pick({*MESSAGES, "enum_type"})
        is_enum = self.before[owner].kind == "enum_type"
        word = f"ADDED_{self.random.getrandbits(32)}" if is_enum else "added_field"
        used = self.random.choice([name for name, it in self.before.items() if it.kind in MESSAGES])
        used = self.random.choice(
            [parent(used) if used.endswith("Entry") else used, "google.protobuf.Any"]
        )
        text = f"// Added.\n{word}" if is_enum else f"// Added.\n.{used} {word}"
        result = self.call("insert", owner, text=text)
        if not result["success"]:
            # The import that it needs would close a cycle.
            assert f'is not defined; add `import "{self.before[used].file}' in result["message"]
            return
        members = [it for it in self.inside(owner) if parent(it) == owner]
        taken = [
            number(self.before[it]) for it in members if self.before[it].kind in {"field", "value"}
        ]
        self.may_change.add(f"{owner}.{word}")

        def check(after):
            added = after[f"{owner}.{word}"]
            assert number(added) > max(taken, default=0)
            assert added.comments == (" Added.\n", "")
            assert is_enum or f'type_name: ".{used}"' in added.text

        self.checks.append(check)

    def replace(self):
        name = self.pick({"value"})
        result = self.call("replace", name, text=f"{name.rpartition('.')[2]} [deprecated = true]")
        assert result["success"], result
        self.may_change.add(name)

        def check(after):
            assert "deprecated: true" in after[name].text
            assert number(after[name]) == number(self.before[name])
            assert after[name].comments == self.before[name].comments

        self.checks.append(check)

    def remove_member(self):
        name = self.pick({"field", "value"})
        old, owner, word = self.before[name], parent(name), name.rpartition(".")[2]
        result = self.call("remove", name)
        if not result["success"]:
            is_first = old.kind == "value" and number(old) == 0
            quoted = re.compile(rf"\b{word}\b")
            in_options = (it.text.partition("options {")[2] for it in self.before.values())
            assert is_first or any(map(quoted.search, in_options)), result
            return
        # A map takes its entry type with it, and the last field of a oneof takes that.
        entry = re.search(r'type_name: "\.(.*Entry)"', old.text)
        oneofs = {it for it in self.inside(owner) if self.before[it].kind == "oneof_decl"}
        self.may_change |= {name, owner, *(oneofs if "oneof_index" in old.text else [])}
        if entry and "map_entry: true" in self.before[entry[1]].text:
            self.may_change |= {entry[1], *self.inside(entry[1])}

        def check(after):
            assert name not in after
            end = number(old) + (old.kind == "field")
            reserved = [f"reserved_range {{\n  start: {number(old)}\n  end: {end}\n}}\n"]
            text = after[owner].text
            for part in [*reserved, f'reserved_name: "{word}"\n']:
                assert part in text
                text = text.replace(part, "")
            assert replace(after[owner], text=text) == self.before[owner]

        self.checks.append(check)

    def remove_declaration(self):
        name = self.pick(self.random.choice([{*MESSAGES, "enum_type"}, {"method"}]))
        gone = {name, *self.inside(name)}
        use = re.compile(rf'"\.{re.escape(name)}[".]')
        is_used = any(use.search(it.text) for key, it in self.before.items() if key not in gone)
        result = self.call("remove", name)
        if not result["success"]:
            assert "is used by" in result["message"], result
            assert is_used or "added_field" in result["message"], result
            return
        self.may_change |= gone

        def check(after):
            assert not gone & after.keys()

        self.checks.append(check)

    def judge(self, after: dict):
        sides = [
            {key: without_oneof(it) for key, it in side.items()} for side in [self.before, after]
        ]
        assert changed(*sides) - self.may_change == set()
        for name in (name for name, it in after.items() if it.kind == "file"):
            old, new = (re.sub(r"\w*dependency: .*\n", "", it[name].text) for it in sides)
            assert old == new
        for check in self.checks:
            check(after)


@pytest.mark.parametrize(
    "seed", [0, *(pytest.param(it, marks=pytest.mark.long) for it in range(1, 9))]
)
@pytest.mark.parametrize("corpus", CORPORA)
def test_descriptors_differ_only_as_intended(corpus, seed, tmp_path):
    schema, generator = copy_of(corpus, tmp_path), random.Random(seed)
    with stdio_server([built("protobuf-mcp"), "server", "--project", schema.project]) as session:

        def call(tool: str, **arguments) -> dict:
            request = session.request("tools/call", {"name": tool, "arguments": arguments})
            return json.loads(session.result(request)["content"][0]["text"])

        def edit(action: str, name: str, **arguments) -> dict:
            return call("edit_symbol", action=action, name=f".{name}", **arguments)

        def unused_imports() -> set:
            rows = call("check_project", lint=False, limit=1000)["diagnostics"]
            return {(it["file"], it["message"]) for it in rows if it["rule"] == "IMPORT_UNUSED"}

        unused, edits = unused_imports(), Round(edit, schema.compile(), generator)
        steps = [edits.insert, edits.remove_member, edits.remove_declaration] * 4
        for step in [edits.replace, *steps]:
            step()
        assert len(edits.checks) > len(steps) / 3
        edits.judge(schema.compile())
        assert unused_imports() <= unused
