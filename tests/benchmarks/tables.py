"""The textbook methods beside scikit-learn: python -m tests.benchmarks.tables [--accuracy]"""

import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from scipy.io import arff
from sklearn.dummy import DummyClassifier
from sklearn.model_selection import LeaveOneOut, ShuffleSplit, StratifiedKFold, cross_val_score
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler

from tests.benchmarks.stopwatch import Row, Time, show, textclf, timed
from tests.shared_data import corpus
from textclf.tabular.dataset import Column
from textclf.tabular.learners import fit
from textclf.workspace.reports import Plan
from textclf.workspace.tables import Lab, TableOptions, TableSettings

TRAINING, SAMPLED_FOLDS = 15_000, 50
PROTOCOLS = ("holdout", "cv", "loo", "replay")
# On the large table, the others fit again for each row or each 1% of them.
LARGE = {
    **dict.fromkeys(("zero-r", "bayes", "knn"), PROTOCOLS),
    "one-r": ("holdout", "cv", "replay"),
    **dict.fromkeys(("ib2", "ib3", "ib4", "lwr"), ("holdout", "cv")),
}
PEERS = {
    "zero-r": DummyClassifier(),
    "bayes": GaussianNB(),
    "knn": make_pipeline(MinMaxScaler(), KNeighborsClassifier(1)),
}


def letters(**options):
    return Lab.open(corpus("tables") / "letter-recognition.data", TableOptions("1", **options))


def parts(data, training=TRAINING):
    return data.take(np.arange(training)), data.take(np.arange(TRAINING, len(data)))


def right(train, test, method):
    return int((fit(train, TableSettings(method)).predict(test.cells).classes == test.given).sum())


def with_label_noise(data, share=0.1):
    random, classes = np.random.default_rng(0), len(data.names)
    shifts = (random.random(len(data)) < share) * random.integers(1, classes, len(data))
    return replace(data, given=(data.given + shifts) % classes)


def with_irrelevant_attributes(data, count=8):
    noise = np.random.default_rng(0).random((len(data), count))
    attributes = (*data.attributes, *(Column(f"noise {at}") for at in range(count)))
    return replace(data, attributes=attributes, cells=np.hstack([data.cells, noise]))


def print_accuracy():
    numeric, nominal = letters(), letters(nominal=True)
    train, test = parts(numeric.data)
    runs = [
        ("nominal", parts(nominal.data), ["bayes"]),
        ("numeric", (train, test), ["bayes", "knn", "ib2", "ib3", "ib4"]),
        ("10% label noise", (with_label_noise(train), test), ["ib2", "ib3"]),
        ("8 irrelevant", parts(with_irrelevant_attributes(numeric.data)), ["ib3", "ib4"]),
    ]
    for name, pair, methods in runs:
        for method in methods:
            print(f"{name:16} {method:6} {right(*pair, method):,} of {len(test):,} right")
    for index, computed, share in numeric.index_costs(TableSettings("knn")).rows:
        print(f"{index:10} {computed} distances per query, {share} of a scan")


def _by_peer(data, method, protocol):
    """Leave-one-out is scaled up from its first folds."""
    if method not in PEERS or protocol == "replay":
        return ()
    splitter = {"holdout": ShuffleSplit(1, test_size=0.3), "cv": StratifiedKFold(10)}
    splits = splitter.get(protocol, LeaveOneOut()).split(data.cells, data.given)
    folds = [fold for fold, _ in zip(splits, range(SAMPLED_FOLDS), strict=False)]
    spent = timed(lambda: cross_val_score(PEERS[method], data.cells, data.given, cv=folds))
    scale = len(data) / len(folds) if protocol == "loo" else 1
    return "scikit-learn", Time(*(scale * part for part in spent))


def _evaluations(path, target, numeric_target, is_large) -> Iterator[Row]:
    for method, protocols in LARGE.items():
        lab = Lab.open(path, numeric_target if method == "lwr" else target)
        for protocol in protocols if is_large else PROTOCOLS:
            ours = timed(lab.compare, [TableSettings(method)], Plan(protocol))
            beside = _by_peer(lab.data, method, protocol)
            yield Row(f"{method}, {protocol}", len(lab.data), ours, *beside)
    for method in ("bayes", "knn"):
        whole = textclf("table", path, "--target", target.target, "--method", method)
        yield Row(f"`table --method {method}`", len(lab.data), whole)


def _reading(size: int, scratch: Path) -> Iterator[Row]:
    numbers = np.random.default_rng(0).normal(size=(size, 9))
    rows = "".join(
        f"{','.join(map('{:.5f}'.format, row))},{'ab'[int(row[0] > 0)]}\n" for row in numbers
    )
    names = [f"x{at}" for at in range(9)]
    declared = "".join(f"@attribute {name} real\n" for name in names) + "@attribute y {a,b}\n"
    (path := scratch / "table.csv").write_text(f"{','.join(names)},y\n{rows}")
    peer = timed(lambda: np.genfromtxt(path, None, delimiter=",", names=True, encoding="ascii"))
    yield Row("Open 10 columns of CSV", size, timed(Lab.open, path), "numpy.genfromtxt", peer)
    (path := scratch / "table.arff").write_text(f"@relation r\n{declared}@data\n{rows}")
    peer = timed(arff.loadarff, path)
    yield Row("Open 10 columns of ARFF", size, timed(Lab.open, path), "scipy.io.arff", peer)


def measure() -> list[Row]:
    with TemporaryDirectory() as scratch:
        rows = [row for size in (10_000, 100_000) for row in _reading(size, Path(scratch))]
    small, large = (corpus("tables") / name for name in ("iris.arff", "letter-recognition.data"))
    rows += _evaluations(small, TableOptions("5"), TableOptions("1"), is_large=False)
    rows += _evaluations(large, TableOptions("1"), TableOptions("2", numeric_target=True), True)
    return rows


if __name__ == "__main__":
    print_accuracy() if "--accuracy" in sys.argv else show(measure())
