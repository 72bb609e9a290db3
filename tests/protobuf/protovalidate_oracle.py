"""What Python's protovalidate says of a request in JSON."""

import json
import tempfile
from collections.abc import Sequence
from pathlib import Path

import protovalidate
from google.protobuf import descriptor_pb2, json_format, message_factory
from grpc_tools import protoc
from protoc_oracle import WELL_KNOWN, Compiled
from protovalidate._gen.buf.validate import validate_pb


def compile_with_rules(root: Path, paths: Sequence[Path]) -> Compiled:
    """`buf/validate/validate.proto` is the one that protovalidate itself was built with."""
    names = sorted(path.relative_to(root).as_posix() for path in paths)
    with tempfile.TemporaryDirectory() as scratch:
        given, output = Path(scratch) / "given", Path(scratch) / "output"
        rules = descriptor_pb2.FileDescriptorSet()
        rules.file.add().ParseFromString(validate_pb.desc().proto.to_binary())
        given.write_bytes(rules.SerializeToString())
        flags = [f"--descriptor_set_in={given}", "--include_imports", f"-o{output}"]
        assert protoc.main(["protoc", f"-I{root}", f"-I{WELL_KNOWN}", *flags, *names]) == 0
        return Compiled(descriptor_pb2.FileDescriptorSet.FromString(output.read_bytes()), names)


def violations(validator: protovalidate.Validator, descriptor, request) -> list[tuple[str, str]]:
    """The field and the id of each rule that the request breaks, in order."""
    message = message_factory.GetMessageClass(descriptor)()
    json_format.Parse(json.dumps(request), message, descriptor_pool=descriptor.file.pool)
    assert message.IsInitialized()
    found = [it.proto for it in validator.collect_violations(message)]
    return sorted((path_text(it.field), it.rule_id) for it in found)


def path_text(path) -> str:
    def step(element) -> str:
        if element.subscript is None:
            return element.field_name
        return f"{element.field_name}[{json.dumps(element.subscript.value, ensure_ascii=False)}]"

    return ".".join(map(step, path.elements)) if path else ""
