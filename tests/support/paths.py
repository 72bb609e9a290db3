"""Where the built executables, the installed peers and the corpus are."""

import os
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def built(name: str) -> Path:
    path = Path(os.environ.get("WIRELORE_BIN", ROOT / "target/debug")).resolve() / name
    assert path.exists(), f"{path} is missing; scripts/test builds it"
    return path


def peer(name: str) -> Path:
    path = ROOT / "target/peers" / name
    assert path.exists(), f"{path} is missing; scripts/install-peers installs it"
    return path


def unpacked(archive: str, member: str) -> Path:
    """A fresh copy of a file or folder of the corpus, which no other test process shares."""
    worker = os.environ.get("PYTEST_XDIST_WORKER", "main")
    directory = (ROOT / "target/corpora/tests").resolve() / worker / Path(member).stem
    subprocess.run(["rm", "-rf", directory], check=True)
    directory.mkdir(parents=True)
    source = Path(os.environ["WIRELORE_CORPORA"]) / archive
    subprocess.run(["tar", "-xf", source, "-C", directory, member], check=True)
    return directory / member
