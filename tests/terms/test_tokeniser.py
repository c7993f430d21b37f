import re
from collections import Counter
from random import Random

import numpy as np
import pytest

from tests.made_up import mail
from textclf.corpora import parse_message
from textclf.message import Message
from textclf.terms.index import TermIndex
from textclf.terms.tokeniser import count_terms, tokenise


def counts(*messages, stemming=None):
    counted = count_terms(
        [Message.from_text(m) if isinstance(m, str) else m for m in messages], stemming
    )
    words, rows = counted.terms.words(), counted.rows
    found = [Counter() for _ in messages]
    for row, column, value in zip(rows.owners(), rows.columns, rows.values, strict=True):
        found[row][words[column]] = value
    return found if len(found) > 1 else found[0]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Free, FREE; free!", {"free": 3}),
        ("Don't don’t 'quoted'", {"don't": 2, "quoted": 1}),
        ("Straße STRASSE", {"strasse": 2}),
        ("pěkné PĚKNÉ pe\u030ckne\u0301", {"pěkné": 3}),
        ("Ｆｒｅｅ fr\u200bee fr\u00adee", {"free": 3}),
        ("Привет, ПРИВЕТ שלום", {"привет": 2, "שלום": 1}),
        ("İstanbul istanbul", {"istanbul": 2}),
        ("明天会。好", dict.fromkeys(["明", "天", "会", "好", "明天", "天会"], 1)),
        ("ｶﾞス", dict.fromkeys(["ガ", "ス", "ガス"], 1)),
        ("วัน", dict.fromkeys(["วั", "น", "วัน"], 1)),
        ("$5 🎉", {"$": 1, "5": 1, "🎉": 1}),
        ("x" * 65 + " kept", {"kept": 1}),
        ("", {}),
        ("\u0301 ... \x00", {}),
    ],
)
def test_words(text, expected):
    assert counts(text) == expected


def test_a_batch_counts_like_a_regular_expression_on_each_text():
    rng = Random(1)
    texts = [
        "".join(rng.choices("abcABé  ,\n", k=rng.choice([0, 9, 300, 70_000]))) for _ in range(30)
    ]
    assert counts(*texts) == [Counter(re.findall(r"\w+", text.casefold())) for text in texts]


def test_places_point_at_the_words():
    text = "🎉 Straße, see https://Example.org/x"
    tokens = tokenise([Message.from_text(text)])
    found = {}
    for term, passage, start, end in zip(
        tokens.term, tokens.passage, tokens.start, tokens.end, strict=True
    ):
        shift = tokens.passages[passage][3] - tokens.passage_starts[passage]
        found[tokens.terms.words()[term]] = text[start + shift : end + shift]
    assert found["strasse"] == "Straße"
    assert found["link:example.org"] == "Example.org"


def test_header_words_carry_their_field():
    found = counts(parse_message(mail("Big offer", "Hello").encode()))
    assert {"offer", "subject:offer", "from:ana", "from:example.org", "hello"} <= set(found)


@pytest.mark.parametrize(
    "header",
    [
        *("X_Spam_Status", "X_Bogosity", "X_Textclf", "Status", "X_Mozilla_Status", "Date"),
        *("X_Gmail_Labels", "X_Folder", "Newsgroups", "X_Microsoft_Antispam", "X_Rspamd_Score"),
        *("X_Message_Delivery", "X_Apple_Action", "X_Purgate_Type", "Keywords", "Thread_Topic"),
    ],
)
def test_nothing_is_learned_from_what_gives_the_label_away(header):
    plain, marked = mail("Hi", "Hello"), mail("Hi", "Hello", **{header: "yes 2025"})
    assert counts(parse_message(marked.encode())) == counts(parse_message(plain.encode()))


@pytest.mark.parametrize(
    ("name", "one", "other"),
    [
        ("X_Unheard_Of", "spam (5.3)", "clean"),
        ("X_Apparently_To", "a@example.org; Mon, 5 Aug 2024 09:00:01 +0000", "a@example.org;"),
        ("Received", "by example.org 5 Aug 2024 09:00 GMT", "by example.org"),
        ("In_Reply_To", "from ana on Mon, Aug 05, 2002 at 09:00:01AM +0100", "from ana on"),
    ],
)
def test_nothing_is_learned_from_verdicts_and_dates_in_values(name, one, other):
    first, second = (parse_message(mail("Hi", "x", **{name: v}).encode()) for v in (one, other))
    assert counts(first) == counts(second)


def test_a_lists_tag_is_no_verdict():
    assert "spambayes" in counts(parse_message(mail("[Spambayes] Hi", "x").encode()))


@pytest.mark.parametrize(
    "tag",
    [
        *("[SPAM]", "***SPAM***", "{Spam?}", "[Possible Spam 7.1]", "SPAM:", "***SPAM(5.3)***"),
        *("[Spam score: 12]", "[!!SPAM]", "[Norton AntiSpam]", "[Junk Mail]", "(SPAM 5)"),
    ],
)
def test_nothing_is_learned_from_subject_tags(tag):
    tagged, plain = (parse_message(mail(subject, "x").encode()) for subject in (f"{tag} Hi", "Hi"))
    assert counts(tagged) == counts(plain)


def test_stemming_joins_the_forms_of_a_word():
    assert counts("Offers offered OFFERING", stemming="english") == {"offer": 3}


def test_columns_do_not_depend_on_how_messages_were_batched():
    rng = Random(2)
    texts = [
        " ".join(f"w{rng.randrange(400)}" for _ in range(rng.randrange(20))) for _ in range(90)
    ]
    messages = [Message.from_text(text) for text in texts]
    spelled = []
    for size in (1, 7, 90):
        index = TermIndex()
        for first in range(0, 90, size):
            index.append(count_terms(messages[first : first + size]))
        spelled.append(index.terms(np.arange(index.width)).words())
        row = index.rows(np.array([80, 3])).between(0, 1)
        words = index.terms(row.columns).words()
        assert dict(zip(words, row.values, strict=True)) == Counter(texts[80].split())
    assert spelled[0] == spelled[1] == spelled[2]


def test_a_count_past_two_bytes_stays_exact_beside_small_ones():
    index = TermIndex()
    for text in ("so so", "so " * 40_000, "so"):
        index.append(count_terms([Message.from_text(text)]))
    assert index.rows(np.arange(3)).values.tolist() == [2, 40_000, 1]
