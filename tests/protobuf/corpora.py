"""The third-party projects."""

import os
import re
from pathlib import Path

import pytest

from support.paths import ROOT, unpacked

needs_corpora = pytest.mark.skipif(
    "WIRELORE_CORPORA" not in os.environ, reason="WIRELORE_CORPORA is not set"
)


def unpack(name: str) -> Path:
    return unpacked(f"protos/{name}.tar.xz", name)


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
