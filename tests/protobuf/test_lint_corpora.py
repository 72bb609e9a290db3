"""Lint against buf, on buf's own inputs and on third-party projects."""

import json
import shutil
from pathlib import Path

import pytest
from corpora import needs_corpora, unpack
from lint_oracle import assert_as_buf, by_buf, by_us, differences, lint, rules_of_buf

pytestmark = needs_corpora

# These have a test of their own, or need what buf would have to fetch.
APART = ("custom_", "policy_", "protovalidate", "LICENSE")


def under_every_rule(project: Path) -> Path:
    rules = [it["id"] for it in rules_of_buf("v2")]
    config = {"version": "v2", "lint": {"use": rules}}
    (project / "buf.lock").unlink(missing_ok=True)
    (project / "buf.yaml").write_text(json.dumps(config))
    return project


@pytest.fixture(scope="module")
def inputs() -> Path:
    return unpack("buf-lint")


def test_each_of_bufs_inputs_has_bufs_findings(inputs):
    folders = [it for it in sorted(inputs.iterdir()) if not it.name.startswith(APART)]
    found = set()
    for folder in folders:
        project = folder / "ignores" if folder.name == "v2" else folder
        found |= {it.rule for it in assert_as_buf(project)}
    rules = {it["id"] for version in ("v1beta1", "v2") for it in rules_of_buf(version)}
    assert rules - found == {"IMPORT_NO_WEAK", "PROTOVALIDATE"}


def test_plugins_and_policies_are_named_as_not_run(inputs):
    (plugins,) = lint(inputs / "custom_plugins")[1]["warnings"]
    assert "not run" in plugins and "SERVICE_BANNED_SUFFIXES" in plugins
    assert "buf-plugin-suffix" in plugins and "PACKAGE_DEFINED" not in plugins
    code, result = lint(inputs / "policy_empty")
    assert (code, result["diagnostics"]) == (0, [])
    assert "empty.policy.yaml" in result["warnings"][0]


@pytest.mark.parametrize("name", ["otel", "temporal"])
def test_a_project_under_every_rule_has_bufs_findings(name):
    assert len(assert_as_buf(under_every_rule(unpack(name)))) > 10


def test_opentdf_has_bufs_findings_though_its_dependencies_are_absent(inputs):
    project = unpack("opentdf")
    config = {"version": "v2", "lint": {"use": [it["id"] for it in rules_of_buf("v2")]}}
    own = {"path": "service", "excludes": ["service/logger/audit"]}
    (project / "buf.lock").unlink()
    (project / "buf.yaml").write_text(json.dumps(config | {"modules": [own]}))
    ours = by_us(project)

    (validate,) = (inputs / "protovalidate").glob("vendor/**/buf/validate/validate.proto")
    (project / "vendor/buf/validate").mkdir(parents=True)
    shutil.copy(validate, project / "vendor/buf/validate")
    vendor = {"path": "vendor", "lint": {"ignore": ["vendor"]}}
    (project / "buf.yaml").write_text(json.dumps(config | {"modules": [own, vendor]}))
    assert ours and differences(project, ours, by_buf(project)) == []


@pytest.mark.long
def test_googleapis_under_every_rule_has_bufs_findings():
    project = unpack("googleapis")
    shutil.rmtree(project / "preview")
    assert len(assert_as_buf(under_every_rule(project))) > 100_000
