import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.metrics.pairwise import cosine_similarity

from tests.made_up import random_counts, rows_of
from textclf.models import ball_tree, balls, compiling
from textclf.models.ball_tree import BallTree


@pytest.fixture(params=["plain", "compiled"], autouse=True)
def _both_ways(request, monkeypatch):
    def chosen(kernel, work):
        return kernel if request.param == "plain" else compiling.quickest(kernel, np.inf)

    for module in (ball_tree, balls):
        monkeypatch.setattr(module, "quickest", chosen)


def text_like(rng, count):
    return random_counts(rng, count)[0].astype(float)


def few_dimensions(rng, count):
    """Here the radii prune, which they hardly do on text."""
    return rng.integers(1, 200, (count, 3)).astype(float)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("make", [text_like, few_dimensions])
def test_finds_what_a_full_scan_finds_after_any_inserts_and_removals(seed, make):
    rng = np.random.default_rng(seed)
    points, queries = make(rng, 400), make(rng, 6)
    points[5], points[6] = points[4], 0
    tree, stored = BallTree(), np.zeros(400, bool)
    for size in [200, *rng.choice([1, 1, 2, 30], 40)]:
        inserting = size == 200 or rng.random() < 0.6
        ids = rng.permutation(np.flatnonzero(stored != inserting))[:size]
        tree.insert(rows_of(points[ids]), ids, ids) if inserting else tree.remove(ids)
        stored[ids] = inserting
        k = int(rng.integers(1, 10))
        found = tree.search(rows_of(queries), k)
        full_scan = cosine_similarity(queries, points) * stored
        assert_allclose(found.similarities, -np.sort(-full_scan)[:, :k], atol=1e-11)
        assert_allclose(np.take_along_axis(full_scan, found.ids, 1), found.similarities, atol=1e-11)


def test_prunes_and_serves_many_queries_in_order():
    points = few_dimensions(np.random.default_rng(0), 2000)
    tree = BallTree()
    tree.insert(rows_of(points), np.arange(2000), np.arange(2000))
    found = tree.search(rows_of(points[:200]), 2, skipped=np.arange(200))
    expected = -np.sort(-cosine_similarity(points[:200], points))[:, 1:3]
    assert_allclose(found.similarities, expected, atol=1e-11)
    assert found.compared < 0.1 * 200 * 2000


def test_copies_score_one_and_ties_go_to_the_smaller_hash():
    point = np.random.default_rng(0).random((1, 50))
    tree = BallTree()
    tree.insert(rows_of(np.repeat(point, 300, 0)), np.arange(300), -np.arange(300))
    found = tree.search(rows_of(point), 3)
    assert found.ids.tolist() == [[299, 298, 297]]
    assert found.similarities.tolist() == [[1, 1, 1]]


def test_a_query_that_shares_nothing_finds_nothing():
    tree = BallTree()
    assert tree.search(rows_of([[1.0]]), 1).ids.tolist() == [[-1]]
    tree.insert(rows_of([[1.0, 0]]), np.array([0]), np.array([0]))
    assert tree.search(rows_of([[0, 1.0], [0, 0]]), 1).ids.tolist() == [[-1], [-1]]


@pytest.mark.parametrize("k", [1, 7])
def test_passes_over_whole_families_at_every_tier_of_terms(k):
    rng = np.random.default_rng(k)
    points, ids = random_counts(rng, 2000, width=1500)[0].astype(float), np.arange(2000)
    families = np.where(ids % 3, ids, 0)  # one holds a third of the points
    tree = BallTree()
    tree.insert(rows_of(points), ids, ids)
    found = tree.search(rows_of(points[:150]), k, families[:150], families)
    full_scan = cosine_similarity(points[:150], points) * (families[:150, None] != families)
    assert_allclose(found.similarities, -np.sort(-full_scan)[:, :k], atol=1e-11)
