import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.naive_bayes import MultinomialNB

from tests.made_up import examples_of, random_counts, setup
from textclf.models.bayes import Bayes
from textclf.models.verdicts import judge


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("smoothing", [0.01, 1.0])
def test_equals_scikit_learn_on_the_words_that_were_seen(seed, smoothing):
    counts, labels = random_counts(np.random.default_rng(seed), 120)
    examples, chosen = examples_of(counts, labels), setup(smoothing=smoothing)
    seen = counts[:60].any(0)
    assert counts[60:, ~seen].any()
    oracle = MultinomialNB(alpha=smoothing).fit(counts[:60, seen], labels[:60])
    bayes = Bayes.fit(examples.take(np.arange(60)), chosen)
    ours = judge(bayes, examples.take(np.arange(60, 120)).unlabelled(), chosen)
    assert_allclose(ours.scores, oracle.predict_joint_log_proba(counts[60:, seen]), rtol=1e-12)
    assert_allclose(ours.posteriors, oracle.predict_proba(counts[60:, seen]), atol=1e-12)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("smoothing", [0.0, 0.5])
def test_leaving_out_equals_retraining_without_the_row(seed, smoothing):
    counts, labels = random_counts(np.random.default_rng(seed), 30, classes=2)
    labels[0], counts[1] = 2, 0  # a class of one, and an empty message
    examples, chosen = examples_of(counts, labels), setup(smoothing=smoothing)
    left_out = Bayes.fit(examples, chosen).score(examples, chosen).values
    for row in range(30):
        retrained = Bayes.fit(examples.take(np.delete(np.arange(30), row)), chosen)
        expected = retrained.score(examples.take(np.array([row])).unlabelled(), chosen).values
        assert_allclose(left_out[row], expected[0], rtol=1e-12)


@pytest.mark.parametrize("smoothing", [0.0, 0.5])
def test_scoring_a_few_rows_and_classes_at_a_time_changes_nothing(monkeypatch, smoothing):
    examples = examples_of(*random_counts(np.random.default_rng(0), 40))
    chosen = setup(smoothing=smoothing)
    bayes = Bayes.fit(examples, chosen)
    whole = bayes.score(examples, chosen).values
    for block in (1, 20, 100):
        monkeypatch.setattr("textclf.models.bayes.BLOCK", block)
        assert np.array_equal(bayes.score(examples, chosen).values, whole, equal_nan=True)


def test_learning_and_unlearning_equal_a_recount():
    rng = np.random.default_rng(0)
    examples, chosen = examples_of(*random_counts(rng, 40)), setup()
    learned = np.arange(40) < 20
    bayes = Bayes.fit(examples.take(np.flatnonzero(learned)), chosen)
    for row in rng.integers(40, size=100):
        (bayes.unlearn if learned[row] else bayes.learn)(examples.take(np.array([row])), chosen)
        learned[row] ^= True
        fresh = Bayes.fit(examples.take(np.flatnonzero(learned)), chosen)
        assert bayes.vocabulary == fresh.vocabulary
        scores = [model.score(examples.unlabelled(), chosen).values for model in (bayes, fresh)]
        assert np.array_equal(*scores, equal_nan=True)


def test_when_every_product_is_zero_the_verdict_gives_the_priors():
    chosen = setup(("a", "b"), smoothing=0)
    bayes = Bayes.fit(examples_of([[1, 0], [2, 0], [0, 1]], [0, 0, 1]), chosen)
    (verdict,) = judge(bayes, examples_of([[1, 1]], [-1]), chosen)
    assert (verdict.impossible, verdict.unsure, verdict.label) == (True, True, "a")
    assert verdict.posteriors == pytest.approx({"a": 2 / 3, "b": 1 / 3})
    assert verdict.as_json()["scores"] == {"a": None, "b": None}


@pytest.mark.parametrize(
    ("prior", "expected"),
    [
        ("counts", [0.5, 0.25, 0.25]),
        ("uniform", [1 / 3] * 3),
        ({"A": 0.1, "b": 0.2, "c": 0.7}, [0.1, 0.2, 0.7]),
        ({"c": 0.7}, [0.2, 0.1, 0.7]),
    ],
)
def test_priors(prior, expected):
    chosen = setup(("a", "b", "c", "unused"), prior=prior)
    bayes = Bayes.fit(examples_of(np.eye(4, dtype=int), [0, 0, 1, 2]), chosen)
    (verdict,) = judge(bayes, examples_of([[0, 0, 0, 0]], [-1]), chosen)
    assert list(verdict.posteriors.values()) == pytest.approx(expected)


def test_taking_many_out_equals_fitting_the_rest():
    examples, chosen = examples_of(*random_counts(np.random.default_rng(3), 40)), setup()
    taken = (examples.classes == 1) | (np.arange(40) < 10)
    part, rest = (examples.take(np.flatnonzero(side)) for side in (taken, ~taken))
    less, fresh = Bayes.fit(examples, chosen).without(part, chosen), Bayes.fit(rest, chosen)
    asked = examples.unlabelled()
    assert_allclose(less.score(asked, chosen).values, fresh.score(asked, chosen).values)
