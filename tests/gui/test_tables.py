import pytest
from PySide6.QtCore import QPointF
from PySide6.QtTest import QTest

from tests.gui.bench import clashing_keys, evaluate, nameless_fields, open_tab, pick_file, shown
from tests.gui.user import LEFT_BUTTON, held_up, table
from textclf.workspace.reports import Plan
from textclf.workspace.tables import LESSONS, METHODS, Lab, TableSettings

PLANTS = "length,width,petals,kind\n" + "".join(
    f"{at * 0.37:.2f},{at * 7 % 11 + 0.5},{at % 3},{'ab'[(at > 14) != (at == 4)]}\n"
    for at in range(30)
)


@pytest.fixture
def page(user, workspace, tmp_path, monkeypatch):
    monkeypatch.setattr("textclf.workspace.tables._state_folder", lambda: tmp_path / "state")
    user.open(workspace.folder)
    user.type("Ctrl+0")
    return user.view.page("Tables")


@pytest.fixture
def open_table(user, page, tmp_path, monkeypatch):
    def open_(text):
        (tmp_path / "plants.csv").write_text(text)
        pick_file(monkeypatch, tmp_path / "plants.csv")
        user.type("Ctrl+Shift+B")
        return page.desk

    return open_


def retype(user, field, text):
    field.selectAll()
    QTest.keyClicks(field, text)
    user.rest()


def test_each_example_is_one_click_away(user, page):
    for name, lesson in LESSONS.items():
        user.type("Ctrl+J")
        user.click(page.gallery.cards[name])
        user.rest()
        views = page.texts.working, page.calculator.working, page.desk.query.working
        (answer,) = (
            one.conclusion
            for one in (*views, page.desk.picture)
            if one.isVisible() and one.conclusion.isVisible()
        )
        assert (page.title.text(), answer.text()) == (lesson.title, lesson.working().conclusion)
        assert user.window.grab().deviceIndependentSize().toSize().toTuple() == (1280, 720)
    assert not clashing_keys(user.window)
    assert not nameless_fields(page)


def test_the_working_follows_the_typed_row(user, page):
    page.open_lesson("weather")
    user.rest()
    query = page.desk.query
    assert [row[-1] for row in shown(query.working.steps.tables["Multiply"])] == [
        "0.0206",
        "0.00529",
    ]
    retype(user, query.fields[0], "foggy")
    assert "overcast" in query.working.warnings.text()
    retype(user, query.fields[0], "overcast")
    assert not query.working.warnings.isVisible()
    assert query.working.conclusion.text() == "The answer is yes, at 100.0%."
    page.desk.form.fields["zero"].setValue(0.01)
    user.rest()
    assert "0.357 × 0.01" in shown(query.working.steps.tables["Multiply"])[0][1]


def test_other_words_can_be_classified(user, page):
    user.type("Ctrl+Shift+J")
    retype(user, page.texts.text, "unknown")
    assert page.texts.working.conclusion.text() == "The answer is -, at 66.7%."
    retype(user, page.texts.text, " ")
    assert "type a few words" in page.texts.outcome.placeholder.advice.text()


def test_the_verdict_flips_with_k_and_the_neighbour_with_scaling(user, page):
    page.open_lesson("choosing-k")
    picture, form = page.desk.picture, page.desk.form
    for k, answer in ((1, "circle"), (5, "square"), (11, "circle")):
        form.fields["k"].setValue(k)
        user.rest()
        assert answer in picture.conclusion.text()
        assert len(shown(picture.neighbours)) == k
    page.open_lesson("scaling")
    user.rest()
    assert shown(picture.neighbours)[0][0] == "row 1"
    user.choose(form.fields["scaling"], "None")
    assert shown(picture.neighbours)[0][0] == "row 2"


@pytest.mark.parametrize("index", ["k-d tree", "Ball tree"])
def test_a_click_shows_neighbours_and_searched_leaves(user, page, index):
    page.open_lesson("choosing-k")
    picture, chart = page.desk.picture, page.desk.picture.chart
    user.choose(page.desk.form.fields["index"], index)
    user.type("Alt+Shift+V")
    before = chart.grab().toImage()
    assert chart.layers == {"regions", "cells", "index"}
    QTest.mouseClick(chart, LEFT_BUTTON, pos=chart.to_pixels.map(QPointF(9, 2.2)).toPoint())
    user.rest()
    assert shown(picture.neighbours)[0][:2] == ["row 19", "square"]
    assert "(searched)" in picture.nodes._items[chart.click.searched[0]].text(0)
    assert chart.grab().toImage() != before
    picture.nodes.setCurrentItem(picture.nodes.topLevelItem(0).child(0))
    assert chart.node == 1
    chart.setFocus()
    user.type("Left")
    assert 8.6 < chart.query.x() < 8.9
    user.type("Alt+Shift+W")
    assert user.dialog.windowTitle() == "The working"


def test_each_method_shows_what_it_learned(user, open_table):
    desk = open_table(PLANTS)
    for method in desk.lab.methods:
        user.choose(desk.form.method, METHODS[method])
        open_tab(user, desk.tabs, "What was learned")
        assert desk.learned.sheets == desk.lab.describe(TableSettings(method))
        open_tab(user, desk.tabs, "Picture")
        assert desk.picture.outcome.ready
    user.choose(desk.form.fields["metric"], "Cosine")
    assert "IB4 weighs attributes" in desk.picture.outcome.placeholder.advice.text()
    user.choose(desk.form.method, "kNN")
    user.choose(desk.form.fields["index"], "Ball tree")
    open_tab(user, desk.tabs, "What was learned")
    assert len(shown(desk.learned.tables["Distances computed"])) == 3


def test_types_and_the_target_can_be_corrected(user, open_table):
    desk = open_table(PLANTS)

    def types():
        return [row["Type"] for row in table(desk.data.columns)]

    assert types() == ["numeric", "numeric", "numeric (nominal?)", "nominal target"]
    user.click(desk.data.suggestions_button)
    user.rest()
    user.click_cell(desk.data.columns, 1, 0)
    user.type("Alt+Shift+I")
    assert types() == ["numeric", "ignored", "nominal", "nominal target"]
    open_tab(user, desk.tabs, "Picture")
    assert "two numeric" in desk.picture.outcome.placeholder.title.text()
    user.choose(desk.target, "length")
    assert types() == ["numeric target", "ignored", "nominal", "nominal"]
    results = evaluate(user, desk.bench, ["kNN", "Locally weighted regression"])
    assert "RMSE" in results.figures.sheets[0].headings
    open_tab(user, desk.tabs, "Data")
    user.click_cell(desk.data.columns, 3, 0)
    user.type("Alt+Shift+U")
    assert "is not a number" in user.view.page("Tables").problem.text.text()
    assert types()[3] == "nominal"


def test_a_file_that_needs_help_asks_for_it(user, page, open_table):
    open_table(PLANTS.replace("0.37", "lost"))
    assert "“Also missing”" in user.dialog.problem.text()
    assert "--" not in user.dialog.problem.text()
    user.dialog.missing.setText("lost")
    user.confirm()
    assert table(page.desk.data.columns)[0]["Missing"] == "1"


def test_a_mistyped_nominal_column_can_be_put_right(user, open_table):
    desk = open_table(PLANTS)
    user.type("Alt+Shift+D")
    user.dialog.nominal.setText("petls")
    user.confirm()
    assert user.dialog.nominal.text() == "petls"
    user.dialog.nominal.setText("petals")
    user.confirm()
    assert desk.lab.table.columns[2].kind == "nominal"
    user.type("Alt+Shift+D")
    user.dialog.nominal.clear()
    user.confirm()
    assert desk.lab.table.columns[2].kind == "numeric"


def test_typed_priors_count_once_the_field_is_left(user, page):
    page.open_lesson("weather")
    user.type()
    priors = page.desk.form.fields["prior"]
    priors.setFocus()
    retype(user, priors.lineEdit(), "yes=0.99,no=0.01")
    user.type("Tab")
    assert page.desk.query.working.conclusion.text().startswith("The answer is yes")


def test_a_row_of_the_table_is_worked_out(user, open_table):
    desk = open_table(PLANTS)
    user.click_cell(desk.data.rows, 20, 0)
    user.type("Return")
    assert [field.text() for field in desk.query.fields] == ["7.4", "8.5", "2"]
    assert "is b" in desk.query.working.conclusion.text()
    retype(user, desk.query.fields[0], "long")
    assert "is not a number" in desk.query.outcome.placeholder.advice.text()


def test_methods_are_compared_and_counts_list_their_rows(user, open_table, tmp_path, monkeypatch):
    desk = open_table(PLANTS)
    results = evaluate(user, desk.bench, ["1-R", "kNN"], "Leave-one-out")
    models = [TableSettings("one-r"), TableSettings("knn")]
    expected = Lab.open(tmp_path / "plants.csv").compare(models, Plan("loo")).summary()
    assert shown(results.figures.tables[expected.title]) == expected.rows
    user.click_cell(results.figures.tables[expected.title], 0, 2)
    assert [int(row["Row"]) for row in table(user.dialog.table)] == expected.ids_at(0, 2)
    user.dialog.close()
    open_tab(user, results, "Choose k")
    user.type("Ctrl+F9")
    assert desk.form.method.currentText() == "kNN"
    assert desk.form.fields["k"].value() == results.tunings["k"].sweep.best

    (tmp_path / "held.csv").write_text("kind,length,width,petals\nb,0.1,1,1\nb,9.9,1,1\n")
    pick_file(monkeypatch, tmp_path / "held.csv")
    user.type("Shift+F7", "F9")
    open_tab(user, results, "Figures")
    user.click_cell(results.figures.tables["By a test set"], 0, 2)
    (row,) = table(user.dialog.table)
    assert (row["Row"], row["length"], row["1-R"]) == ("1", "0.1", "✗ a")
    user.dialog.close()
    evaluate(user, desk.bench, ["kNN"], "The last rows")
    assert results.comparison.results[0].n == 8


def test_opening_can_be_cancelled(user, page, tmp_path):
    (tmp_path / "plants.csv").write_text(PLANTS)
    with held_up(user.view.hub.errands):
        page.open_file(tmp_path / "plants.csv")
        user.click(page.progress.cancel_button)
    user.rest()
    assert page.gallery.isVisible()
    assert not page.progress.isVisible()


def test_the_calculator_takes_numbers_as_people_write_them(user, page):
    user.type("Alt+Shift+C")
    calculator, answer = page.calculator, page.calculator.working.conclusion
    assert answer.text() == "The answer is healthy, at 79.1%."
    retype(user, calculator.fields[0][1], "65%")
    assert "add up to" in calculator.outcome.placeholder.advice.text()
    retype(user, calculator.fields[1][1], " ")
    assert answer.text() == "The answer is ill, at 98.4%."
    user.type("Alt+Shift+O", "Alt+Shift+H")
    retype(user, calculator.fields[0][3], "1/100")
    retype(user, calculator.fields[1][3], "0,9")
    assert answer.text() == "The answer is healthy, at 59.7%."
    retype(user, calculator.fields[0][4], "treat")
    retype(user, calculator.fields[1][4], "treat=0.5, wait=0.5")
    assert answer.text() == "The answer is treat, at 70.1%."
    retype(user, calculator.fields[0][2], "often")
    assert "not a probability" in calculator.outcome.placeholder.advice.text()


def test_undo_and_the_model_of_the_mail_are_off_among_tables(reader, stocked):
    reader.type("S", "Ctrl+0")
    reader.type("Ctrl+Z", "Ctrl+T")
    assert (stocked.status().labels["spam"], stocked.settings.is_textbook) == (4, False)
    reader.type("Ctrl+5")
    reader.type("Ctrl+Z")
    assert stocked.status().labels["spam"] == 3
