import numpy as np
from numpy.testing import assert_array_equal

from tests.made_up import rows_of
from textclf import sparse
from textclf.sparse import Growing, Rows


def assert_same(rows, matrix):
    for name, expected in vars(rows_of(matrix)).items():
        assert_array_equal(getattr(rows, name), expected)


def ever_longer_rows():
    return np.tril(np.random.default_rng(0).integers(0, 3, (60, 60)), -5)


def test_taking_rows_block_by_block(monkeypatch):
    monkeypatch.setattr(sparse, "BLOCK", 7)
    matrix, chosen = ever_longer_rows(), np.random.default_rng(0).choice(60, 90)
    assert_same(rows_of(matrix).take(chosen), matrix[chosen])


def test_growing_beyond_what_the_first_blocks_suggested():
    matrix, growing = ever_longer_rows(), Growing(60)
    for block in np.split(matrix, 20):
        growing.add(rows_of(block))
    assert_same(growing.rows(), matrix)


def test_filling_rows_from_pieces():
    matrix = ever_longer_rows()
    halves = np.triu(matrix.T, 30), np.tril(matrix.T, 29)
    pieces = [(np.arange(60), rows_of(half)) for half in reversed(halves)]
    assert_same(Rows.filled(np.count_nonzero(matrix, 0), int, pieces), matrix.T)
