"""What is guessed about a table is either right or said."""

import pytest

from textclf.errors import TextclfError
from textclf.tabular.queries import read_query
from textclf.workspace.tables import TableSettings

NAMES, ROWS = "sky,wind,play\n", "sunny,calm,no\nrainy,windy,yes\nsunny,windy,no\nrainy,calm,yes\n"
SIZES = "size,kind\n1.5,a\n1.75,a\n5.5,b\n5.25,b\n"


@pytest.fixture
def tested(written, tmp_path):
    def tested(train, test):
        (tmp_path / "test.csv").write_text(test)
        return written(train).compare_on(tmp_path / "test.csv", [TableSettings("knn")])

    return tested


@pytest.mark.parametrize("own", [NAMES, ""])
@pytest.mark.parametrize("theirs", [NAMES, ""])
@pytest.mark.parametrize("count", [1, 2, 3])
def test_the_training_table_settles_a_test_files_header(tested, own, theirs, count):
    result = tested(own + ROWS, theirs + "\n".join(ROWS.split()[:count])).results[0]
    assert (result.n, result.correct) == (count, count)


def test_a_test_file_has_its_own_decimal_mark(tested):
    assert tested(SIZES, "size;kind\n1,6;a\n5,4;b\n").results[0].correct == 2
    with pytest.raises(TextclfError, match=r'In test\.csv, "l\.6" in row 1'):
        tested(SIZES, "size,kind\nl.6,a\n5.4,b\n")


@pytest.mark.parametrize(
    ("first", "rows", "option"),
    [
        ("2019,2020,cls", 4, "--no-header"),
        ("0,1,2", 4, "--no-header"),
        ("10,20,cls", 5, "--header"),
    ],
)
def test_numbers_in_a_header_get_a_note(written, first, rows, option):
    lab = written(first + "\n1.5,2.5,x\n1.7,2.1,x\n5.5,6.1,y\n5.1,6.6,y\n")
    assert len(lab.data) == rows
    assert option in lab.table.notes[0]


def test_integers_are_classes_only_if_they_look_like_codes(written):
    prices = written("area,price\n50,100\n60,120\n70,140\n")
    assert prices.query("65", TableSettings("knn", k=2)).answer == 130
    assert not written("x,y\n" + "".join(f"{n}.5,{n // 3 * 10}\n" for n in range(60))).data.names
    codes = written("x,y\n1.5,2\n2.5,2\n3.5,4\n")
    assert codes.data.names == ("2", "4")
    assert "--numeric-column y" in codes.table.notes[0]


def test_a_number_is_one_value_however_it_is_written(written, tested):
    train = "a,c\n1,1\n1.0,1.0\n2,2\n2,2\n"
    assert tested(train, "a,c\n1.0,1.00\n2.0,2.0\n").results[0].correct == 2
    assert written(train).data.names == ("1", "2")
    assert read_query(written(train, nominal=True).table, "2.0").cells.tolist() == [1]


def test_unseen_classes_and_values_are_named(tested):
    remarks = tested(NAMES + ROWS, NAMES + "calm,calm,maybe\nwindy,calm,no\n").remarks
    assert "1 of 2 test rows, play" in remarks[0]
    assert "2 of 2 test rows, sky" in remarks[1]


def test_a_typo_in_a_short_column_is_named(written):
    with pytest.raises(TextclfError, match='"18O" in row 4'):
        written("h,c\n150,a\n160,a\n180,b\n18O,b\n")
    doors = written("doors,c\n2,a\n3,a\n4,b\nmore,b\nmore,a\n")
    assert '"more" in row 4' in doors.table.notes[0]


@pytest.mark.parametrize(("typed", "place"), [("'a, b',1", 0), (r"'it\'s',1,'no way'", 1)])
def test_a_query_may_be_an_arff_line(written, typed, place):
    lab = written(
        "@relation r\n@attribute a {'a, b','it\\'s'}\n@attribute n real\n"
        "@attribute c {'no way',yes}\n@data\n'a, b',1,yes\n"
    )
    assert read_query(lab.table, typed).cells.tolist() == [place, 1]
