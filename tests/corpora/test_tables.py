import csv
import io
import json
from collections import Counter
from contextlib import closing
from pathlib import Path
from random import Random

import pytest

from tests.corpora.made_up import mail, read, workbook, write
from textclf.corpora import ReadOptions, charsets
from textclf.corpora.previews import preview_sources
from textclf.corpora.tables import json_rows
from textclf.corpora.tables.repeats import Repeats
from textclf.store.records import records, unpack

PAIRS = [("The café was shut, so we left", "bad"), ("Schön war es, wirklich", "good")] * 2
RECORDS = [{"text": text, "label": label} for text, label in PAIRS]


def as_csv(rows: object, delimiter: str = ",", ending: str = "\n") -> str:
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, lineterminator=ending).writerows(rows)
    return text.getvalue()


def scanned(folder: Path, content: str | bytes, name: str = "table", **options: object):
    write(folder, {name: content.encode() if isinstance(content, str) else content})
    return read(folder / name, options=ReadOptions(**options))


def examples(folder: Path, content: str | bytes, name: str = "table", **options: object):
    found, problems = scanned(folder, content, name, **options)
    assert [problem for problem in problems if not problem.skipped] == []
    return [(item.parse().text, item.label) for item in found]


def digests(folder: Path, rows: list[list[str]], name: str) -> list[bytes]:
    return [item.parse().digest for item in scanned(folder, as_csv(rows), name)[0]]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
@pytest.mark.parametrize(
    ("mark", "ending"), [(",", "\n"), (";", "\r\n"), ("\t", "\r"), ("|", "\n")]
)
def test_delimited_text_is_known_by_its_content(tmp_path, encoding, mark, ending) -> None:
    text = as_csv([("Text", " Label "), *PAIRS], mark, ending)
    assert examples(tmp_path, text.encode(encoding)) == PAIRS


@pytest.mark.parametrize(
    "content",
    [
        as_csv(PAIRS),
        as_csv([("v1", "v2", "", ""), *((label, text, "", "") for text, label in PAIRS)]),
        "sep=;\n" + as_csv([("text", "label"), *PAIRS], ";"),
        "March,\n,\n" + as_csv([("text", "label"), *PAIRS[:2], (), ("text", "label"), *PAIRS[2:]]),
        json.dumps(RECORDS, indent=1),
        json.dumps({"links": [{"to": "x"}], "data": RECORDS}),
        json.dumps({"train": RECORDS[:3], "test": RECORDS[3:]}),
        json.dumps({"columns": ["text", "label"], "data": PAIRS}),
        json.dumps({key: [record[key] for record in RECORDS] for key in RECORDS[0]}),
        json.dumps({key: dict(enumerate(r[key] for r in RECORDS)) for key in RECORDS[0]}),
        json.dumps(dict(enumerate(RECORDS))),
        json.dumps(PAIRS),
        json.dumps([{"data": record} for record in RECORDS]),
        "\n\n".join(map(json.dumps, RECORDS)),
        "\n".join(json.dumps(record, indent=1) for record in RECORDS),
        f"```json\n// exported today\n{json.dumps(RECORDS)}\n```\n",
        workbook(
            {"Notes": [["Ask Ana about these"]], "Data": [["March"], ("text", "label"), *PAIRS]}
        ),
        workbook({"A": [("text", "label"), *PAIRS[:1]], "B": [("text", "label"), *PAIRS[1:]]}),
    ],
    ids=lambda _: "",
)
def test_every_shape_of_one_table_gives_the_same_examples(tmp_path, content) -> None:
    assert examples(tmp_path, content) == PAIRS


@pytest.mark.parametrize(
    "text",
    [
        "Dear Ana, thanks.\nWell, it was good.\nWell, I think so.\nYours, Bo",
        "Comment, please\nIt is late, I know\nDo say, though",
        "\tAn indented line\n\tand another one\n\tand a third",
        "int a = 1;\nint b = 2;\nreturn a + b;",
        "[Ana] said hello\n[Bo] said goodbye",
        "Message\nCall me when you land",
        "1,2,3\n4,5,6\n7,8,9",
    ],
)
def test_prose_stays_one_text(tmp_path, text) -> None:
    assert examples(tmp_path, text) == [(text, None)]


def test_a_name_settles_only_what_the_content_leaves_open(tmp_path) -> None:
    lines = [("Well, hello", None), ("See you", None)]
    assert examples(tmp_path, "text\nWell, hello\nSee you", "a.csv") == lines
    assert examples(tmp_path, "Well, hello\nSee you", text_columns=("1",)) == lines
    assert examples(tmp_path, mail(), "mail.csv") == [("Some text.", None)]
    assert "empty" in scanned(tmp_path, "", "a.csv")[1][0].reason


def test_columns_are_named_or_numbered(tmp_path) -> None:
    table = "Ref,Intro,Rest,Kind\n7.0,Hello,there,A\n"
    options = {"text_columns": (" intro", "3"), "label_column": "KIND", "id_column": "1"}
    (item,), _ = scanned(tmp_path, table, **options)
    message = item.parse()
    assert (message.text, item.label, message.key) == ("Hello\n\nthere", "A", "7")
    assert (item.location.number, message.columns[-1]) == (1, ("Kind", "A"))
    assert unpack([records([message])[0].packed]) == [message]
    assert '"Intro"' in scanned(tmp_path, table, text_columns=("body",))[1][0].reason


def test_a_subject_goes_with_the_text_unless_it_is_a_class(tmp_path) -> None:
    assert examples(tmp_path, "subject,body\nHi,See you") == [("Hi\n\nSee you", None)]
    assert examples(tmp_path, as_csv([("text", "subject"), *PAIRS])) == PAIRS


def test_an_ambiguous_label_matters_only_if_labels_are_wanted(tmp_path) -> None:
    table = as_csv([("text", "first", "second"), *((*pair, "x") for pair in PAIRS)])
    found, (problem,) = scanned(tmp_path, table)
    assert not found
    assert all(words in problem.reason for words in ("first", "second", "--label-column"))
    assert len(examples(tmp_path, table, unlabelled=True)) == 4
    assert {label for _, label in examples(tmp_path, table, label_column="")} == {None}


@pytest.mark.parametrize(
    ("header", "is_label"),
    [
        (("text", "queue"), True),
        (("text", "is_urgent", "created"), True),
        (("text", "ticketType", "created"), True),
        (("text", "airline_sentiment", "created"), True),
        (("text", "class_id", "created"), True),
        (("v1", "v2", "v3"), True),
        (("text", "department", "created"), True),
        (("text", "author"), True),
        (("text", "author", "created"), False),
        (("text", "Customer Name", "created"), False),
        (("text", "country", "created"), False),
    ],
)
def test_values_that_repeat_are_labels_only_if_plausible(tmp_path, header, is_label) -> None:
    rows = [(*pair, f"2024-05-0{day}")[: len(header)] for day, pair in enumerate(PAIRS, 1)]
    table = as_csv([header, *rows])
    assert examples(tmp_path, table) == [(x, label if is_label else None) for x, label in PAIRS]
    previewed = preview_sources([tmp_path / "table"]).table
    assert previewed.label_column == (header[1] if is_label else None)
    assert examples(tmp_path, table, label_column=header[1]) == PAIRS


def test_several_columns_that_are_no_labels_raise_no_question(tmp_path) -> None:
    rows = [(*pair, "en", f"2024-05-0{day}") for day, pair in enumerate(PAIRS, 1)]
    table = as_csv([("text", "author", "lang", "created"), *rows])
    assert examples(tmp_path, table) == [(text, None) for text, _ in PAIRS]


def test_spellings_of_a_label_are_one_class_and_a_blank_is_none(tmp_path) -> None:
    table = "text,label\na,Spam\nb, SPAM \nc,ｓｐａｍ\ne,spam.\nd,\n"
    labels = [label for _, label in examples(tmp_path, table, labels_from_folders=True)]
    assert labels == ["Spam", "Spam", "Spam", "Spam", None]


def test_an_overlapping_export_adds_only_its_new_rows(tmp_path) -> None:
    rows = [["text", "status"], ["ok", "open"], ["see you", "open"], ["ok", "open"]]
    later = [["text", "status"], *([text, "done"] for text, _ in rows[1:]), ["ok", "open"]]
    first, second = digests(tmp_path, rows, "a.csv"), digests(tmp_path, later, "b.csv")
    assert (second[:3], len(set(second))) == (first, 4)


def test_an_edited_row_keeps_its_key_and_a_repeated_id_gets_its_own(tmp_path) -> None:
    before = [item.parse() for item in scanned(tmp_path, "id,text\n1,a\n2,a\n2,b")[0]]
    after = [item.parse() for item in scanned(tmp_path, "id,text\n2,a\n1,c")[0]]
    assert [message.key for message in before + after] == ["1", "2", "2#2", "2", "1"]
    assert after[0].digest == before[1].digest != before[0].digest != after[1].digest


@pytest.mark.parametrize("prefix", ["", "textclf_"])
@pytest.mark.parametrize("header", [[], [["v1", "v2"]], [["text", "label"]]])
def test_an_export_gives_the_same_examples_and_the_new_labels(tmp_path, header, prefix) -> None:
    messages = [item.parse() for item in scanned(tmp_path, as_csv([*header, *PAIRS]))[0]]
    added = [prefix + name for name in ("label", "verdict", "p(good)")]
    rows = [[*dict(messages[0].columns), *added]]
    rows += [[*dict(message.columns).values(), "mine", "good", "0.9"] for message in messages]
    found, _ = scanned(tmp_path, as_csv(rows))
    assert [(x.parse().digest, x.label) for x in found] == [(m.digest, "mine") for m in messages]


def test_a_stray_quote_swallows_no_row(tmp_path) -> None:
    wanted = [('"Win', "a"), ("See you", "b"), ('It is 7"', "a")]
    assert examples(tmp_path, 'label\ttext\na\t"Win\nb\tSee you\na\tIt is 7"\n') == wanted
    assert examples(tmp_path, 'label,text\na,"Win\nb,See you\n') == wanted[:2]


def test_a_bad_row_costs_only_itself(tmp_path) -> None:
    for table in (
        "text,label\nOne,a\nTwo, too,b\nThree,a\n,b\n",
        '{"text": "One"}\n{"text": "Tw\n{"text": "Three"}\n{"text": null}',
    ):
        found, problems = scanned(tmp_path, table)
        assert [item.location.number for item in found] == [1, 3]
        assert [(p.location.number, p.skipped) for p in problems] == [(2, False), (4, True)]


def test_json_that_is_cut_short_keeps_what_came_before(tmp_path) -> None:
    found, (problem,) = scanned(tmp_path, json.dumps(RECORDS, indent=1)[:-12])
    assert len(found) == 3
    assert "line 16" in problem.reason


def test_a_last_text_without_quotes_is_kept_whole(tmp_path) -> None:
    table = "label,text\na,One\nb,Two, or three\na,Four"
    assert examples(tmp_path, table)[1] == ("Two, or three", "b")


def test_the_charset_may_show_only_late(tmp_path) -> None:
    rows = [("text", "label"), *[("plain words " * 100, "good")] * 1500, *PAIRS]
    assert examples(tmp_path, as_csv(rows).encode("cp1252"))[-4:] == PAIRS


def test_sheets_that_are_left_out_are_named(tmp_path) -> None:
    rows = [("id", "text", "label"), (12, "Hello there", 1)]
    (item,), problems = scanned(tmp_path, workbook({"A": rows, "_B": rows, "C": [[1]], "D": []}))
    assert (item.parse().key, item.label) == ("12", "1")
    assert [problem.reason.split('"')[1] for problem in problems] == ["_B", "C"]


def random_text(random: Random) -> str:
    pieces = ["word", " ", " ", ",", ";", '"', "'", "\n", "é", "語", "\\", "|", "{", "]", "#"]
    return f"{random.choice('aé')}{''.join(random.choices(pieces, k=random.randrange(12)))}z"


@pytest.mark.parametrize("seed", range(20))
def test_what_a_writer_wrote_is_read_back(tmp_path, seed) -> None:
    random = Random(seed)
    pairs = [(random_text(random), random.choice("ab")) for _ in range(random.randrange(1, 40))]
    rows = [("text", "label"), *pairs]
    objects = [dict(zip(rows[0], pair, strict=True)) for pair in pairs]
    for content in (
        *(as_csv(rows, mark) for mark in ",;\t|"),
        json.dumps(objects),
        "\n".join(map(json.dumps, objects)),
        workbook({"Sheet": rows}),
    ):
        assert examples(tmp_path, content) == pairs


@pytest.mark.parametrize("seed", range(20))
def test_the_size_of_blocks_changes_nothing(seed) -> None:
    random = Random(seed)
    objects = [{"text": random_text(random), "n": random.random()} for _ in range(9)]
    text, step = json.dumps(objects, indent=seed % 2 or None), random.randrange(1, 9)
    pieces = [text[at : at + step] for at in range(0, len(text), step)]
    table = json_rows.table(iter(pieces), frozenset())
    assert list(table.rows) == [[item["text"], str(item["n"])] for item in objects]
    assert "".join(charsets.lines(pieces, len(text))) == text


def test_repeats_are_counted_beyond_what_memory_holds() -> None:
    random, seen = Random(1), Counter()
    with closing(Repeats(held=7)) as repeats:
        for text in map(str, random.choices(range(40), k=300)):
            assert repeats.count(text) == seen[text]
            seen[text] += 1


@pytest.mark.parametrize("by_column", [False, True])
def test_a_json_object_may_be_longer_than_any_row(tmp_path, by_column) -> None:
    texts = ["word " * 100_000] * 70
    half = [{"text": text} for text in texts[:35]]
    document = {"text": dict(enumerate(texts))} if by_column else {"train": half, "test": half}
    assert len(scanned(tmp_path, json.dumps(document))[0]) == 70
