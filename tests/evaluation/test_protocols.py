import numpy as np
import pytest
from sklearn.metrics import confusion_matrix, precision_recall_fscore_support

from tests.made_up import CLASSES, examples_of, random_counts, setup
from tests.shared_data import corpus
from textclf.errors import TextclfError
from textclf.evaluation.protocols import Population, stratified_folds
from textclf.models.duplicates import families_of
from textclf.settings import Settings
from textclf.workspace import Workspace


def population(examples):
    family = families_of(examples)
    return Population(examples.ids, examples.classes, setup().names, examples.hashes, family)


def test_folds_are_stratified_seeded_and_blind_to_order():
    examples = examples_of(*random_counts(np.random.default_rng(0), 90))
    folds = stratified_folds(population(examples), 10, seed=1)
    assert (np.bincount(folds * 3 + examples.classes) == 3).all()
    backwards = examples.take(np.arange(90)[::-1])
    assert (stratified_folds(population(backwards), 10, seed=1)[::-1] == folds).all()
    assert (stratified_folds(population(examples), 10, seed=2) != folds).any()


def test_leave_one_out_equals_as_many_folds_as_rows(filled):
    bayes = Settings(model="bayes")
    by_folds, left_out = filled.evaluate("cv", bayes, folds=60), filled.evaluate("loo", bayes)
    np.testing.assert_allclose(by_folds.verdicts.scores, left_out.verdicts.scores)


def test_figures_agree_with_scikit_learn_and_cells_hold_their_messages(filled):
    filled.label(range(1, 61, 5), "spam")
    result = filled.evaluate("cv")
    given = [summary.given for summary in filled.summaries(result.ids)]
    called = [verdict.label for verdict in result.verdicts]
    matrix = [list(row.values()) for row in result.confusion.values()]
    assert matrix == confusion_matrix(given, called, labels=CLASSES).tolist()
    precision, recall, _, _ = precision_recall_fscore_support(
        given, called, labels=CLASSES, average=None
    )
    assert [one.precision for one in result.classes.values()] == pytest.approx(precision)
    assert [one.recall for one in result.classes.values()] == pytest.approx(recall)
    missed = result.cell("spam", "neutral")
    assert len(missed) == result.confusion["spam"]["neutral"] > 0
    assert {summary.given for summary in filled.summaries(missed)} == {"spam"}


def test_too_few_classes_or_too_many_folds_are_explained(filled):
    with pytest.raises(TextclfError, match="from 2 to 60"):
        filled.evaluate("cv", folds=61)
    filled.label(filled.ids(), "spam")
    with pytest.raises(TextclfError, match="two classes"):
        filled.evaluate("loo")


@pytest.fixture(scope="module")
def spamassassin(tmp_path_factory):
    with Workspace(tmp_path_factory.mktemp("spamassassin")) as workspace:
        workspace.add(corpus("spamassassin") / "index", settle=False)
        yield workspace


@pytest.mark.parametrize("model", ["bayes", "knn"])
@pytest.mark.parametrize("protocol", ["cv", "loo"])
def test_real_mail_is_at_least_96_percent_right(spamassassin, model, protocol):
    result = spamassassin.evaluate(protocol, Settings(model=model))
    assert result.n == 6046
    assert result.accuracy >= 0.96
