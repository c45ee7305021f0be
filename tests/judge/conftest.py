"""The exercise that most tests of diagnoses use."""

import pytest

from tests.judge.diagnosing import batches, make


@pytest.fixture(scope="module")
def check():
    batches.draw("seed")
    check = make()
    check.matches("values", batches, points=1)
    return check
