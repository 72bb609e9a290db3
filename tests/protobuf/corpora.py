"""The third-party projects."""

import os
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
