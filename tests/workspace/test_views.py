import pickle
from datetime import date

import numpy as np
import pytest

from tests.made_up import mail, write_mailbox, write_texts
from textclf.errors import Cancelled, TextclfError
from textclf.settings import Settings
from textclf.workspace import NEW, TO_LABEL, UNSURE, View, Workspace
from textclf.workspace.finding import surveying
from textclf.workspace.learned.learning import Learning


def add_dated(workspace, folder, *days):
    texts = [mail(day, f"about {day}", Date=f"{day} 12:00:00 +0000") for day in days]
    workspace.add(write_texts(folder, {"inbox": texts}))


def titles(workspace, view):
    return [one.title for one in workspace.summaries(workspace.ids(view))]


@pytest.fixture
def mixed(filled):
    filled.label(range(1, 61, 2), None)
    return filled


@pytest.fixture
def judged(monkeypatch):
    ids, verdicts = [], Learning.verdicts

    def spy(self, state, wanted, *rest):
        ids.extend(wanted.tolist())
        return verdicts(self, state, wanted, *rest)

    monkeypatch.setattr(Learning, "verdicts", spy)
    return ids


def test_new_mail_stays_new_over_visits_until_it_is_cleared(workspace, tmp_path):
    add_dated(workspace, tmp_path / "a", "1 Jan 2020", "25 Feb 2024", "1 Mar 2024")
    assert titles(workspace, NEW) == ["1 Mar 2024", "25 Feb 2024"]
    revision = workspace.revision()
    assert (workspace.visit(), workspace.visit(), workspace.revision()) == (0, 3, revision)
    add_dated(workspace, tmp_path / "b", "2 Mar 2024", "1 Aug 2024", "1 Jan 2019")
    previous = workspace.visit()
    assert titles(workspace, NEW.where(added_after=previous)) == ["1 Aug 2024", "2 Mar 2024"]
    assert len(workspace.ids(NEW)) == workspace.counts().new == 4

    assert workspace.mark_done([2, 2]).summary == "Mark 1 message as done"
    assert workspace.mark_done([2]) is None
    assert workspace.status().labels == {}
    workspace.label([3], "neutral")
    assert titles(workspace, NEW) == ["1 Aug 2024", "2 Mar 2024"]
    assert titles(workspace, View(done=True)) == ["25 Feb 2024"]
    workspace.undo()
    workspace.undo()
    assert len(workspace.ids(NEW)) == 4


def test_a_date_in_the_future_hides_no_new_mail(workspace, tmp_path):
    add_dated(workspace, tmp_path / "a", "1 Mar 2024", "1 Jan 2999")
    assert len(workspace.ids(NEW)) == 2


def test_an_empty_workspace_has_empty_views_and_stays_uncreated(workspace):
    for view in (NEW, UNSURE, View(search="a", term="a", order="probability"), "sender", "guess"):
        assert len(workspace.ids(view)) == 0
    assert (workspace.visit(), workspace.survey().pending, workspace.counts().new) == (0, 0, 0)
    assert not workspace.folder.exists()


def test_views_and_counts_agree_with_the_verdicts(mixed):
    unlabelled = mixed.ids(TO_LABEL).tolist()
    verdicts = dict(zip(unlabelled, mixed.verdicts(unlabelled), strict=True))
    counts = mixed.counts(mixed.survey())
    for name in counts.labels:
        guesses = mixed.ids(View(class_name=name, labelled=False)).tolist()
        labels = mixed.ids(View(class_name=name, labelled=True)).tolist()
        assert set(guesses) == {id_ for id_, one in verdicts.items() if one.label == name}
        assert {one.given for one in mixed.summaries(labels)} == {name}
        assert set(mixed.ids(View(class_name=name))) == {*guesses, *labels}
        assert (counts.guesses[name], counts.labels[name]) == (len(guesses), len(labels))
        ranked = mixed.ids(View(class_name=name, order="probability", descending=False))
        assert (np.diff(mixed.verdicts(ranked).log_odds(name)) >= -1e-4).all()
    assert mixed.ids(UNSURE).tolist() == [id_ for id_ in unlabelled if verdicts[id_].unsure]
    assert (counts.unsure, counts.to_label) == (len(mixed.ids(UNSURE)), 30)


@pytest.mark.parametrize("settings", [Settings(), Settings().textbook(), Settings(model="knn")])
def test_a_survey_holds_each_class_against_the_rest(mixed, settings):
    ids = mixed.ids()
    survey, verdicts = mixed.survey(settings), mixed.verdicts(ids, settings)
    for number, name in enumerate(survey.names):
        odds = survey.odds_for(number, junk=0)[ids]
        assert odds == pytest.approx(verdicts.log_odds(name), abs=1e-4)
    first = verdicts[0]
    assert survey.guess(ids[0]) == (first.label, first.confidence, first.unsure, False)


def test_only_the_verdicts_that_are_needed_are_made_and_only_once(mixed, judged):
    for view in (
        TO_LABEL,
        View(class_name="spam", labelled=True),
        NEW.where(order="date"),
        "label",
    ):
        mixed.ids(view)
    assert mixed.counts().without_guess == 30
    assert not judged
    mixed.ids(UNSURE)
    assert judged == mixed.ids(TO_LABEL).tolist()
    mixed.mark_done([1])
    with Workspace() as other:
        assert other.last_survey().pending == 30
        assert other.survey().pending == 0
    assert sorted(judged) == list(range(1, 61))


def test_a_stale_survey_yields_to_labels_and_admits_new_mail(mixed, tmp_path, judged):
    survey = pickle.loads(pickle.dumps(mixed.survey()))
    spam = View(class_name="spam")
    first = mixed.ids(spam.where(labelled=False))[0]
    mixed.label([first], "urgent")
    mixed.add(write_mailbox(tmp_path / "more", 6, seed=1))
    judged.clear()
    assert mixed.last_survey().revision == survey.revision < mixed.revision()
    assert first not in mixed.ids(spam, survey=survey)
    assert mixed.ids(View(class_name="urgent"), survey=survey).tolist() == [first]
    assert len(mixed.ids("interesting", survey=survey)) == 66
    assert (survey.guess(66), mixed.counts(survey).without_guess, judged) == (None, 6, [])


def test_a_survey_says_what_moved(mixed):
    before, ids = mixed.survey(), mixed.ids(TO_LABEL)
    mixed.label(mixed.ids(View(class_name="neutral", labelled=True)), "spam")
    after = mixed.survey()
    expected = {id_ for id_ in ids if before.guess(id_).label != after.guess(id_).label}
    moves = after.moves_since(before)
    assert {id_ for move in moves for id_ in move.ids} == expected
    assert moves[0].summary == f"{len(moves[0].ids)} messages moved to spam"
    assert mixed.ids(View(among=moves[0].ids[::-1])).tolist() == list(moves[0].ids[::-1])


def test_a_cancelled_survey_keeps_what_it_has_done(mixed, judged, monkeypatch):
    monkeypatch.setattr(surveying, "_BLOCK", 10)

    def impatient(*_):
        if len(judged) > 10:
            raise Cancelled

    with pytest.raises(Cancelled):
        mixed.survey(progress=impatient)
    assert mixed.last_survey().pending == 50
    assert mixed.survey(limit=20).pending == 30
    assert mixed.counts().without_guess == 0


def test_sorting_ignores_case_accents_and_reply_marks(workspace, tmp_path):
    texts = [
        mail("Re: apples", "x", '"Zoe" <z@example.org>', Date="2 Mar 2025 12:00 +0000"),
        mail("Cherries", "x", "Émile <e@example.org>"),
        mail("bananas", "x", "fred@example.org", Date="9 Mar 2025 12:00 +0000"),
    ]
    workspace.add(write_texts(tmp_path, {"in": texts}) / "in")
    workspace.label([3], "neutral")
    workspace.label([1], "spam")
    for order, rising, falling in [
        ("subject", [1, 3, 2], [2, 3, 1]),
        ("sender", [2, 3, 1], [1, 3, 2]),
        ("date", [1, 3, 2], [3, 1, 2]),
        ("label", [3, 1, 2], [1, 3, 2]),
    ]:
        assert workspace.ids(View(order=order, descending=False)).tolist() == rising
        assert workspace.ids(View(order=order, descending=True)).tolist() == falling
    assert workspace.ids(View(since=date(2025, 3, 5))).tolist() == [3]
    assert workspace.ids(View(until=date(2025, 3, 5))).tolist() == [1]


def test_files_given_one_by_one_count_as_their_folder(workspace, tmp_path):
    workspace.add(sorted(write_mailbox(tmp_path / "a", 9).glob("spam/*")))
    workspace.add(write_mailbox(tmp_path / "b", 6, seed=1) / "spam")
    many = write_texts(tmp_path / "many", {str(at): [f"text {at}"] for at in range(30)})
    workspace.add(sorted(many.glob("*/*")))
    found = [(one.name, one.messages) for one in workspace.sources()]
    assert found == [("a/spam", 3), ("b/spam", 2), ("many", 30)]
    assert set(workspace.ids(View(source=str(tmp_path / "b/spam")))) == {4, 5}
    workspace.undo()
    with pytest.raises(TextclfError, match="no source 'many'"):
        workspace.ids(View(source="many"))


def test_more_like_this_is_the_cosine_over_all_messages(workspace, tmp_path):
    from sklearn.feature_extraction.text import TfidfVectorizer

    texts = ["red red apple pie", "red apple", "green apple apple tart", "blue sky", "pie red pie"]
    workspace.add(write_texts(tmp_path, {"in": texts}) / "in")
    vectors = TfidfVectorizer(sublinear_tf=True).fit_transform(texts).toarray()
    assert workspace.similarities(1, range(1, 6)) == pytest.approx(vectors @ vectors[0], abs=1e-6)
    assert workspace.ids(View(like=1)).tolist() == [2, 5, 3]
    workspace.ignore("apple")
    assert set(workspace.ids(View(like=1))) == {2, 5}


def test_rules_reach_the_survey(mixed):
    survey = mixed.survey()
    mixed.set_rule("block", "ana@example.org")
    assert mixed.last_survey().revision == survey.revision < mixed.revision()
    assert len(mixed.ids(View(class_name="spam", labelled=False))) == 30
    survey = mixed.survey()
    assert survey.guess(1).by_rule
    assert (
        survey.odds_for(survey.names.index("interesting"), junk=0)[mixed.ids()] == -np.inf
    ).all()
    mixed.set_rule("allow", "ana@example.org")
    assert mixed.survey().guess(1).unverified


@pytest.mark.parametrize("view", [View(), View(order="interesting"), View(class_name="spam")])
@pytest.mark.parametrize("limit", [None, 5])
def test_a_list_comes_with_each_messages_own_verdict(mixed, view, limit):
    mixed.survey(limit=7)
    ids, verdicts = mixed.listed(view, limit)
    assert ids.tolist() == mixed.ids(view)[:limit].tolist()
    assert verdicts.scores == pytest.approx(mixed.verdicts(ids).scores, nan_ok=True)


def test_settling_outdates_the_verdicts_of_bounded_updates(mixed):
    mixed.settle()
    with Workspace(waits=False) as window:
        window.label(window.ids(TO_LABEL)[:12], "urgent")
        hurried = window.survey()
        mixed.settle()
        ids = mixed.ids(TO_LABEL)
        settled = mixed.verdicts(ids).posteriors.max(1)
        assert hurried.confidence[ids] != pytest.approx(settled)
        for workspace in (mixed, window):
            assert workspace.survey().confidence[ids] == pytest.approx(settled)


def test_many_labels_at_once_are_settled_rather_than_stepped(mixed):
    mixed.settle()
    with Workspace(waits=False) as window:
        ids = window.ids(TO_LABEL)
        window.label(ids[:25], "urgent")
        hurried = window.verdicts(ids[25:]).posteriors
    mixed.settle()
    assert hurried == pytest.approx(mixed.verdicts(ids[25:]).posteriors)
