"""`refs --code` on applications that others wrote."""

import pytest
from corpora import needs_corpora
from usage_samples import SAMPLES, counts, differences, searched


def case(path):
    return pytest.param(path.stem, marks=[needs_corpora] * ("protos corpus:" in path.read_text()))


@pytest.mark.parametrize("sample", [case(it) for it in sorted(SAMPLES.glob("*.txt"))])
def test_precision_and_recall_are_at_least_nine_in_ten(sample):
    symbols = searched(sample)
    total = counts(symbols)
    assert total["labelled"] > 0
    assert total["right"] >= 0.9 * total["found"], differences(symbols)
    assert total["right"] >= 0.9 * total["labelled"], differences(symbols)
