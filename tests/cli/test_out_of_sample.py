import json

import pytest


def test_every_command_shows_a_labelled_message_as_if_it_had_no_label(records, filled, tmp_path):
    common = "--workspace", filled.folder, "--model", "bayes"
    filled.label([7], None)
    expected = pytest.approx(records("explain", 7, *common)[0]["posteriors"], rel=1e-9, abs=0)
    filled.undo()

    def seventh(rows):
        return next(row["posteriors"] for row in rows if row["id"] == 7)

    (explained,) = records("explain", 7, *common)
    assert explained["posteriors"] == expected
    assert records("explain", filled.summaries([7])[0].source, *common) == [explained]
    for order in ("date", "interesting", "doubtful"):
        assert seventh(records("list", "--order", order, *common)) == expected
    file = tmp_path / "out.jsonl"
    records("evaluate", "--protocol", "loo", "--predictions", file, *common)
    assert seventh(map(json.loads, file.read_text(encoding="utf-8").splitlines())) == expected
    records("export", file, 7, *common)
    row = json.loads(file.read_text(encoding="utf-8"))
    assert {name: row[f"textclf_p({name})"] for name in explained["posteriors"]} == expected
