import numpy as np
import pytest
import xlsxwriter
from numpy.testing import assert_array_equal
from scipy.io import arff

from tests.shared_data import corpus
from textclf.errors import TextclfError
from textclf.workspace.tables import Lab, TableOptions

CLEAN = "size,colour,kind\n1.5,red,a\n1200.25,blue,b\n?,red,a\n3,?,b\n4,blue,a\n"
FORMS = {
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "quoted thousands": CLEAN.replace("1200.25", '"1,200.25"'),
    "full-width digits": CLEAN.replace("1.5", "１．５"),
    "spaces after commas": CLEAN.replace(",", ", "),
    "a title and a remark": f"My plants\n\n{CLEAN}Source: me\n",
    "a padded title": f"My plants,,\n{CLEAN},,\n",
    "other spellings": CLEAN.replace("?,red", "?,RED").replace("4,blue", "4,blue."),
    "no header": CLEAN.split("\n", 1)[1],
    "spaces": CLEAN.replace(",", "   "),
    "spaces and decimal commas": CLEAN.replace(",", " ").replace(".", ","),
    "row numbers": "".join(f"{at or ''},{line}\n" for at, line in enumerate(CLEAN.split())),
    "orange": CLEAN.replace("kind\n", "kind\nc,d,d\n,,class\n").replace(",", "\t"),
    "arff": "% hi\n@RELATION p\n@attribute 'the size' real\n@attribute colour {blue, 'red'}\n"
    "@attribute kind {a,b}\n@data\n1.5,red,a\n{0 1200.25, 2 b}\n?,'red',a % why\n3,?,b\n{0 4}\n",
    **{f"missing as {mark!r}": CLEAN.replace("?", mark) for mark in ("", "NA", "n/a", "NULL")},
}


@pytest.mark.parametrize("form", FORMS)
def test_a_table_as_people_save_it_reads_as_the_clean_one(written, form):
    data = written(FORMS[form]).data
    assert_array_equal(data.cells, [[1.5, 1], [1200.25, 0], [np.nan, 1], [3, np.nan], [4, 0]])
    assert (data.names, data.given.tolist()) == (("a", "b"), [0, 1, 0, 1, 0])


@pytest.mark.parametrize("name", ["diabetes", "ionosphere", "cpu"])
def test_arff_agrees_with_scipy(public, name):
    rows, _ = arff.loadarff(corpus("tables") / f"{name}.arff")
    assert public(name).data.cells.tolist() == [list(row)[:-1] for row in rows.tolist()]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "is empty"),
        ("a;b\n1,234;x\n2,500;y\n", "decimals or thousands"),
        ("a,b,c\n1,2,x\n3,y\n4,5,x\n6,7,y\n", "2 cells in row 2"),
        ("a,b\n" + "".join(f"{n},x\n" for n in range(20)) + "1O,y\n", '"1O" in row 21'),
        ("@relation r\n@attribute a real\n", "no @data"),
    ],
)
def test_doubts_are_named(written, text, cause):
    with pytest.raises(TextclfError, match=cause):
        written(text)


def test_case_matters_in_short_codes_and_on_request(written):
    assert written("x,c\n1,Aa\n2,AA\n").data.names == ("AA", "Aa")
    assert written("x,c\n1,Red\n2,red\n", exact=True).data.names == ("Red", "red")
    assert "count as one value" in written("x,c\n1,Red\n2,red\n").table.notes[0]


def test_a_workbook_gives_its_largest_sheet_or_the_one_named(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "book.xlsx") as book:
        for name, rows in (("small", 2), ("large", 9)):
            sheet = book.add_worksheet(name)
            sheet.write_column(0, 0, ["size", *(at + 0.5 for at in range(rows))])
            sheet.write_column(0, 1, ["kind", *("ab"[at % 2] for at in range(rows))])
    assert len(Lab.open(tmp_path / "book.xlsx").data) == 9
    small = Lab.open(tmp_path / "book.xlsx", TableOptions(sheet="Small"))
    assert small.data.cells.tolist() == [[0.5], [1.5]]


def test_types_are_suggested_and_can_be_corrected(written):
    text = "id,grade,size,class\n" + "".join(f"{n},{n % 3},{n / 7},{n % 2}\n" for n in range(30))
    facts = written(text).table.columns
    assert [one.suggestion for one in facts] == ["ignored", "nominal", None, None]
    assert facts[-1].kind == "nominal"
    data = written(text, target="3", kinds={"ID": "ignored", "grade": "nominal"}).data
    assert ([one.name for one in data.attributes], data.names) == (["grade", "class"], ())
    assert data.nominal.tolist() == [True, False]
