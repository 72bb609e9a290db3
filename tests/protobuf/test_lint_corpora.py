"""Lint against buf, on buf's own inputs and on third-party projects."""

import json
import shutil
from pathlib import Path

import pytest
from corpora import needs_corpora, unpack, vendor
from lint_edits import edit
from lint_oracle import (
    assert_as_buf,
    by_buf,
    by_us,
    compile_errors,
    differences,
    lint,
    rules_of_buf,
)
from verdicts import protoc_verdict

pytestmark = needs_corpora

# These have a test of their own, or need what buf would have to fetch.
APART = ("custom_", "policy_", "LICENSE")
OPENTDF = {"path": "service", "excludes": ["service/logger/audit"]}


def under_every_rule(project: Path, *modules: dict) -> Path:
    rules = [it["id"] for it in rules_of_buf("v2")]
    config = {"version": "v2", "lint": {"use": rules}, "modules": modules}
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
    assert rules - found == {"IMPORT_NO_WEAK"}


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


def test_protobufs_own_files_have_bufs_findings():
    project = under_every_rule(unpack("protobuf") / "src")
    # buf refuses message sets, later editions and names that are declared twice.
    for path in project.rglob("*.proto"):
        if "message_set_wire_format = true" in path.read_text(errors="replace"):
            path.unlink()
    for _ in range(10):
        for error in compile_errors(project):
            (project / error["path"]).unlink(missing_ok=True)
    assert assert_as_buf(project).total() > 5000


def assert_as_buf_with_dependencies(project: Path, own: dict, seed: int | None = None) -> set[str]:
    """buf has the dependencies in a second module, and we do not. Returns the rules found."""
    vendor(project / "vendor")
    under_every_rule(project, own, {"path": "vendor", "lint": {"ignore": ["vendor"]}})
    if seed is not None:
        edit(project, own["path"], seed)
    bufs = by_buf(project)
    shutil.rmtree(project / "vendor")
    assert differences(project, by_us(under_every_rule(project, own)), bufs)[:20] == []
    return {it.rule for it in bufs}


def test_opentdf_has_bufs_findings_though_its_dependencies_are_absent():
    assert assert_as_buf_with_dependencies(unpack("opentdf"), OPENTDF)


def test_etcds_api_has_bufs_findings_though_its_dependencies_are_absent(tmp_path):
    shutil.copytree(unpack("etcd") / "api", tmp_path / "own/etcd/api")
    # Its import of `rpc.proto` needs a second root, in which buf would find that file again.
    (tmp_path / "own/etcd/api/etcdserverpb/raft_internal.proto").unlink()
    assert assert_as_buf_with_dependencies(tmp_path, {"path": "own"})


def assert_edits_as_buf(seed: int) -> None:
    assert "PROTOVALIDATE" in assert_as_buf_with_dependencies(unpack("opentdf"), OPENTDF, seed)
    project = unpack("buf-lint") / "protovalidate"
    # buf panics on an example of an extension.
    (project / "proto/extension.proto").unlink()
    edit(project, "proto", seed)
    assert assert_as_buf(project)


@pytest.mark.parametrize("seed", range(2))
def test_random_edits_have_bufs_findings(seed):
    assert_edits_as_buf(seed)


@pytest.mark.long
@pytest.mark.parametrize("seed", range(2, 30))
def test_many_more_random_edits_have_bufs_findings(seed):
    assert_edits_as_buf(seed)


def test_after_a_fix_of_a_real_project_buf_finds_no_unused_import_and_protoc_compiles_it():
    project = under_every_rule(unpack("otel"))
    paths = sorted(project.rglob("*.proto"))
    for path in paths:
        unused = 'import "google/protobuf/empty.proto";\npackage '
        path.write_text(path.read_text().replace("\npackage ", "\n" + unused))
    assert [it.rule for it in by_buf(project)].count("IMPORT_USED") == len(paths)
    assert lint(project, "--fix")[1]["fixed"] == len(paths)
    assert "IMPORT_USED" not in {it.rule for it in assert_as_buf(project)}
    assert all(protoc_verdict(project, str(it.relative_to(project))).accepted for it in paths)


@pytest.mark.long
def test_googleapis_under_every_rule_has_bufs_findings():
    project = unpack("googleapis")
    shutil.rmtree(project / "preview")
    assert len(assert_as_buf(under_every_rule(project))) > 80_000
