import pytest

from tests.made_up import write_texts
from textclf.errors import TextclfError
from textclf.workspace import ReadOptions, View


@pytest.fixture
def taught(workspace, tmp_path):
    texts = {
        "spam": [f"the the offer s{at}" for at in range(6)] + ["the " + "rare " * 99],
        "neutral": [f"the the {'café' * (at < 4)} n{at}" for at in range(7)],
    }
    workspace.add(write_texts(tmp_path / "in", texts), ReadOptions(labels_from_folders=True))
    return workspace


def terms(words):
    return [word.term for word in words]


def test_a_rare_word_is_not_telling_however_often_it_is_repeated(taught):
    assert terms(taught.words(limit=2)) == ["rare", "the"]
    telling = taught.words(order="telling")
    assert [(one.term, one.favours) for one in telling[:2]] == [
        ("offer", "spam"),
        ("café", "neutral"),
    ]
    assert "the" not in terms(telling)
    assert terms(taught.words("neutral", 1, order="telling")) == ["café"]


def test_pages_and_searches_are_parts_of_the_whole_table(taught):
    whole = terms(taught.words())
    assert terms(taught.words(limit=3, offset=2)) == whole[2:5]
    for text in ("FÉ", "e", "ff", "n1", "absent", "x" * 500):
        expected = [term for term in whole if text.lower() in term]
        assert terms(taught.words(search=text)) == expected
        assert taught.word_count(search=text) == len(expected)


def test_a_term_leads_to_its_messages(taught):
    assert {one.given for one in taught.summaries(taught.ids(View(term="Offer")))} == {"spam"}
    assert [len(taught.ids(View(term=term))) for term in ("offer", "absent")] == [6, 0]


def test_ignoring_is_a_step_that_can_be_undone(taught):
    assert taught.ignore("Offer").summary == "Ignore “offer”"
    assert taught.ignore("offer") is None
    assert "offer" not in terms(taught.words() + taught.words(order="telling"))
    assert taught.unignore(["offer", "the"]).summary == "Stop ignoring “offer”"
    taught.undo()
    assert taught.settings.ignored == ("offer",)
    taught.undo()
    assert "offer" in terms(taught.words())
    with pytest.raises(TextclfError, match="No message has"):
        taught.ignore("free offer")


def test_the_table_is_the_same_in_small_blocks(filled, monkeypatch):
    whole = filled.words()
    monkeypatch.setattr("textclf.workspace.finding.words._AT_ONCE", 7)
    assert len(whole) > 7
    assert list(filled.each_word()) == whole
