"""Generates proto-index's table of built-in dependencies. docs/protobuf/projects.md credits them.

Run it with target/peers/python/bin/python. The table has each file's descriptor written as
source, so it holds no comment of the original. Nothing that is downloaded is run.
"""

# protobuf comes without type stubs.
# mypy: disable-error-code="import-untyped"

import ast
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from google.protobuf import descriptor_pb2, descriptor_pool, message_factory, text_format
from google.protobuf.descriptor_pb2 import FieldDescriptorProto as Field
from google.protobuf.descriptor_pb2 import FileDescriptorProto as File

TABLE = Path(__file__).parent.parent / "crates/proto/index/data/dependencies.table"
WHEELS = [
    "googleapis-common-protos==1.76.0",
    "grpc-gateway-protoc-openapiv2==2.25.1.0",
    "protoc-gen-validate==1.3.3",
    "protovalidate==2.1.0",
]
GOGO = "golang-github-gogo-protobuf-dev=1.3.2-3"
GOOGLE = ["google/api", "google/longrunning", "google/rpc", "google/type"]
# These sources lie under other names than they are imported by.
RENAMED = {
    "data/validate.proto": "validate/validate.proto",
    "google/longrunning/operations_proto.proto": "google/longrunning/operations.proto",
    "usr/share/gocode/src/github.com/gogo/protobuf/gogoproto/gogo.proto": "gogoproto/gogo.proto",
}
# These packages have generated code alone.
GENERATED = [
    "protoc_gen_openapiv2/options/openapiv2_pb2.py",
    "protoc_gen_openapiv2/options/annotations_pb2.py",
    "protovalidate/_gen/buf/validate/validate_pb.py",
]
MAX_FIELD_NUMBER = 2**29 - 1


def download(directory: Path) -> None:
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--only-binary=:all:"]
    subprocess.run([*pip, "--target", directory, *WHEELS], check=True)
    subprocess.run(["apt-get", "download", "-qq", GOGO], cwd=directory, check=True)
    subprocess.run(["dpkg-deb", "--extract", *directory.glob("*.deb"), directory], check=True)
    for path, name in RENAMED.items():
        (directory / name).parent.mkdir(exist_ok=True)
        (directory / path).rename(directory / name)
    # The wheel lacks this option of googleapis, which decides the bytes of every field_behavior.
    behavior = directory / "google/api/field_behavior.proto"
    behavior.write_text(behavior.read_text().replace("= 1052;", "= 1052 [packed = false];"))


def compiled(root: Path, names: Iterable[str]) -> dict[str, File]:
    """The files and all that they import, each after its imports."""
    protoc = [sys.executable, "-m", "grpc_tools.protoc", "-I.", "--include_imports", "-oset"]
    subprocess.run([*protoc, *names], cwd=root, check=True)
    files = descriptor_pb2.FileDescriptorSet.FromString((root / "set").read_bytes()).file
    return {file.name: file for file in files}


def embedded(module: Path) -> File:
    nodes = ast.walk(ast.parse(module.read_text()))
    values = [it.value for it in nodes if isinstance(it, ast.Constant)]
    return File.FromString(max((it for it in values if isinstance(it, bytes)), key=len))


def block(head: str, lines: Iterable[str]) -> list[str]:
    return [f"{head} {{", *(f"  {line}" for line in lines), "}"]


class Printer:
    def __init__(self, pool: Any, file: File) -> None:
        self.pool, self.file = pool, file

    def options(self, owner: Any) -> Iterator[str]:
        # Extensions are read only by a class of the pool that declares them.
        kind = self.pool.FindMessageTypeByName(owner.options.DESCRIPTOR.full_name)
        options = message_factory.GetMessageClass(kind).FromString(
            owner.options.SerializeToString()
        )
        for field, values in options.ListFields():
            name = f"({field.full_name})" if field.is_extension else field.name
            for value in values if field.is_repeated else [values]:
                if field.message_type:
                    yield f"{name} = {{{text_format.MessageToString(value, as_one_line=True)}}}"
                elif field.enum_type:
                    yield f"{name} = {field.enum_type.values_by_number[value].name}"
                elif isinstance(value, str):
                    yield f'{name} = "{text_format.text_encoding.CEscape(value, False)}"'
                else:
                    yield f"{name} = {str(value).lower()}"

    def statements(self, owner: Any) -> list[str]:
        return [f"option {it};" for it in self.options(owner)]

    def brackets(self, owner: Any, *first: str) -> str:
        options = ", ".join([*first, *self.options(owner)])
        return f" [{options}];" if options else ";"

    def name(self, full_name: str) -> str:
        return full_name.removeprefix(f".{self.file.package}.").removeprefix(".")

    def type(self, field: Field) -> str:
        return self.name(field.type_name) or Field.Type.Name(field.type)[5:].lower()

    def field(self, field: Field, maps: dict[str, Any]) -> str:
        kind = self.type(field)
        if entry := maps.get(kind.rpartition(".")[2]):
            kind = f"map<{self.type(entry.field[0])}, {self.type(entry.field[1])}>"
        elif field.label != Field.LABEL_OPTIONAL or field.proto3_optional:
            kind = f"{Field.Label.Name(field.label)[6:].lower()} {kind}"
        elif self.file.syntax != "proto3" and not field.HasField("oneof_index"):
            kind = f"optional {kind}"
        first = [f"default = {field.default_value}"] if field.default_value else []
        head, *words = field.name.split("_")
        if field.json_name not in ("", head + "".join(it[:1].upper() + it[1:] for it in words)):
            first.append(f'json_name = "{field.json_name}"')
        return f"{kind} {field.name} = {field.number}{self.brackets(field, *first)}"

    def reserved(self, owner: Any, past_end: int) -> Iterator[str]:
        for it in owner.reserved_range:
            last = it.end - past_end
            yield f"reserved {it.start};" if last == it.start else f"reserved {it.start} to {last};"
        yield from (f'reserved "{name}";' for name in owner.reserved_name)

    def declarations(self, scope: Any, messages: Any) -> Iterator[str]:
        for message in messages:
            if not message.options.map_entry:
                yield from block(f"message {message.name}", self.message(message))
        for enum in scope.enum_type:
            values = [f"{it.name} = {it.number}{self.brackets(it)}" for it in enum.value]
            lines = [*self.statements(enum), *values, *self.reserved(enum, 0)]
            yield from block(f"enum {enum.name}", lines)
        for it in scope.extension:
            yield f"extend {it.extendee[1:]} {{ {self.field(it, {})} }}"

    def message(self, message: Any) -> Iterator[str]:
        yield from self.statements(message)
        maps = {it.name: it for it in message.nested_type if it.options.map_entry}
        oneofs: dict[int, list[Field]] = {}
        for it in message.field:
            if it.HasField("oneof_index") and not it.proto3_optional:
                oneofs.setdefault(it.oneof_index, []).append(it)
        for it in message.field:
            members = oneofs.get(it.oneof_index, [])
            if it not in members:
                yield self.field(it, maps)
            elif it == members[0]:
                name = message.oneof_decl[it.oneof_index].name
                yield from block(f"oneof {name}", (self.field(member, {}) for member in members))
        for it in message.extension_range:
            yield f"extensions {it.start} to {'max' if it.end > MAX_FIELD_NUMBER else it.end - 1};"
        yield from self.reserved(message, 1)
        yield from self.declarations(message, message.nested_type)

    def service(self, service: Any) -> Iterator[str]:
        yield from self.statements(service)
        for it in service.method:
            head = f"rpc {it.name}({self.name(it.input_type)})"
            yield from block(f"{head} returns ({self.name(it.output_type)})", self.statements(it))

    def text(self) -> str:
        file = self.file
        lines = [f'syntax = "{file.syntax or "proto2"}";', f"package {file.package};"]
        lines += [f'import "{name}";' for name in file.dependency]
        lines += [*self.statements(file), *self.declarations(file, file.message_type)]
        for service in file.service:
            lines += block(f"service {service.name}", self.service(service))
        return "".join(f"{line}\n" for line in lines)


def facts(pool: Any, file: File) -> list[str]:
    """In no order, and less the JSON names, which generated code leaves out."""
    kind = message_factory.GetMessageClass(pool.FindMessageTypeByName(File.DESCRIPTOR.full_name))
    lines = str(kind.FromString(file.SerializeToString())).splitlines()
    return sorted(line for line in lines if "json_name:" not in line)


def main(packages: Path, printed: Path) -> None:
    download(packages)
    found = [path for it in GOOGLE for path in (packages / it).rglob("*.proto")]
    names = {*RENAMED.values(), *(str(path.relative_to(packages)) for path in found)}
    files = compiled(packages, [*names, "google/protobuf/field_mask.proto"])
    files |= {file.name: file for file in (embedded(packages / it) for it in GENERATED)}
    pool = descriptor_pool.DescriptorPool()
    for file in files.values():
        pool.Add(file)
    texts = {
        name: Printer(pool, files[name]).text()
        for name in sorted(files)
        if not name.startswith("google/protobuf/")
    }
    for name, text in texts.items():
        (printed / name).parent.mkdir(parents=True, exist_ok=True)
        (printed / name).write_text(text)
    for name, file in compiled(printed, texts).items():
        if facts(pool, file) != facts(pool, files[name]):
            sys.exit(f"{name} does not compile to the descriptor that it was written from")
    TABLE.write_text("".join(f"# {name}\n{text}" for name, text in texts.items()))
    print(f"{len(texts)} files, {TABLE.stat().st_size} bytes")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as packages, tempfile.TemporaryDirectory() as printed:
        main(Path(packages), Path(printed))
