"""Random messages of Python's protobuf, with the values that converters get wrong."""

import math
import random
from collections.abc import Iterator, Sequence

from google.protobuf import message_factory
from google.protobuf.descriptor import FieldDescriptor as Field

TEXTS = ["", "a", "abc", "日本語", "😀", 'q"\\', "a b\n", "x" * 200]
FLOATS = [0.0, -0.0, 1.0, -2.5, 0.1, 1e-45, 3.4028234e38, 1e21, math.inf, -math.inf, math.nan]
BITS = {
    Field.CPPTYPE_INT32: (-(2**31), 2**31 - 1),
    Field.CPPTYPE_INT64: (-(2**63), 2**63 - 1),
    Field.CPPTYPE_UINT32: (0, 2**32 - 1),
    Field.CPPTYPE_UINT64: (0, 2**64 - 1),
}


def messages_of(pool, names: Sequence[str]) -> Iterator:
    """The descriptor of each message in these files."""
    pending = [
        it for name in names for it in pool.FindFileByName(name).message_types_by_name.values()
    ]
    for descriptor in pending:
        pending.extend(descriptor.nested_types)
        if not descriptor.GetOptions().map_entry:
            yield descriptor


class Maker:
    """`packable` are the types for an `Any`, and `texts` are added to the usual strings."""

    def __init__(self, seed: int, packable: Sequence, texts: Sequence[str] = ()):
        self.random = random.Random(seed)
        self.packable = packable
        self.texts = [*TEXTS, *texts]

    def make(self, descriptor, depth: int = 3):
        message = message_factory.GetMessageClass(descriptor)()
        self.fill(message, depth)
        return message

    def fill(self, message, depth: int):
        message.SetInParent()
        pick, descriptor = self.random.choice, message.DESCRIPTOR
        nanos = pick([0, 0, 1, 1000, 120_000_000, 999_999_999])
        match descriptor.full_name.removeprefix("google.protobuf."):
            case "Timestamp":
                message.seconds = pick([0, -1, 3, 1_700_000_000, -62135596800, 253402300799])
                message.nanos = nanos
            case "Duration":
                sign = pick([1, 1, -1])
                message.seconds, message.nanos = sign * pick([0, 1, 3, 5, 10**9]), sign * nanos
            case "FieldMask":
                message.paths.extend(self.random.sample(["a", "b_c.d_e", "f1"], pick([0, 1, 2])))
            case "Any" if depth > 0:
                packed = self.make(pick(self.packable), depth - 1)
                message.type_url = f"type.googleapis.com/{packed.DESCRIPTOR.full_name}"
                message.value = packed.SerializeToString()
            case "Any":
                pass
            case _ if descriptor.GetOptions().message_set_wire_format:
                pass
            case "Value":
                field = pick(descriptor.fields[: 6 if depth > 0 else 4])
                if field.number > 2:
                    self.set(message, field, depth)
                else:
                    setattr(message, field.name, pick([0, -1.5, 1e300]) if field.number == 2 else 0)
            case _:
                fields = [*descriptor.fields, *descriptor.file.pool.FindAllExtensions(descriptor)]
                share = min(0.7, 12 / (len(fields) + 1))
                for field in fields:
                    is_shallow = depth > 0 or not field.message_type
                    if field.is_required or (is_shallow and self.random.random() < share):
                        self.set(message, field, depth)

    def set(self, message, field, depth: int):
        held = message.Extensions[field] if field.is_extension else getattr(message, field.name)
        # Python's JSON has an extension that is empty, though its bytes do not.
        count = range(self.random.randrange(field.is_extension, 4))
        if field.message_type and field.message_type.GetOptions().map_entry:
            key, value = field.message_type.fields
            for _ in count:
                if value.message_type:
                    self.fill(held[self.scalar(key)], depth - 1)
                else:
                    held[self.scalar(key)] = self.scalar(value)
        elif field.message_type:
            for inner in [held.add() for _ in count] if field.is_repeated else [held]:
                self.fill(inner, depth - 1)
        elif field.is_repeated:
            held.extend(self.scalar(field) for _ in count)
        elif field.is_extension:
            message.Extensions[field] = self.scalar(field)
        else:
            setattr(message, field.name, self.scalar(field))

    def scalar(self, field):
        pick = self.random.choice
        if field.enum_type:
            return pick(field.enum_type.values).number
        if field.type == Field.TYPE_BYTES:
            return pick([pick(self.texts).encode(), self.random.randbytes(pick([1, 4, 16]))])
        if field.cpp_type in BITS:
            least, most = BITS[field.cpp_type]
            small = self.random.randrange(7)
            return pick(
                [least, most, max(least, -1), self.random.randint(least, most), *[small] * 4]
            )
        return pick(
            {Field.TYPE_STRING: self.texts, Field.TYPE_BOOL: [False, True]}.get(
                field.type, [*FLOATS, 2.0, 3.0, self.random.uniform(-1e6, 1e6)]
            )
        )
