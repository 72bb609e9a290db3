"""The search, description, reference and example tools against protoc's descriptors."""

import json
import random
import re
from collections import defaultdict
from pathlib import Path

import pytest
from corpora import needs_corpora, protos, unpack
from google.protobuf import json_format, message_factory
from protoc_oracle import Compiled, compile_files
from served import serving

LANGUAGE = Path(__file__).parent / "language"


def compiled(project: Path, paths) -> Compiled:
    names = sorted(path.relative_to(project).as_posix() for path in paths)
    return Compiled(compile_files([project], names), names)


@pytest.fixture(
    scope="module",
    params=[
        "language",
        pytest.param("temporal", marks=needs_corpora),
        pytest.param("otel", marks=needs_corpora),
    ],
)
def project(request):
    """Its files as Python's descriptors, and a server's `call`."""
    root = LANGUAGE if request.param == "language" else unpack(request.param)
    schema = compiled(root, protos(root, "temporal" if request.param == "temporal" else "."))
    with serving(root) as call:
        yield [schema.pool.FindFileByName(file.name) for file in schema.files], call


def messages(files):
    pending = [it for file in files for it in file.message_types_by_name.values()]
    for message in pending:
        pending.extend(it for it in message.nested_types if not it.GetOptions().map_entry)
    return pending


def enums(files):
    return [it for scope in [*files, *messages(files)] for it in scope.enum_types_by_name.values()]


def methods(files):
    services = [it for file in files for it in file.services_by_name.values()]
    return [method for service in services for method in service.methods]


def is_map(field) -> bool:
    return bool(field.message_type and field.message_type.GetOptions().map_entry)


def held(field):
    field = field.message_type.fields_by_name["value"] if is_map(field) else field
    return field.message_type or field.enum_type


def uses(files) -> dict:
    """For each type, the kind and descriptor of all that use it."""
    found = defaultdict(set)
    for message in messages(files):
        for field in message.fields:
            found[held(field)].add(("map_value" if is_map(field) else "field", field))
    for scope in [*files, *messages(files)]:
        for field in scope.extensions_by_name.values():
            found[held(field)].add(("extension", field))
            found[field.containing_type].add(("extends", field))
    for method in methods(files):
        found[method.input_type].add(("method", method))
        found[method.output_type].add(("method", method))
    return found


def test_the_references_to_every_type_are_those_in_the_descriptors(project):
    files, call = project
    users = uses(files)
    assert len(users) > 10
    for target in {*messages(files), *enums(files), *filter(None, users)}:
        found = call("find_references", name=f".{target.full_name}")["references"]
        expected = sorted((kind, user.full_name) for kind, user in users[target])
        by_kind = sorted((it["kind"], it["full_name"]) for it in found)
        # A descriptor does not say how a name was written, or what an option's string means.
        unwritten = [it for it in by_kind if it[0] not in ["qualifier", "option"]]
        assert unwritten == expected, target.full_name
        nested = [it for it in users if it and it.full_name.startswith(f"{target.full_name}.")]
        qualified = {name for kind, name in by_kind if kind == "qualifier"}
        assert qualified <= {user.full_name for it in nested for _, user in users[it]}


def test_the_rpcs_that_every_type_affects_are_those_that_reach_it(project):
    files, call = project
    holds = defaultdict(set)
    for target, users in uses(files).items():
        for kind, user in users:
            if target and kind not in ["method", "extends"]:
                holds[user.containing_type.full_name].add(target.full_name)
    affected = defaultdict(set)
    for method in methods(files):
        pending = [method.input_type.full_name, method.output_type.full_name]
        for name in pending:
            if method.full_name not in affected[name]:
                affected[name].add(method.full_name)
                pending.extend(holds[name])
    assert affected
    for target in [*messages(files), *enums(files)]:
        found = call("find_references", name=f".{target.full_name}", transitive=True)["references"]
        assert sorted(it["full_name"] for it in found) == sorted(affected[target.full_name])
        for via in (it["via"] for it in found):
            assert via[-1] == target.full_name
            assert all(inner in holds[outer] for outer, inner in zip(via, via[1:], strict=False))


def test_the_description_of_every_message_has_its_fields_and_a_free_number(project):
    files, call = project
    for message in messages(files):
        text = call("describe_symbol", name=f".{message.full_name}", depth=0)
        assert f'// import "{message.file.name}";' in text
        for field in message.fields:
            kind = f"(group|{re.escape(held(field).full_name)}>?)" if held(field) else r"\w+>?"
            assert re.search(rf"{kind} {field.name} = {field.number}\b", text, re.I), text
        free = re.findall(r"^  // next free number: (\d+)", text, re.M)
        assert not set(map(int, free)) & set(message.fields_by_number)


def assert_parsed(call, name: str, message):
    example = call("example_request", name=f".{name}")["json"]
    parsed = message_factory.GetMessageClass(message)()
    json_format.Parse(json.dumps(example), parsed, descriptor_pool=message.file.pool)
    assert parsed.IsInitialized(), name
    return example


def test_the_example_of_every_rpc_and_message_is_parsed(project):
    files, call = project
    examples = [assert_parsed(call, it.full_name, it.input_type) for it in methods(files)]
    examples += [assert_parsed(call, it.full_name, it) for it in messages(files)]
    assert sum(map(bool, examples)) > len(examples) / 2


@pytest.fixture(scope="module")
def googleapis():
    """500 RPCs, and a server's `call`. It is given only their files, so that each call is quick."""
    root, generator = unpack("googleapis"), random.Random(5)
    paths = [it for it in sorted(protos(root, "google")) if b"\nservice " in it.read_bytes()]
    paths = generator.sample(paths, 150)
    listed = [it.relative_to(root).as_posix() for it in paths]
    (root / ".protobuf-mcp.yml").write_text(json.dumps({"proto_files": listed}))
    schema = compiled(root, paths)
    files = [schema.pool.FindFileByName(file.name) for file in schema.files]
    with serving(root) as call:
        yield generator.sample(methods(files), 500), call


@needs_corpora
def test_the_examples_of_500_rpcs_of_googleapis_are_parsed(googleapis):
    sample, call = googleapis
    examples = [assert_parsed(call, it.full_name, it.input_type) for it in sample]
    assert sum(map(bool, examples)) > 480


@needs_corpora
def test_an_update_mask_of_googleapis_names_a_field_of_the_routes_body(googleapis):
    sample, call = googleapis
    http = sample[0].input_type.file.pool.FindExtensionByName("google.api.http")
    options = message_factory.GetMessageClass(http.containing_type)
    checked = 0
    for method in sample:
        fields = method.input_type.fields_by_name
        body = options.FromString(method.GetOptions().SerializeToString()).Extensions[http].body
        if "update_mask" in fields and body in fields:
            mask = call("example_request", name=f".{method.full_name}")["json"]["updateMask"]
            assert mask in fields[body].message_type.fields_by_camelcase_name, method.full_name
            checked += 1
    assert checked > 20


@needs_corpora
def test_a_url_made_from_a_route_of_googleapis_finds_its_rpc(googleapis):
    sample, call = googleapis
    pool = sample[0].input_type.file.pool
    http = pool.FindExtensionByName("google.api.http")
    options = message_factory.GetMessageClass(http.containing_type)
    rules = {it: options.FromString(it.GetOptions().SerializeToString()) for it in sample[:100]}
    rules = {it: found.Extensions[http] for it, found in rules.items() if found.HasExtension(http)}
    assert len(rules) > 90
    for method, rule in rules.items():
        binding = [rule, *rule.additional_bindings][-1]
        verb = binding.WhichOneof("pattern")
        path = re.sub(r"\{[^}=]*=?([^}]*)\}", lambda it: it[1] or "*", getattr(binding, verb))
        url = f"{verb} {path.replace('**', 'a/b').replace('*', '42')}"
        found = call("search_symbols", query=url, limit=1000)["results"]
        assert method.full_name in [it["full_name"] for it in found], url
