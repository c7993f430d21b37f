from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.naive_bayes import CategoricalNB, GaussianNB
from sklearn.neighbors import KNeighborsRegressor, NearestNeighbors
from sklearn.preprocessing import MinMaxScaler, StandardScaler

from textclf.errors import Cancelled, TextclfError
from textclf.tabular import learners
from textclf.tabular.learners import fit
from textclf.workspace.reports import Plan
from textclf.workspace.tables import LESSONS, TABLE_CHOICES, Lab, TableSettings

METRICS, TREES = TABLE_CHOICES["metric"], ("kd-tree", "ball-tree")


def halves(data):
    return data.take(np.arange(0, len(data), 2)), data.take(np.arange(1, len(data), 2))


@pytest.mark.parametrize("name", ["iris", "diabetes", "glass", "segment-challenge"])
def test_numeric_bayes_agrees_with_scikit_learn(public, name):
    train, test = halves(public(name).data)
    varies = np.ptp(train.cells, axis=0) > 0
    scale = StandardScaler().fit(train.cells[:, varies]).transform
    peer = GaussianNB().fit(scale(train.cells[:, varies]), train.given)
    ours = fit(train, TableSettings()).predict(test.cells).posteriors[:, peer.classes_]
    assert_allclose(ours, peer.predict_proba(scale(test.cells[:, varies])), atol=1e-6)


@pytest.mark.parametrize("name", ["vote", "contact-lenses"])
def test_nominal_bayes_agrees_with_scikit_learn(public, name):
    data = public(name).data
    data = data.take(np.flatnonzero(~np.isnan(data.cells).any(1)))
    peer = CategoricalNB(alpha=0.5).fit(data.cells, data.given)
    ours = fit(data, TableSettings(smoothing=0.5)).predict(data.cells)
    assert_allclose(ours.posteriors, peer.predict_proba(data.cells))


@pytest.mark.parametrize("metric", METRICS)
def test_distances_agree_with_scikit_learn(public, metric):
    train, test = halves(public("diabetes").data)
    scale = MinMaxScaler().fit(train.cells).transform
    extra = {"V": np.cov(scale(train.cells).T)} if metric == "mahalanobis" else None
    peer = NearestNeighbors(metric=metric, metric_params=extra).fit(scale(train.cells))
    model = fit(train, TableSettings("knn", metric=metric))
    ours = model.space.distances(model.nearest(test.cells, 5).lengths)
    theirs = peer.kneighbors(scale(test.cells))[0] * (8 if metric == "hamming" else 1)
    assert_allclose(ours, theirs, atol=1e-8)


@pytest.mark.parametrize(("votes", "weights"), [("majority", "uniform"), ("closeness", "distance")])
def test_regression_agrees_with_scikit_learn(public, votes, weights):
    train, test = halves(public("diabetes", target="mass", kinds={"class": "ignored"}).data)
    scale = MinMaxScaler().fit(train.cells).transform
    peer = KNeighborsRegressor(weights=weights).fit(scale(train.cells), train.given)
    ours = fit(train, TableSettings("knn", k=5, votes=votes)).predict(test.cells)
    assert_allclose(ours, peer.predict(scale(test.cells)))


@pytest.mark.parametrize("xs", [range(5000), [*range(50), 10_000]])
@pytest.mark.parametrize("x", [0, 20.5, 5010])
def test_local_regression_finds_an_exact_line(written, xs, x):
    lab = written("x,y\n" + "".join(f"{one},{2 * one + 1}\n" for one in xs))
    assert lab.query(str(x), TableSettings("lwr")).answer == pytest.approx(2 * x + 1)


def test_local_regression_is_a_weighted_ridge(public):
    train, test = halves(public("cpu").data)
    model, scale = fit(train, TableSettings("lwr")), MinMaxScaler().fit(train.cells).transform
    found, ours = model.nearest(test.cells[:5], model.k), model.predict(test.cells[:5])
    for at, (rows, shares) in enumerate(zip(found.rows, model.shares(found), strict=True)):
        near = scale(train.cells[rows]), train.given[rows], shares
        noise = 1 - LinearRegression().fit(*near).score(*near)
        spread = np.cov(near[0].T, aweights=shares, ddof=0).diagonal().mean()
        peer = Ridge(0.1 * noise * spread).fit(*near)
        assert ours[at] == pytest.approx(peer.predict(scale(test.cells[[at]]))[0])


@pytest.mark.parametrize("metric", METRICS)
@pytest.mark.parametrize("name", ["labor", "iris", "contact-lenses"])
def test_every_index_returns_what_measuring_all_pairs_does(public, name, metric):
    train, test = halves(public(name).data)
    for index in ("scan", *TREES):
        model = fit(train, TableSettings("knn", metric=metric, index=index, leaf_size=3))
        lengths = model.space.lengths(model.space.points(test.cells)[:, None], model.index.points)
        assert_array_equal(model.nearest(test.cells, 4).rows, lengths.argsort(kind="stable")[:, :4])


def test_trees_compute_fewer_distances_and_split_as_taught(public):
    lab = public("iris.2D")
    costs = [float(row[1]) for row in lab.index_costs(TableSettings(leaf_size=5)).rows]
    assert costs[0] == 150
    assert max(costs[1:]) < 50
    root = fit(lab.data, TableSettings("knn", index="kd-tree", scaling="none")).index.root
    assert (root.axis, root.median) == (0, np.median(lab.data.cells[:, 0]))
    assert [(child.axis, len(child.rows)) for child in root.children] == [(1, 75), (1, 75)]


@pytest.mark.parametrize(
    "settings",
    [
        TableSettings("one-r"),
        TableSettings("bayes"),
        TableSettings("bayes", smoothing=0),
        TableSettings("knn", k=3, votes="closeness"),
        TableSettings("knn", metric="cosine", index="ball-tree"),
    ],
)
@pytest.mark.parametrize("name", ["labor", "contact-lenses", "weather.numeric"])
def test_leave_one_out_equals_as_many_folds_as_rows(public, name, settings):
    lab = public(name)
    quick, slow = (
        lab.compare([settings], plan) for plan in (Plan("loo"), Plan("cv", len(lab.data)))
    )
    for one, other in zip(quick.results, slow.results, strict=True):
        assert_allclose(one.verdicts.posteriors, other.verdicts.posteriors, atol=1e-6)
        assert_array_equal(one.verdicts.classes, other.verdicts.classes)


@pytest.mark.parametrize("protocol", ["cv", "loo", "holdout", "replay"])
@pytest.mark.parametrize("name", ["weather.numeric", "cpu"])
def test_every_method_runs_under_every_protocol(public, name, protocol):
    lab = public(name)
    models = [TableSettings(method) for method in lab.methods]
    comparison = lab.compare(models, Plan(protocol))
    assert [one.title for one in comparison.results][-1] == "0-R"
    assert len(comparison.results) == len(models)
    assert len({tuple(one.ids) for one in comparison.results}) == 1
    assert all(lab.describe(one) and lab.query(lab.table.grid.rows[0], one).steps for one in models)


def test_replay_judges_a_row_before_learning_it(written):
    lab = written("x,c\n0,a\n10,b\n9,b\n1,a\n")
    called = [
        one.label for one in lab.compare([TableSettings("knn")], Plan("replay")).results[0].verdicts
    ]
    assert called == [None, "a", "b", "a"]


@pytest.mark.parametrize(
    ("setting", "method", "values"), [("k", "knn", [1, 2, 7]), ("smoothing", "bayes", [0.01, 10])]
)
@pytest.mark.parametrize("protocol", ["cv", "loo"])
def test_a_sweep_equals_separate_runs(public, protocol, setting, method, values):
    lab, plan = public("labor"), Plan(protocol)
    sweep = lab.sweep(setting, TableSettings(), plan, values)
    apart = lab.compare([TableSettings(method, **{setting: value}) for value in values], plan)
    assert sweep.plot.lines[0].y == [one.accuracy for one in apart.results[:-1]]
    assert sweep.best == values[np.argmax(sweep.plot.lines[0].y)]


@pytest.mark.parametrize("method", ["knn", "ib3"])
def test_folds_side_by_side_give_the_same_and_can_be_cancelled(public, monkeypatch, method):
    lab, models = public("iris"), [TableSettings(method)]
    alone = lab.compare(models).results[0]
    monkeypatch.setattr(learners, "_WORTH_THREADS", 0)
    monkeypatch.setattr(learners, "_WORTH_PROCESSES", 0)
    assert_array_equal(lab.compare(models).results[0].verdicts.scores, alone.verdicts.scores)

    def cancel(stage, done, total):
        if done:
            raise Cancelled

    with pytest.raises(Cancelled):
        lab.compare(models, progress=cancel)


@pytest.mark.parametrize("method", ["ib3", "ib4"])
def test_a_file_sorted_by_class_does_not_mislead_the_records(public, method):
    assert public("iris").compare([TableSettings(method)]).results[0].accuracy > 0.9


def test_unsuitable_methods_are_explained(public):
    with pytest.raises(TextclfError, match="is numeric, so choose from zero-r, knn, lwr"):
        public("cpu").compare([TableSettings("bayes")])


@pytest.mark.parametrize("metric", ["euclidean", "mahalanobis"])
def test_voronoi_edges_lie_midway_between_the_two_nearest_points(metric):
    plane = Lab(LESSONS["scaling"].table()).plane(
        "age", "income", TableSettings("knn", metric=metric)
    )
    voronoi = plane.voronoi()
    found = plane.model.nearest(voronoi.edges.mean(1), 2)
    assert_allclose(*found.lengths.T, rtol=1e-6)
    assert_array_equal(np.ptp(plane.data.given[found.rows], axis=1) > 0, voronoi.divides_classes)


@pytest.mark.parametrize("index", TREES)
def test_shapes_hold_their_points_and_a_click_agrees_with_the_regions(index):
    lesson = LESSONS["choosing-k"]
    plane = Lab(lesson.table()).plane("x", "y", replace(lesson.settings, index=index, k=3))
    shapes = plane.shapes()
    assert sorted(row for one in shapes if one.is_leaf for row in one.rows) == list(range(19))
    for shape in shapes[1:]:
        assert set(shape.rows) < set(shapes[shape.parent].rows)
        assert (plane.points[shape.rows] >= shape.outline.min(0) - 0.01).all()
        assert (plane.points[shape.rows] <= shape.outline.max(0) + 0.01).all()
    regions = plane.regions(4)
    for row, column in np.ndindex(4, 4):
        place = plane.low + (np.array([column, row]) + 0.5) / 4 * (plane.high - plane.low)
        click = plane.click(*place)
        assert click.working.answer.label == plane.data.names[regions.answers[row, column]]
        assert set(click.rows) <= {row for at in click.searched for row in shapes[at].rows}


@pytest.mark.parametrize("scaling", ["range", "none"])
@pytest.mark.parametrize("size", [1e-9, 1, 1e9])
def test_a_scan_of_numbers_beside_nominal_values_is_exact(written, scaling, size):
    random = np.random.default_rng(0)
    rows = (
        f"{size * random.integers(9)},{random.choice(list('abc?'))},v{random.integers(60)},{at % 2}"
        for at in range(200)
    )
    train, test = halves(written("x,a,b,class\n" + "\n".join(rows)).data)
    model = fit(train, TableSettings("knn", scaling=scaling))
    lengths = model.space.lengths(model.space.points(test.cells)[:, None], model.index.points)
    nearest = np.argsort(lengths, kind="stable")[:, :5]
    assert model.nearest(test.cells, 5).rows.tolist() == nearest.tolist()
