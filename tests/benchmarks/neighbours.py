"""Times the ball tree beside a plain inverted index, on a workspace's own vectors.

python -m tests.benchmarks.neighbours WORKSPACE
"""

import argparse
import statistics
import time
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from textclf.models.threads import side_by_side
from textclf.settings import Settings
from textclf.workspace import Workspace

BATCH = 1000
_SINGLES = 51


@dataclass(frozen=True)
class Measured:
    """Times are in seconds. Both sides have all cores for a batch."""

    share_compared: float  # of the stored vectors, in full, by the mean query
    share_sharing: float  # of them that share a term with it, all of which the plain index scores
    tree_one: float  # without Numba if this process has not yet needed it, as in `explain`
    tree_batch: float
    index_one: float
    index_batch: float


class InvertedIndex:
    """Adds up the whole list of each of a query's terms, and then selects the best points."""

    def __init__(self, vectors):
        weights = vectors.values / vectors.spread(vectors.norms().astype(np.float32))
        self.points = sparse.csr_array((weights, vectors.columns, vectors.starts.astype(np.int32)))
        self.postings = self.points.T.tocsr()

    def scores(self, row):
        entries = slice(*self.points.indptr[row : row + 2])
        scores = self.points.data[entries] @ self.postings[self.points.indices[entries]]
        scores[row] = 0
        return scores

    def nearest(self, row, k):
        scores = self.scores(row)
        best = np.argpartition(scores, -k)[-k:]
        return np.sort(scores[best])[::-1]

    def search(self, rows, k):
        with side_by_side(lambda row: self.nearest(row, k), rows) as found:
            return np.array(list(found))


def _median_seconds(work, inputs):
    times = []
    for one in inputs:
        started = time.perf_counter()
        work(one)
        times.append(time.perf_counter() - started)
    return statistics.median(times)


def measure(workspace_folder):
    """Each query is a stored message, which is itself left out."""
    with Workspace(workspace_folder) as workspace:
        learning = workspace._learning
        state = learning.state(Settings(model="knn"))
        model, k = learning.model(state, settled=True), state.settings.k
        examples = learning.examples(state, state.labelled)
    vectors = model.vectors(examples.counts, state.setup)
    index = InvertedIndex(vectors)
    asked = np.random.default_rng(0).choice(len(examples), BATCH, replace=len(examples) < BATCH)
    singles = asked[:_SINGLES]

    def search(rows):
        return model.tree.search(vectors.take(rows), k, examples.ids[rows])

    tree_one = _median_seconds(search, singles[:, None])
    found = search(asked)  # this also loads the compiled loops
    np.testing.assert_allclose(found.similarities, index.search(asked, k), atol=1e-4)
    return Measured(
        found.compared / BATCH / len(examples),
        statistics.mean(float(np.mean(index.scores(row) > 0)) for row in singles),
        tree_one,
        _median_seconds(search, [asked] * 3),
        _median_seconds(lambda row: index.nearest(row, k), singles),
        _median_seconds(lambda rows: index.search(rows, k), [asked] * 3),
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workspace")
    for name, value in vars(measure(parser.parse_args().workspace)).items():
        print(f"{name}: {value:.3g}")
