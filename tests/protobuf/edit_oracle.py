"""What protoc makes of a project before and after an edit, in a form that can be compared."""

import json
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from corpora import protos, unpack, vendor
from google.protobuf import descriptor_pb2, descriptor_pool, message_factory, text_format
from protoc_oracle import compile_files

from support.paths import built

# For each corpus, the directory that is its import root and the one below that is its own.
CORPORA = {
    "temporal": (".", "temporal"),
    "otel": (".", "opentelemetry"),
    "opentdf": ("service", "."),
}

# The fields that hold the declarations inside each kind of descriptor.
PARTS = {
    "FileDescriptorProto": ["message_type", "enum_type", "service", "extension"],
    "DescriptorProto": ["field", "nested_type", "enum_type", "extension", "oneof_decl"],
    "EnumDescriptorProto": ["value"],
    "ServiceDescriptorProto": ["method"],
}


@dataclass(frozen=True)
class Declaration:
    """One descriptor, without those inside it."""

    # The field of its parent that holds it, such as `nested_type`.
    kind: str
    file: str
    # In the text format, with custom options by name.
    text: str
    comments: tuple[str, str]


@dataclass
class Schema:
    project: Path
    root: Path
    own: Path
    dependencies: Path

    def texts(self) -> dict[Path, bytes]:
        return {path: path.read_bytes() for path in protos(self.project, ".")}

    def relative_texts(self) -> dict[str, str]:
        found = self.texts().items()
        return {path.relative_to(self.project).as_posix(): text.decode() for path, text in found}

    def restore(self, texts: dict[Path, bytes]):
        for path, text in self.texts().items():
            if path not in texts:
                path.unlink()
            elif text != texts[path]:
                path.write_bytes(texts[path])

    def run(self, *arguments) -> subprocess.CompletedProcess:
        command = [built("protobuf-mcp"), *arguments, "--json", "--project", self.project]
        return subprocess.run(command, capture_output=True, text=True, timeout=120, check=False)

    def edit(self, *arguments) -> dict:
        """Runs a command that must succeed."""
        done = self.run(*arguments)
        assert done.returncode == 0, (arguments, done.stdout, done.stderr)
        return json.loads(done.stdout)

    def compile(self) -> dict[str, Declaration]:
        """By full name, with a value inside its enum. A file is there by its name."""
        names = sorted(it.relative_to(self.root).as_posix() for it in protos(self.own, "."))
        descriptors = compile_files([self.root, self.dependencies], names)
        assert descriptors is not None, "protoc refuses the project"
        pool = descriptor_pool.DescriptorPool()
        for file in descriptors.file:
            pool.Add(file)
        if not any(file.name == descriptor_pb2.DESCRIPTOR.name for file in descriptors.file):
            pool.AddSerializedFile(descriptor_pb2.DESCRIPTOR.serialized_pb)
        message_factory.GetMessageClassesForFiles([file.name for file in descriptors.file], pool)
        # In this pool's own class, custom options are known fields.
        described = pool.FindMessageTypeByName("google.protobuf.FileDescriptorProto")
        parse = message_factory.GetMessageClass(described).FromString
        found = {}
        for file in (parse(it.SerializeToString()) for it in descriptors.file if it.name in names):
            comments = {
                tuple(it.path): (it.leading_comments, it.trailing_comments)
                for it in file.source_code_info.location
                if it.leading_comments or it.trailing_comments
            }
            file.ClearField("source_code_info")
            for name, kind, path, text in flatten(file, file.name, "file", (), file.package, pool):
                found[name] = Declaration(kind, file.name, text, comments.get(path, ("", "")))
        return found


def flatten(descriptor, name: str, kind: str, path: tuple, scope: str, pool):
    for part in PARTS.get(descriptor.DESCRIPTOR.name, []):
        number = descriptor.DESCRIPTOR.fields_by_name[part].number
        for position, inner in enumerate(getattr(descriptor, part)):
            full_name = f"{scope}.{inner.name}".lstrip(".")
            yield from flatten(inner, full_name, part, (*path, number, position), full_name, pool)
        descriptor.ClearField(part)
    yield name, kind, path, text_format.MessageToString(descriptor, descriptor_pool=pool)


def changed(before: dict, after: dict) -> set[str]:
    """The names that only one side has, or that mean different things."""
    return {name for name in before.keys() | after.keys() if before.get(name) != after.get(name)}


def copy_of(corpus: str, directory: Path) -> Schema:
    # opentdf's buf.yaml excludes that directory, so protoc is not to see it either.
    excluded = shutil.ignore_patterns("audit")
    project = shutil.copytree(unpack(corpus), directory / corpus, ignore=excluded)
    root, own = CORPORA[corpus]
    return Schema(project, project / root, project / root / own, vendor(directory / "vendor"))


def schema_of(files: dict[str, str], directory: Path) -> Schema:
    project = directory / "project"
    for name, text in files.items():
        (project / name).parent.mkdir(parents=True, exist_ok=True)
        (project / name).write_bytes(text.encode())
    return Schema(project, project, project, vendor(directory / "vendor"))
