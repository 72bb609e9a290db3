"""What protoc says of a project, in the shape of get_schema's items."""

import tempfile
from collections.abc import Iterator, Sequence
from importlib.resources import files as package_files
from pathlib import Path

from google.protobuf import descriptor_pb2, descriptor_pool, message_factory
from grpc_tools import protoc

FieldProto = descriptor_pb2.FieldDescriptorProto
WELL_KNOWN = package_files("grpc_tools") / "_proto"


def compile_files(roots: Sequence[Path], names: Sequence[str]):
    """The descriptor set, or None if protoc refuses."""
    with tempfile.TemporaryDirectory() as scratch:
        output = Path(scratch) / "descriptors"
        flags = ["--include_source_info", "--include_imports", "--retain_options", f"-o{output}"]
        includes = [f"-I{root}" for root in [*roots, WELL_KNOWN]]
        if protoc.main(["protoc", *includes, *flags, *names]) != 0:
            return None
        return descriptor_pb2.FileDescriptorSet.FromString(output.read_bytes())


def compile_what_compiles(roots: Sequence[Path], names: Sequence[str]) -> Iterator["Compiled"]:
    """Halves a batch that protoc refuses, down to single files."""
    if (descriptors := compile_files(roots, names)) is not None:
        yield Compiled(descriptors, names)
    elif len(names) > 1:
        half = len(names) // 2
        yield from compile_what_compiles(roots, names[:half])
        yield from compile_what_compiles(roots, names[half:])


class Compiled:
    """Presence and delimited encoding come from Python's runtime, which resolves features."""

    def __init__(self, descriptors, names: Sequence[str]):
        self.pool = descriptor_pool.DescriptorPool()
        for file in descriptors.file:
            self.pool.Add(file)
        if not any(file.name == descriptor_pb2.DESCRIPTOR.name for file in descriptors.file):
            self.pool.AddSerializedFile(descriptor_pb2.DESCRIPTOR.serialized_pb)
        wanted = set(names)
        self.files = [file for file in descriptors.file if file.name in wanted]

    def items(self, file) -> dict[str, dict]:
        """By full name. `description` is None where protoc gives no comment."""
        return {item["full_name"]: item for item in _File(self.pool, file).items()}


class _File:
    def __init__(self, pool, file):
        self.pool = pool
        self.file = file
        self.comments = {}
        self.lines = {}
        for location in file.source_code_info.location:
            path = location.path
            if len(path) % 2 == 0:
                text = location.leading_comments.strip() or location.trailing_comments.strip()
                if text:
                    self.comments[tuple(path)] = text.replace("\r\n", "\n")
            elif path[-1] == 1:
                self.lines[tuple(path[:-1])] = location.span[0] + 1

    def items(self) -> Iterator[dict]:
        package = self.file.package
        for index, message in enumerate(self.file.message_type):
            yield from self.message(message, package, (4, index))
        for index, enum in enumerate(self.file.enum_type):
            yield self.enum(enum, package, (5, index))
        for index, service in enumerate(self.file.service):
            methods = [self.method(it, (6, index, 2, n)) for n, it in enumerate(service.method)]
            yield self.declaration(service, package, (6, index)) | {"methods": methods}

    def element(self, proto, path) -> dict:
        options_type = self.pool.FindMessageTypeByName(proto.options.DESCRIPTOR.full_name)
        options_class = message_factory.GetMessageClass(options_type)
        return {
            "name": proto.name,
            "description": self.comments.get(path),
            "options": options_class.FromString(proto.options.SerializeToString()),
        }

    def declaration(self, proto, scope: str, path) -> dict:
        return self.element(proto, path) | {
            "full_name": f"{scope}.{proto.name}".lstrip("."),
            "package": self.file.package,
            "line": self.lines[path],
        }

    def message(self, message, scope: str, path) -> Iterator[dict]:
        if message.options.map_entry:
            return
        item = self.declaration(message, scope, path)
        resolved = self.pool.FindMessageTypeByName(item["full_name"])
        item["fields"] = [
            self.field(field, message, resolved.fields_by_name[field.name], (*path, 2, index))
            for index, field in enumerate(message.field)
        ]
        is_message_set = message.options.message_set_wire_format
        ranges = [(it.start, it.end - 1) for it in message.reserved_range]
        yield item | _reserved(ranges, 2**31 - 2 if is_message_set else 2**29 - 1, message)
        for index, nested in enumerate(message.nested_type):
            yield from self.message(nested, item["full_name"], (*path, 3, index))
        for index, enum in enumerate(message.enum_type):
            yield self.enum(enum, item["full_name"], (*path, 4, index))

    def field(self, field, message, resolved, path) -> dict:
        item = self.element(field, path) | {
            "number": field.number,
            "type": "group" if resolved.type == resolved.TYPE_GROUP else _type(field),
            "optional": resolved.has_presence,
            "repeated": resolved.is_repeated,
            "json_name": field.json_name,
        }
        if field.type_name:
            item["type_name"] = field.type_name.lstrip(".")
        if resolved.message_type and resolved.message_type.GetOptions().map_entry:
            entry = next(it for it in message.nested_type if it.name == resolved.message_type.name)
            item["map"] = {it.name: it.type_name.lstrip(".") or _type(it) for it in entry.field}
        if field.HasField("oneof_index") and not field.proto3_optional:
            item["oneof"] = resolved.containing_oneof.name
        if resolved.is_required:
            item["required"] = True
        if field.HasField("default_value"):
            item["default"] = field.default_value
        return item

    def enum(self, enum, scope: str, path) -> dict:
        values = [
            self.element(value, (*path, 2, index)) | {"number": value.number}
            for index, value in enumerate(enum.value)
        ]
        reserved = _reserved([(it.start, it.end) for it in enum.reserved_range], 2**31 - 1, enum)
        return self.declaration(enum, scope, path) | {"values": values} | reserved

    def method(self, method, path) -> dict:
        return self.element(method, path) | {
            "input_type": method.input_type.lstrip("."),
            "output_type": method.output_type.lstrip("."),
            "client_streaming": method.client_streaming,
            "server_streaming": method.server_streaming,
        }


def _reserved(ranges, largest: int, proto) -> dict:
    return {"reserved": (ranges, list(proto.reserved_name), largest)}


def _type(field) -> str:
    return FieldProto.Type.Name(field.type).removeprefix("TYPE_").lower()
