"""Example requests against Python's protovalidate, and their commands against a server."""

import json
import random
import re
import shutil
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import protovalidate
from corpora import needs_corpora, protos, unpack
from protovalidate_oracle import compile_with_rules, violations
from served import serving

HERE = Path(__file__).parent
WELL_KNOWN = ["any", "duration", "field_mask", "struct", "timestamp", "wrappers"]
ABBREVIATIONS = {
    "F": "(buf.validate.field)",
    "M": "option (buf.validate.message)",
    "G": "google.protobuf",
}


def write_cases(project: Path, bodies: list[str]):
    """Writes a message `p.CaseN` for each body, and returns their pool."""
    imports = ["buf/validate/validate", "types", *(f"google/protobuf/{it}" for it in WELL_KNOWN)]
    text = 'syntax = "proto3"; package p;\n' + "".join(f'import "{it}.proto";\n' for it in imports)
    for number, body in enumerate(bodies):
        written = re.sub(r"\b([FMG])(?=\.)", lambda it: ABBREVIATIONS[it[1]], body)
        text += f"message Case{number} {{ {written} }}\n"
    (project / "cases.proto").write_text(text)
    shutil.copy(HERE / "example_types/types.proto", project)
    return compile_with_rules(project, protos(project, ".")).pool


def judged(project: Path, bodies: list[str]):
    """Yields the result for each message, once protovalidate has found the violations it names."""
    pool, validator = write_cases(project, bodies), protovalidate.Validator()
    with serving(project) as call:
        for number, body in enumerate(bodies):
            name = f"p.Case{number}"
            result = call("example_request", name=name)
            named = sorted((it.get("field", ""), it["rule"]) for it in result.get("violations", []))
            found = violations(validator, pool.FindMessageTypeByName(name), result["json"])
            assert named == found, (body, result)
            yield result


def test_every_rule_is_met_or_named(tmp_path):
    lines = (HERE / "example_cases.txt").read_text().splitlines()
    cases = [it.partition(" => ") for it in lines if it and not it.startswith("#")]
    results = judged(tmp_path, [body for body, _, _ in cases])
    wrong = []
    for (body, _, unmet), result in zip(cases, results, strict=True):
        named = {it["rule"] for it in result.get("violations", [])}
        # A field that is left out would pass without meeting its rules, and gets a warning.
        if named != set(unmet.split()) or "warnings" in result:
            wrong.append((body, result))
    assert wrong == []


TEXTS = [
    *["", "a", "a b", "é", "a@b.jp", "a@b@c", "example.com.", "-a.com", "a.1", ".a.b", "a..b"],
    *["192.0.2.1", "192.0.2.01", "::1", "fe80::1%eth0", "[::1]:80", "a:65536", "a:0"],
    *["10.0.0.0/8", "10.0.0.1/8", "::/0", "::1/129", "https://a/b?c#d", "http://a b", "/a%2"],
    *["../a", ":path", "a\\tb", "a\\nb", "0" * 32, "8" + "0" * 25, "0" * 26],
    "0000000a-0000-0000-0000-00000000000F",
]
FORMATS = ["email", "hostname", "address", "host_and_port", "uri", "uri_ref"]
FORMATS += ["uuid", "tuuid", "ulid", "protobuf_fqn", "protobuf_dot_fqn"]
FORMATS += [
    ip + form for ip in ["ip", "ipv4", "ipv6"] for form in ["", "_prefix", "_with_prefixlen"]
]


def test_formats_are_judged_as_protovalidate_judges_them(tmp_path):
    rules = [f"{it}: true" for it in FORMATS]
    rules += [f"well_known_regex: {it}, strict: {on}" for it in [1, 2] for on in ["true", "false"]]
    # Two rules ask for the text, so that it breaks fewer than a value of the format would.
    bodies = [
        " ".join(
            f'string f{at} = {at} [F.string = {{const: "{text}", in: "{text}", {rule}}}];'
            for at, rule in enumerate(rules[start : start + 8], 1)
        )
        for text in TEXTS
        for start in range(0, len(rules), 8)
    ]
    broken = sum(len(it.get("violations", [])) for it in judged(tmp_path, bodies))
    assert len(TEXTS) * len(rules) / 2 < broken < len(TEXTS) * len(rules)


def random_rules(generator: random.Random) -> tuple[str, str]:
    """A type, and rules for it that may well contradict one another."""
    pick, small = generator.choice, lambda: generator.randrange(6)
    kind = pick(["int32", "uint64", "float", "duration", "string", "string", "bytes", "enum"])
    if kind in ["string", "bytes"]:
        parts = ["const", "in", "not_in", "prefix", "suffix", "contains"]
        sizes = ["len", "min_len", "max_len"]
        if kind == "string":
            parts, sizes = [*parts, "not_contains"], [*sizes, "len_bytes", "min_bytes", "max_bytes"]
        rules = {it: pick(['"a"', '"ab"', '"é"', '"1"']) for it in parts}
        rules |= {it: small() for it in sizes}
        rules["pattern"] = pick(['"^[a-b]+$"', '"^.{2}1"', '"[0-9]$"'])
    else:
        bounds = [] if kind == "enum" else [pick(["gt", "gte"]), pick(["lt", "lte"])] * 2
        form = "{{seconds: {}}}" if kind == "duration" else "{}"
        rules = {it: form.format(small()) for it in ["const", "in", "not_in", *bounds]}
    chosen = generator.sample(sorted(rules), generator.randint(1, 3))
    stated = ", ".join(f"{it}: {rules[it]}" for it in chosen)
    return {"duration": "G.Duration", "enum": "Kind"}.get(kind, kind), f"{kind}: {{{stated}}}"


def random_field(generator: random.Random) -> str:
    held, rules = random_rules(generator)
    flags = ["", "", "required: true,", "ignore: IGNORE_IF_ZERO_VALUE,"]
    flagged, size = f"{{{generator.choice(flags)} {rules}}}", generator.randrange(3)
    return generator.choice(
        [
            f"{held} a = 1 [(buf.validate.field) = {flagged}];",
            f"optional {held} a = 1 [(buf.validate.field) = {flagged}];",
            f"repeated {held} a = 1 [F.repeated = {{min_items: {size}, items: {flagged}}}];",
            f"map<int32, {held}> a = 1 [F.map = {{min_pairs: {size}, values: {{{rules}}}}}];",
        ]
    )


def test_the_violations_under_random_rules_are_those_that_protovalidate_finds(tmp_path):
    generator = random.Random(1)
    results = list(judged(tmp_path, [random_field(generator) for _ in range(400)]))
    assert 20 < sum("violations" in it for it in results) < 150


@needs_corpora
def test_every_request_of_opentdf_is_accepted():
    root = unpack("opentdf")
    paths = [it for it in protos(root, "service") if "audit" not in it.parts]
    schema, validator = compile_with_rules(root / "service", paths), protovalidate.Validator()
    files = [schema.pool.FindFileByName(it.name) for it in schema.files]
    methods = [it for file in files for s in file.services_by_name.values() for it in s.methods]
    assert len(methods) > 130
    with serving(root) as call:
        for method in methods:
            result = call("example_request", name=f".{method.full_name}")
            assert violations(validator, method.input_type, result["json"]) == [], result
            assert "violations" not in result
            assert "no value was found" not in str(result)


class Recorder(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        self.server.requests.append((self.path, self.headers["Content-Type"], body))
        self.send_response(204)
        self.end_headers()


def test_the_curl_commands_send_the_example_from_its_file(tmp_path):
    (tmp_path / "a.proto").write_text(
        r"""syntax = "proto3"; package p;
        message M { string a = 1 [json_name = "it's \\ %s \" 日本"]; }
        service S { rpc One(M) returns (M); rpc Many(M) returns (stream M); }"""
    )
    (tmp_path / "go.mod").write_text("require connectrpc.com/connect v1.18.1")
    with serving(tmp_path) as call, HTTPServer(("127.0.0.1", 0), Recorder) as server:
        server.requests = []
        for name in ["One", "Many"]:
            result = call("example_request", name=name)
            # The padding makes the length take more than one byte.
            body = json.dumps(result["json"], ensure_ascii=False).encode().ljust(70_000)
            (tmp_path / "request.json").write_bytes(body)
            threading.Thread(target=server.handle_request, daemon=True).start()
            command = result["curl"].replace("localhost:8080", f"127.0.0.1:{server.server_port}")
            environment = {"PATH": "/usr/bin:/bin"}
            subprocess.run(["sh", "-c", command], cwd=tmp_path, env=environment, timeout=60)
    assert server.requests == [
        ("/p.S/One", "application/json", body),
        ("/p.S/Many", "application/connect+json", len(body).to_bytes(5, "big") + body),
    ]
