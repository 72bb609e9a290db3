"""The official conformance suite, against each server's Streamable HTTP endpoint."""

import json
import re
from fnmatch import fnmatch

import pytest

from support.paths import peer
from support.processes import http_server

SUITE = "node/node_modules/.bin/conformance"

APPLICABLE = [
    "caching",
    "dns-rebinding-protection",
    "http-header-validation",
    "input-required-result-unsupported-methods",
    "logging-set-level",
    "ping",
    "prompts-list",
    "resources-list",
    "sep-2164-resource-not-found",
    "server-initialize",
    "server-stateless",
    "tools-list",
]

FIXTURE_TOOLS = "it calls tools that only the suite's own example server has"
FIXTURE_PROMPTS = "it asks for prompts that only the suite's own example server has"
FIXTURE_RESOURCES = "it reads resources that only the suite's own example server has"
NO_SESSIONS = "/mcp is stateless, and this is about sessions"

INAPPLICABLE_SCENARIOS = {
    "tools-call-*": FIXTURE_TOOLS,
    "elicitation-*": FIXTURE_TOOLS,
    "input-required-result-*": FIXTURE_TOOLS,
    "json-schema-2020-12": FIXTURE_TOOLS,
    "http-custom-header-server-validation": "no tool takes an argument from a header",
    "prompts-get-*": FIXTURE_PROMPTS,
    "completion-complete": FIXTURE_PROMPTS,
    "resources-read-*": FIXTURE_RESOURCES,
    "resources-templates-read": FIXTURE_RESOURCES,
    "resources-*subscribe": "no resource can be subscribed to",
    "server-session-lifecycle": NO_SESSIONS,
    "server-sse-*": NO_SESSIONS,
    "sep-2640-skills-*": "the skills extension is not offered",
    "tasks-*": "the tasks extension is not offered",
}

# The parts of applicable scenarios that cannot pass. One that starts to pass must leave this table.
INAPPLICABLE_CHECKS = {
    "server-stateless": {
        "sep-2575-server-rejects-undeclared-capability": FIXTURE_TOOLS,
        "sep-2575-missing-capability-http-400": FIXTURE_TOOLS,
        "sep-2575-http-server-no-independent-requests-on-stream": FIXTURE_TOOLS,
        "sep-2575-server-no-log-without-loglevel": FIXTURE_TOOLS,
    },
}


@pytest.mark.parametrize("scenario", APPLICABLE)
def test_an_applicable_scenario_passes(desktop, server, scenario, tmp_path):
    with http_server(desktop.host.command(*server.http)) as url:
        options = ["--url", f"{url}/mcp", "--scenario", scenario, "-o", tmp_path / "results"]
        done = desktop.run(peer(SUITE), "server", *options)
    reports = list(tmp_path.glob("results/*/checks.json"))
    assert len(reports) == 1, done.stdout + done.stderr
    checks = json.loads(reports[0].read_text())
    faults = {check["id"] for check in checks if check["status"] in ["FAILURE", "WARNING"]}
    assert faults == set(INAPPLICABLE_CHECKS.get(scenario, {})), done.stdout
    assert any(check["status"] == "SUCCESS" for check in checks)


def test_every_scenario_is_either_run_or_has_a_reason_not_to_be(desktop):
    listing = desktop.run(peer(SUITE), "list", "--server").stdout
    scenarios = set(re.findall(r"^  - (\S+)", listing, re.MULTILINE))
    excused = {s for s in scenarios for pattern in INAPPLICABLE_SCENARIOS if fnmatch(s, pattern)}
    assert scenarios == excused | set(APPLICABLE)
