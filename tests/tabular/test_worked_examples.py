import math
from dataclasses import replace

import numpy as np
import pytest

from tests.benchmarks import tables as letter
from textclf.errors import TextclfError
from textclf.tabular.learners import fit
from textclf.tabular.queries import read_query
from textclf.workspace.tables import LESSONS, Lab, TableSettings, calculate


def products(working):
    return {name: math.exp(score) for name, score in working.answer.scores.items()}


def ask(name, query=None, **changes):
    lesson = LESSONS[name]
    return Lab(lesson.table()).query(query or lesson.query, replace(lesson.settings, **changes))


def test_six_texts():
    working = LESSONS["text"].working()
    words = {word: cells for word, *cells in working.steps[1].rows}
    assert words.pop("chladno") == ["1/6", "3/7"]
    assert words.pop("počasí") == ["1/6", "0/7"]
    assert list(words.values()) == [["1/6", "1/7"]] * 4
    assert working.steps[1].note.endswith("ignored: to.")
    assert products(working) == pytest.approx({"+": 0.00154, "-": 0.00583}, abs=5e-6)
    assert working.answer.label == "-"


def test_weather_built_in_and_from_wekas_file(public):
    from_file = public("weather.nominal").query("sunny,cool,high,true", TableSettings(smoothing=0))
    for working in (ask("weather"), from_file):
        assert products(working) == pytest.approx({"yes": 0.0053, "no": 0.0206}, abs=5e-5)
        assert working.answer.posteriors["no"] == pytest.approx(0.795, abs=5e-4)


def test_an_unseen_value_is_skipped_and_a_zero_can_be_replaced():
    unseen = ask("weather", "foggy,cool,high,windy")
    assert products(unseen)["no"] == pytest.approx(5 / 14 * 1 / 5 * 4 / 5 * 3 / 5)
    assert "never seen" in unseen.steps[1].note
    assert products(ask("weather", "outlook=overcast"))["no"] == 0
    assert products(ask("weather", "outlook=overcast", zero=0.01))["no"] == pytest.approx(
        5 / 14 * 0.01
    )
    with pytest.raises(TextclfError, match=r"less than 0\.071"):
        ask("weather", zero=0.1)


@pytest.mark.parametrize(
    ("prior", "no"), [("counts", 5 / 14), ("uniform", 0.5), ({"no": 0.1}, 0.1)]
)
def test_priors(prior, no):
    assert products(ask("weather", prior=prior))["no"] == pytest.approx(no * 36 / 625)


def test_the_medical_test():
    rare, common = LESSONS["rare-illness"].working(), LESSONS["common-illness"].working()
    assert products(rare) == pytest.approx({"ill": 0.00784, "healthy": 0.02976})
    assert rare.answer.posteriors["ill"] == pytest.approx(0.2085106383, abs=1e-10)
    assert products(common) == pytest.approx({"ill": 0.637, "healthy": 0.0105})
    assert common.answer.posteriors["ill"] == pytest.approx(0.984, abs=5e-4)
    twice = calculate({"ill": 0.008}, [{"ill": 0.98, "healthy": 0.03}] * 2)
    assert products(twice) == pytest.approx({"ill": 0.00784 * 0.98, "healthy": 0.02976 * 0.03})


def test_the_bayes_optimal_vote():
    answer = LESSONS["optimal"].working().answer
    assert (answer.label, answer.confidence) == ("no", pytest.approx(0.6))


@pytest.mark.parametrize("nominal", [True, False])
def test_zero_r_and_one_r(nominal):
    lesson = LESSONS["one-r"]
    lab = Lab(lesson.table(replace(lesson.options, nominal=nominal)))
    model = fit(lab.data, lesson.settings)
    assert ([rule.errors for rule in model.rules], model.chosen) == ([0, 2, 2, 1], 0)
    for method in ("zero-r", "one-r"):
        assert lab.query("1,red,3,0", TableSettings(method)).answer.label == "0"


def test_one_r_cuts_a_numeric_attribute_where_the_class_changes(written):
    lab = written("x,c\n" + "".join(f"{x},{'ab'[10 <= x < 20]}\n" for x in range(30)))
    rules = lab.describe(TableSettings("one-r"))[1].rows
    assert [rule[:2] for rule in rules] == [
        ["x ≤ 9.5", "a"],
        ["9.5 < x ≤ 19.5", "b"],
        ["19.5 < x", "a"],
    ]


def test_votes_and_means(written):
    classes, numbers = written("x,c\n0,a\n3,b\n4,b\n"), written("x,y\n0,1.5\n3,2.5\n4,8\n")
    majority = TableSettings("knn", k=3)
    weighted = replace(majority, votes="closeness")
    assert classes.query("1", majority).answer.posteriors == pytest.approx({"a": 1 / 3, "b": 2 / 3})
    assert classes.query("1", weighted).answer.posteriors["a"] == pytest.approx(
        1 / (1 + 1 / 2 + 1 / 3)
    )
    assert classes.query("0", weighted).answer.posteriors == {"a": 1, "b": 0}
    assert numbers.query("1", replace(majority, k=2)).answer == pytest.approx(2)
    assert numbers.query("1", TableSettings("zero-r")).answer == pytest.approx(4)


def test_nominal_and_missing_values_in_a_distance(written):
    lab = written("x,colour,c\n0,red,a\n10,blue,b\n?,red,b\n")
    model = fit(lab.data, TableSettings("knn", metric="manhattan"))
    found = model.nearest(read_query(lab.table, "2,red").cells[None], 3)
    assert (found.rows[0].tolist(), found.lengths[0]) == ([0, 2, 1], pytest.approx([0.2, 0.8, 1.8]))


def test_the_verdict_flips_with_k_and_the_neighbour_with_scaling():
    assert [ask("choosing-k", k=k).answer.label for k in (1, 5, 11)] == [
        "circle",
        "square",
        "circle",
    ]
    assert [ask("scaling", scaling=way).answer.label for way in ("range", "none")] == ["yes", "no"]


def test_ib2_keeps_only_what_it_gets_wrong(written):
    data = written("x,c\n0,a\n1,a\n10,b\n9,b\n6,a\n7,a\n").data
    assert fit(data, TableSettings("ib2")).kept.tolist() == [0, 2, 4]
    assert len(fit(data, TableSettings("ib1")).voters) == 6


@pytest.fixture(scope="module")
def letters():
    return letter.letters()


def test_letters_reach_their_targets(letters):
    nominal = letters.retyped(replace(letters.table.options, nominal=True)).data
    assert fit(nominal, TableSettings()).parameters + len(nominal.names) == 6656 + 26
    assert letter.right(*letter.parts(nominal), "bayes") >= 3700
    train, test = letter.parts(nominal)
    for smoothing, expected in ((1e-10, 3715), (1, 3634)):
        called = fit(train, TableSettings(smoothing=smoothing)).predict(test.cells).classes
        assert np.sum(called == test.given) == pytest.approx(expected, abs=1)
    train, test = letter.parts(letters.data)
    assert letter.right(train, test, "bayes") == 3165
    assert letter.right(train, test, "knn") >= 4750
    assert letter.right(train, test, "ib2") >= 4400


def test_ib3_resists_noise_and_ib4_irrelevant_attributes(letters):
    train, test = letter.parts(letters.data, 5000)
    noisy = letter.with_label_noise(train)
    assert letter.right(noisy, test, "ib3") > letter.right(noisy, test, "ib2")
    padded = letter.parts(letter.with_irrelevant_attributes(letters.data), 5000)
    assert letter.right(*padded, "ib4") > letter.right(*padded, "ib3")
