import sys

import pytest
from terminal_session import Terminal

from support.lab import Lab
from support.paths import ROOT

# For the scripted model.
sys.path.append(str(ROOT / "tests/ask"))


@pytest.fixture
def lab(tmp_path):
    with Lab(tmp_path) as lab:
        yield lab


@pytest.fixture
def terminal(lab, tmp_path):
    return Terminal(lab.host("laptop"), tmp_path / "home")
