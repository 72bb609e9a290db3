"""Where the built executables and the installed peers are."""

import os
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
