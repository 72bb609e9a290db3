"""The third-party projects."""

import os
import re
import subprocess
from pathlib import Path

import pytest

from support.paths import ROOT

needs_corpora = pytest.mark.skipif(
    "WIRELORE_CORPORA" not in os.environ, reason="WIRELORE_CORPORA is not set"
)


def unpack(name: str) -> Path:
    archive = Path(os.environ["WIRELORE_CORPORA"]) / "protos" / f"{name}.tar.xz"
    directory = ROOT / "target/corpora/tests"
    subprocess.run(["rm", "-rf", directory / name], check=True)
    directory.mkdir(parents=True, exist_ok=True)
    subprocess.run(["tar", "-xf", archive, "-C", directory], check=True)
    return directory / name


def protos(project: Path, *directories: str) -> list[Path]:
    return [path for it in directories for path in (project / it).rglob("*.proto")]


def vendor(directory: Path, prefix: str = "") -> Path:
    """Writes our built-in dependencies, or those below `prefix`, for a peer that has none."""
    table = (ROOT / "crates/proto/index/data/dependencies.table").read_text()
    for name, text in re.findall(r"^# (\S+)\n(.*?)(?=^# |\Z)", table, flags=re.M | re.S):
        if name.startswith(prefix):
            (directory / name).parent.mkdir(parents=True, exist_ok=True)
            (directory / name).write_text(text)
    return directory
