"""Lists every difference between get_schema's answers and protoc's."""

import codecs
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from google.protobuf import message_factory
from google.protobuf.descriptor import FieldDescriptor
from protoc_oracle import compile_what_compiles
from served import serving

MEMBERS = ("fields", "values", "methods")


def served_items(project: Path) -> dict[str, dict[str, dict]]:
    """Every item that get_schema lists, by the path of its file and its full name."""
    items = defaultdict(dict)
    arguments = {"limit": 3000}
    with serving(project) as call:
        for _ in range(1000):
            page = call("get_schema", **arguments)
            for kind in page["schema"].values():
                for item in kind:
                    name = item.pop("file")
                    items[item.pop("path", name)][item["full_name"]] = item
            if "next_cursor" not in page:
                return items
            arguments["cursor"] = page["next_cursor"]
    raise AssertionError("the pages never end")


@dataclass
class Report:
    files: int = 0
    declarations: int = 0
    differences: list[str] = field(default_factory=list)


def compare(project: Path, batches: Sequence[tuple[Sequence[str], Sequence[Path]]]) -> Report:
    """Each batch is protoc's import roots, and files that lie under one of them."""
    served = served_items(project)
    report = Report()
    for root_names, paths in batches:
        roots = [(project / name).resolve() for name in root_names]
        by_name = {_import_name(path, roots): path for path in sorted(paths)}
        for compiled in compile_what_compiles(roots, list(by_name)):
            for file in compiled.files:
                path = by_name[file.name].relative_to(project).as_posix()
                expected, actual = compiled.items(file), served[path]
                report.files += 1
                if expected.keys() != actual.keys():
                    report.differences.append(f"{path}: {expected.keys() ^ actual.keys()}")
                for name in expected.keys() & actual.keys():
                    members = sum(len(expected[name].get(key, ())) for key in MEMBERS)
                    report.declarations += 1 + members
                    report.differences += _differences(
                        f"{path}: {name}", expected[name], actual[name]
                    )
    return report


def _import_name(path: Path, roots: Sequence[Path]) -> str:
    return next(path.relative_to(it) for it in roots if path.is_relative_to(it)).as_posix()


def _differences(where: str, expected: dict, actual: dict) -> Iterator[str]:
    expected, actual = dict(expected), dict(actual)
    if expected["description"] is None:
        # Comments that protoc drops are shown for these two alone.
        has_own_rule = "input_type" in expected or expected.get("type") == "group"
        expected["description"] = actual["description"] if has_own_rule else ""
    if "reserved" in expected:
        *expected["reserved"], largest = expected["reserved"]
        actual["reserved"] = _reserved(actual.get("reserved", []), largest)

    settings = actual.pop("options", [])
    if "json_name" in expected:
        stated = [it["value"] for it in settings if it["name"] == "json_name"]
        derived = re.sub(r"_+(.?)", lambda match: match[1].upper(), actual["name"])
        actual["json_name"] = stated[0] if stated else derived
        settings = [it for it in settings if it["name"] != "json_name"]
    options = expected.pop("options")
    ours = type(options)()
    try:
        for setting in settings:
            _set_option(ours, setting["name"], setting["value"])
        if _canonical(ours) != _canonical(options):
            yield f"{where}: options {settings}, but protoc has {options}"
    except (AssertionError, KeyError, TypeError, ValueError) as error:
        yield f"{where}: options {settings} do not fit their types: {error!r}"

    for key in expected.keys() | actual.keys():
        if key in MEMBERS and len(expected[key]) == len(actual[key]):
            for theirs, mine in zip(expected[key], actual[key], strict=True):
                yield from _differences(f"{where}.{theirs['name']}", theirs, mine)
        elif expected.get(key) != actual.get(key):
            yield f"{where}: {key} is {actual.get(key)!r}, but protoc has {expected.get(key)!r}"


def _reserved(entries: list[str], largest: int) -> list:
    ranges, names = [], []
    for entry in entries:
        if match := re.fullmatch(r"(-?\d+)(?: to (-?\d+|max))?", entry):
            last = largest if match[2] == "max" else int(match[2] or match[1])
            ranges.append((int(match[1]), last))
        else:
            names.append(entry)
    return [ranges, names]


def _canonical(message) -> bytes:
    return message.SerializePartialToString(deterministic=True)


def _member(message, name: str):
    descriptor = message.DESCRIPTOR
    if name[0] in "([":
        return descriptor.file.pool.FindExtensionByName(name[1:-1])
    return descriptor.fields_by_name[name]


def _get(message, member):
    return message.Extensions[member] if member.is_extension else getattr(message, member.name)


def _set_option(options, name: str, value) -> None:
    *path, last = re.findall(r"\([^)]*\)|\w+", name)
    for part in path:
        options = _get(options, _member(options, part))
    _add(options, _member(options, last), value)


def _fill(message, values: dict) -> None:
    message.SetInParent()
    for name, value in values.items():
        if "/" in name:
            packed_type = message.DESCRIPTOR.file.pool.FindMessageTypeByName(
                name[1:-1].rsplit("/")[-1]
            )
            packed = message_factory.GetMessageClass(packed_type)()
            _fill(packed, value)
            message.type_url, message.value = name[1:-1], _canonical(packed)
            continue
        member = _member(message, name)
        assert isinstance(value, list) == member.is_repeated, name
        for item in value if member.is_repeated else [value]:
            _add(message, member, item)


def _add(message, member, value) -> None:
    """Sets a field, or adds one element to a repeated one."""
    target = _get(message, member)
    if member.message_type and member.message_type.GetOptions().map_entry:
        entry = message_factory.GetMessageClass(member.message_type)()
        _fill(entry, value)
        if entry.DESCRIPTOR.fields_by_name["value"].message_type:
            target[entry.key].CopyFrom(entry.value)
        else:
            target[entry.key] = entry.value
    elif member.message_type:
        _fill(target.add() if member.is_repeated else target, value)
    elif member.is_repeated:
        target.append(_scalar(member, value))
    elif member.is_extension:
        message.Extensions[member] = _scalar(member, value)
    else:
        setattr(message, member.name, _scalar(member, value))


def _scalar(member, value):
    assert isinstance(value, bool) == (member.type == FieldDescriptor.TYPE_BOOL), member.name
    if member.type == FieldDescriptor.TYPE_BYTES:
        return codecs.escape_decode(value.encode())[0]
    if member.enum_type and value not in member.enum_type.values_by_name:
        assert value not in member.enum_type.values_by_number, "a known value is shown by name"
        return value
    if member.enum_type:
        return member.enum_type.values_by_name[value].number
    is_float = member.type in (FieldDescriptor.TYPE_FLOAT, FieldDescriptor.TYPE_DOUBLE)
    return float(value) if is_float and value in ("inf", "-inf", "nan") else value
