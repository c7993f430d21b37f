import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.svm import LinearSVC

from tests.made_up import examples_of, random_counts, setup
from textclf.models import compiling, margin, margin_solver
from textclf.models.margin import Margin

MARGIN = setup(model="margin")


@pytest.mark.parametrize("work", [0, np.inf])
@pytest.mark.parametrize("classes", [2, 3, 17])
def test_solves_the_problem_that_liblinear_solves(monkeypatch, work, classes):
    monkeypatch.setattr(margin_solver, "_TOLERANCE", 1e-5)
    for module in (margin, margin_solver):
        monkeypatch.setattr(
            module, "quickest", lambda loop, _: compiling.quickest(loop, work) if work else loop
        )
    counts, labels = random_counts(np.random.default_rng(0), 80, classes=classes)
    examples = examples_of(counts, labels)
    names = tuple(f"class {number}" for number in range(classes + 1))
    model = Margin.fit(examples.take(np.arange(60)), setup(names, model="margin"))
    vectors = (counts > 0) * np.sqrt(model.squared_scales[model.fitted.find(np.arange(300))])
    for group, weight in zip(
        np.split(vectors, [100], 1), margin_solver.GROUP_WEIGHTS, strict=False
    ):
        group *= weight / np.maximum(np.linalg.norm(group, axis=1, keepdims=True), 1e-9)
    ours = model.margins(examples.unlabelled(), len(names))
    for class_ in range(classes):
        oracle = LinearSVC(C=1 / (2 * margin_solver.RIDGE), fit_intercept=False, tol=1e-8)
        oracle.fit(vectors[:60], labels[:60] == class_)
        assert_allclose(ours[:, class_], oracle.decision_function(vectors), atol=1e-3)


def test_a_learned_example_gets_the_margin_of_a_model_that_never_saw_it():
    examples = examples_of(*random_counts(np.random.default_rng(1), 60))
    model, folds = Margin.fit_with_folds(examples, MARGIN)
    without = Margin.fit(examples.take(np.flatnonzero(folds.fold != 0)), MARGIN)
    asked = examples.take(np.flatnonzero(folds.fold == 0))
    assert_allclose(model.margins(asked, 3), without.margins(asked.unlabelled(), 3), atol=0.1)


def test_unlearning_takes_a_bounded_update_back():
    examples = examples_of(*random_counts(np.random.default_rng(2), 40))
    model, new = Margin.fit(examples.take(np.arange(39)), MARGIN), examples.take(np.array([39]))
    before = model.margins(examples.unlabelled(), 3)
    model.learn(new, MARGIN)
    assert model.margins(new.unlabelled(), 3)[0, new.classes[0]] > max(
        0.8, before[39, new.classes[0]]
    )
    assert_allclose(model.margins(new, 3)[0], before[39], atol=1e-5)
    model.unlearn(new, MARGIN)
    assert_allclose(model.margins(examples.unlabelled(), 3), before, atol=1e-9)
