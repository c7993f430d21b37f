import numpy as np
import pytest
from scipy import stats
from selectolax.lexbor import LexborHTMLParser
from sklearn import metrics

from tests.made_up import write_mailbox, write_texts
from textclf.errors import Cancelled
from textclf.evaluation import statistics
from textclf.settings import Settings
from textclf.workspace import ReadOptions, reports
from textclf.workspace.reports import Plan

BAYES, KNN = Settings(model="bayes"), Settings(model="knn")


@pytest.fixture
def noisy(filled):
    filled.label(range(1, 61, 5), "spam")
    return filled


def test_resolution_and_interval_differ():
    low, high = statistics.wilson(748, 1000)
    assert (high - low) / 2 == pytest.approx(0.027, abs=5e-4)
    assert (low, high) == pytest.approx(
        tuple(stats.binomtest(748, 1000).proportion_ci(method="wilson"))
    )


@pytest.mark.parametrize("accuracy", [0.5, 0.748, 1])
def test_the_rows_needed_are_the_fewest_that_give_the_precision(accuracy):
    needed = statistics.rows_needed(accuracy, 0.01)
    fewer, enough = (np.ptp(statistics.wilson(accuracy * n, n)) / 2 for n in (needed - 1, needed))
    assert enough <= 0.01 < fewer


def test_paired_tests_agree_with_scipy():
    for one, other in ((0, 5), (12, 3), (7, 7), (900, 1000)):
        assert statistics.mcnemar(one, other) == pytest.approx(
            stats.binomtest(one, one + other).pvalue
        )
    assert statistics.mcnemar(0, 0) == 1
    leads = np.random.default_rng(0).normal(0.3, 1, 40)
    assert statistics.paired_t(leads) == pytest.approx(stats.ttest_1samp(leads, 0).pvalue)


def test_figures_agree_with_scikit_learn(noisy):
    result = noisy.evaluate("cv", Settings(model="knn", votes="majority"))
    used = np.unique(result.given)
    posteriors = result.verdicts.posteriors[:, used]
    assert result.f1 == pytest.approx(
        metrics.f1_score(result.given, result.verdicts.classes, average="macro")
    )
    assert result.auc == pytest.approx(
        metrics.roc_auc_score(result.given, posteriors.round(9), multi_class="ovr")
    )
    assert result.log_loss == pytest.approx(metrics.log_loss(result.given, posteriors))


@pytest.mark.parametrize("protocol", ["cv", "loo"])
@pytest.mark.parametrize("model", ["combined", "bayes", "knn", "margin"])
def test_a_class_of_one_example_has_no_auc(filled, protocol, model):
    filled.label([1], "lone")
    result = filled.evaluate(protocol, Settings(model=model))
    assert result.classes["lone"].auc is None
    assert result.classes["lone"].recall == 0
    assert result.auc > 0.9


@pytest.mark.parametrize("protocol", ["cv", "loo", "holdout", "replay"])
def test_models_share_their_rows_with_zero_r_and_counts_lead_to_messages(noisy, protocol):
    comparison = noisy.compare([BAYES, KNN, Settings(model="knn", k=1)], Plan(protocol))
    assert [one.title for one in comparison.results] == ["Bayes", "kNN (k 7)", "kNN (k 1)", "0-R"]
    assert {one.n for one in comparison.results} == {18 if protocol == "holdout" else 60}
    assert comparison.results[1].correct == noisy.evaluate(protocol, KNN).correct
    assert comparison.results[-1].auc == 0.5
    for sheet in comparison.sheets():
        assert sheet.links
        for row, column in sheet.links:
            assert len(sheet.ids_at(row, column)) == int(sheet.rows[row][column])


@pytest.mark.parametrize("protocol", ["cv", "loo"])
@pytest.mark.parametrize(
    ("setting", "model", "values"), [("k", "knn", [1, 4, 9]), ("smoothing", "bayes", [0.01, 100])]
)
def test_a_sweep_equals_separate_runs_and_is_marked(noisy, protocol, setting, model, values):
    sweep = noisy.sweep(setting, plan=Plan(protocol), values=values)
    apart = [noisy.evaluate(protocol, Settings(model, **{setting: value})) for value in values]
    assert sweep.plot.lines[0].y == [one.accuracy for one in apart]
    assert "optimistic" in sweep.plot.note


def test_the_learning_curve_ends_at_the_plain_figure(noisy):
    bayes, zero_r = noisy.learning_curves([BAYES]).lines
    assert (bayes.x[0], bayes.x[-1], zero_r.name) == (3, 54, "0-R")
    assert bayes.y[-1] == noisy.evaluate("cv", BAYES).accuracy


def test_leave_one_out_counts_near_duplicates(workspace, tmp_path):
    offer = " ".join(f"offer{letter}" for letter in "abcdefghijklmnopqrst")
    texts = {"spam": [offer, f"{offer} now"], "neutral": ["lunch at noon", "see the minutes"]}
    write_texts(tmp_path / "texts", texts)
    workspace.add(tmp_path / "texts", ReadOptions(labels_from_folders=True))
    comparison = workspace.compare([BAYES], Plan("loo"))
    assert [one.given for one in workspace.summaries(comparison.near_duplicates)] == ["spam"] * 2
    assert "2 of 4 rows have a near-duplicate" in comparison.warnings[0]


def test_a_test_set_used_again_says_so_and_leaves_no_step(filled, tmp_path):
    test, revision = write_mailbox(tmp_path / "test", 12, seed=5), filled.revision()
    first, second = (filled.compare_on(test, [BAYES, KNN]) for _ in range(2))
    assert (first.earlier_uses, second.earlier_uses, filled.revision()) == (0, 1, revision)
    assert first.results[-1].correct == 4


def test_a_run_can_be_cancelled(filled):
    def cancel(stage, done, total):
        if stage == "Evaluating" and 2 * done > total:
            raise Cancelled

    with pytest.raises(Cancelled):
        filled.compare([BAYES, KNN], progress=cancel)


def test_the_report_stands_alone_and_keeps_text_as_text(filled, tmp_path):
    filled.label(range(1, 61, 5), "<b>R&D</b>")
    path, sweep = tmp_path / "report.html", filled.sweep("smoothing")
    reports.save_report(path, "<i>Mine</i>", filled.compare([BAYES]), [sweep.plot])
    page = LexborHTMLParser(path.read_text(encoding="utf-8"))
    assert not page.css("script, b, i, [src], [href]")
    assert "ROC: <b>R&D</b>" in page.text()
    assert len(page.css("svg")) == 2 + 2 * 4


def test_the_report_records_the_settings_and_keeps_a_classs_plots_together(filled, tmp_path):
    comparison = filled.compare([KNN], reports.Plan(folds=3, seed=5))
    assert comparison.as_json()["settings"]["k"] == KNN.k
    reports.save_report(tmp_path / "report.html", "Mine", comparison)
    page = LexborHTMLParser((tmp_path / "report.html").read_text(encoding="utf-8"))
    assert "folds 3, seed 5" in page.text()
    assert page.css("div")[-1].css_first("h2").text().startswith("ROC")
