"""convert_message against Python's protobuf and protovalidate."""

import base64
import json
import math
import random
import shutil
from pathlib import Path

import protovalidate
import pytest
from corpora import needs_corpora, protos, unpack
from google.protobuf import json_format
from google.protobuf.message import DecodeError
from payload_random import Maker, messages_of
from protoc_oracle import compile_what_compiles
from protovalidate_oracle import compile_with_rules, path_text
from served import serving
from test_examples import HERE, TEXTS, random_field, write_cases

TYPES = HERE / "payload_types"
PACKABLE = ["Duration", "Timestamp", "Any", "Struct", "Value", "FieldMask", "Int64Value", "Empty"]
# validate.proto has no message for these.
OWN_WORDS = {"required", "message.oneof", "any.in", "any.not_in", "enum.defined_only"}


def compiled(root: Path, paths):
    return compile_what_compiles([root], sorted(it.relative_to(root).as_posix() for it in paths))


def as_json(message):
    return json_format.MessageToDict(message, descriptor_pool=message.DESCRIPTOR.file.pool)


def is_same(ours, theirs) -> bool:
    """A float may be written with more or fewer digits, but a zero keeps its sign."""
    match ours, theirs:
        case dict(), dict():
            return ours.keys() == theirs.keys() and all(is_same(ours[k], theirs[k]) for k in ours)
        case list(), list():
            return len(ours) == len(theirs) and all(map(is_same, ours, theirs))
        case int() | float(), float():
            is_close = math.isclose(ours, theirs, rel_tol=2e-7, abs_tol=1e-45)
            return is_close and math.copysign(1, ours) == math.copysign(1, theirs)
    return type(ours) is type(theirs) and ours == theirs


def round_trip(call, message):
    name, pool = f".{message.DESCRIPTOR.full_name}", message.DESCRIPTOR.file.pool
    wire, theirs = message.SerializeToString(), as_json(message)
    decoded = call("convert_message", name=name, hex=wire.hex())
    assert [decoded.get("warnings"), decoded.get("unknown_fields")] == [None, None], name
    assert decoded["clean"] == ("violations" not in decoded), name
    assert is_same(decoded["json"], theirs), f"{name}\n{decoded}\n{theirs}"
    parsed = json_format.ParseDict(decoded["json"], type(message)(), descriptor_pool=pool)
    assert as_json(parsed) == theirs, name

    encoded = call("convert_message", name=name, json=json.dumps(theirs))
    ours = base64.b64decode(encoded["base64"])
    assert as_json(type(message).FromString(ours)) == theirs, name
    # The order of a map's entries and of extensions is free, but nothing else is.
    assert sorted(ours) == sorted(wire), name
    assert is_same(encoded["json"], theirs), name


def own_types():
    (schema,) = compiled(TYPES, protos(TYPES, "."))
    types = list(messages_of(schema.pool, [it.name for it in schema.files]))
    well_known = [schema.pool.FindMessageTypeByName(f"google.protobuf.{it}") for it in PACKABLE]
    return types, Maker(1, types + well_known)


def test_every_kind_of_field_round_trips():
    types, maker = own_types()
    with serving(TYPES) as call:
        for descriptor in types * 40:
            round_trip(call, maker.make(descriptor))


def test_a_message_is_not_clean_if_a_rule_is_broken_or_cannot_be_checked(tmp_path):
    (tmp_path / "a.proto").write_text("""syntax = "proto3"; import "buf/validate/validate.proto";
        message A { int32 n = 1 [(buf.validate.field).cel_expression = "6 / this > 2"]; }
        message Misspelt { option (buf.validate.message).cell_expression = "false"; }
        message Stale { option (buf.validate.message).oneof = {fields: ["gone"]}; }
        """)
    with serving(tmp_path) as call:
        valid, broken, unchecked = (
            call("convert_message", name="A", json={"n": n}) for n in [1, 6, 0]
        )
        for name in ["Misspelt", "Stale"]:
            assert call("convert_message", name=name, json={})["violations"][0]["undecided"]
    assert [it["clean"] for it in (valid, broken, unchecked)] == [True, False, False]
    assert unchecked["violations"][0]["undecided"]


def test_spare_bits_of_base64_are_ignored_in_json_but_show_a_cut_in_pasted_text():
    name = "google.protobuf.BytesValue"
    with serving(TYPES) as call:
        assert call("convert_message", name=name, json='"-_"')["json"] == "+w=="
        assert not call("convert_message", name=name, base64="CgF", may_fail=True)["success"]


def test_damaged_bytes_are_refused_or_read_as_python_does():
    types, maker = own_types()
    generator, outcomes = random.Random(1), {"refused": 0, "clean": 0, "unclean": 0}
    with serving(TYPES) as call:
        for descriptor in types * 120:
            message = maker.make(descriptor, depth=2)
            wire = bytearray(message.SerializeToString())
            # A first byte below 4 would be read as a frame.
            if len(wire) < 2:
                continue
            at = generator.randrange(1, len(wire))
            wire[at : generator.choice([at, at + 1, at + 1, None])] = generator.randbytes(1)
            result = call(
                "convert_message", name=descriptor.full_name, hex=wire.hex(), may_fail=True
            )
            try:
                theirs = type(message).FromString(bytes(wire))
            except DecodeError:
                assert not result["success"], (descriptor.full_name, wire.hex())
                assert 0 <= result["offset"] <= len(wire)
                outcomes["refused"] += 1
                continue
            # Python drops the bits of a varint past the 64th. Go and we refuse them.
            if "more than 64 bits" in result["message"]:
                continue
            assert result["success"], (result, wire.hex())
            outcomes["clean" if result["clean"] else "unclean"] += 1
            if result["clean"]:
                assert is_same(result["json"], as_json(theirs)), (result, wire.hex())
                size = theirs.ByteSize()
                theirs.DiscardUnknownFields()
                assert theirs.ByteSize() == size, (result, wire.hex())
    assert min(outcomes.values()) > 100, outcomes


def round_trip_corpus(project: Path, root: Path, paths, most: int | None) -> int:
    count = 0
    with serving(project) as call:
        for schema in compiled(root, paths):
            types = list(messages_of(schema.pool, [it.name for it in schema.files]))
            maker = Maker(2, types)
            for descriptor in maker.random.sample(types, min(len(types), most or len(types))):
                round_trip(call, maker.make(descriptor))
                count += 1
    return count


@needs_corpora
@pytest.mark.parametrize(("name", "directory"), [("temporal", "temporal"), ("otel", ".")])
def test_messages_of_real_projects_round_trip(name, directory):
    project = unpack(name)
    assert round_trip_corpus(project, project, protos(project, directory), 300) > 40


@needs_corpora
def test_protobufs_own_test_messages_round_trip(tmp_path):
    source = unpack("protobuf")
    paths = list(source.rglob("test_messages_*.proto"))
    for path in paths:
        shutil.copy(path, tmp_path)
    assert any(it.read_text().count('edition = "') for it in paths)
    with serving(tmp_path) as call:
        for schema in compiled(tmp_path, protos(tmp_path, ".")):
            types = list(messages_of(schema.pool, [it.name for it in schema.files]))
            whole = [it for it in types if it.name.startswith("TestAllTypes")]
            maker = Maker(3, whole)
            for descriptor in whole * 30:
                message = maker.make(descriptor)
                round_trip(call, message)


@needs_corpora
@pytest.mark.long
def test_every_message_of_googleapis_round_trips():
    project = unpack("googleapis")
    shutil.rmtree(project / "preview")
    assert round_trip_corpus(project, project, protos(project, "google"), None) > 40_000


def compare_violations(call, maker: Maker, descriptors) -> int:
    """Returns how many violations there were."""
    validator, count = protovalidate.Validator(), 0
    for descriptor in descriptors:
        message = maker.make(descriptor, depth=2)
        wire = message.SerializeToString().hex()
        ours = call("convert_message", name=f".{descriptor.full_name}", hex=wire)
        ours = ours.get("violations", [])
        try:
            found = [it.proto for it in validator.collect_violations(message)]
        except protovalidate.EvaluationError as error:
            # Its durations overflow at 292 years, and its substring cannot reach the end.
            is_its_own = "overflow" in str(error) or "substring(2, 4)" in str(error)
            is_told = len(ours) == 20 or any("undecided" in it for it in ours)
            assert is_told or is_its_own, (descriptor.name, wire)
            continue
        theirs = [(path_text(it.field), it.rule_id, it.for_key, it.message) for it in found]
        ours = [(it.get("field", ""), it["rule"], "for_key" in it, it["message"]) for it in ours]
        keys = [sorted(it[:3] for it in side) for side in (ours, theirs)]
        # A result lists 20.
        is_start = len(ours) == 20 and set(keys[0]) <= set(keys[1])
        assert keys[0] == keys[1] or is_start, (descriptor.full_name, str(message))
        for it in ours:
            is_own = it[1] in OWN_WORDS or it[3].startswith("must make `")
            assert is_own or it in theirs, (it, theirs)
        count += len(ours)
    print(f"{count} violations")
    return count


def test_the_violations_of_random_values_are_those_that_protovalidate_finds(tmp_path):
    lines = (HERE / "example_cases.txt").read_text().splitlines()
    bodies = [it.partition(" => ")[0] for it in lines if it and not it.startswith("#")]
    generator = random.Random(2)
    bodies += [random_field(generator) for _ in range(150)]
    # Enough fields that each text gets its turn.
    header = "[F.repeated.items.string.well_known_regex = KNOWN_REGEX_HTTP_HEADER_NAME]"
    bodies += [" ".join(f"repeated string f{it} = {it} {header};" for it in range(1, 7))] * 10
    pool = write_cases(tmp_path, bodies)
    cases = [pool.FindMessageTypeByName(f"p.Case{it}") for it in range(len(bodies))]
    texts = [json.loads(f'"{it}"') for it in TEXTS] + ["ab", "1", "a,b"]
    maker = Maker(4, [pool.FindMessageTypeByName("google.protobuf.Duration")], texts)
    with serving(tmp_path) as call:
        assert compare_violations(call, maker, cases * 5) > 1500


@needs_corpora
def test_opentdf_is_judged_as_by_protovalidate_though_its_dependencies_are_absent():
    root = unpack("opentdf")
    paths = [it for it in protos(root, "service") if "audit" not in it.parts]
    schema = compile_with_rules(root / "service", paths)
    types = list(messages_of(schema.pool, [it.name for it in schema.files]))
    maker = Maker(5, types, [json.loads(f'"{it}"') for it in TEXTS])
    with serving(root) as call:
        for descriptor in types:
            round_trip(call, maker.make(descriptor, depth=2))
        assert compare_violations(call, maker, types) > 300
