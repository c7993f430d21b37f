def test_the_survey_finds_the_same_doubtful_labels_and_serves_while_stale(filled):
    wrong = filled.summaries(filled.ids()[:1])[0]
    filled.label([wrong.id], next(name for name in filled.status().labels if name != wrong.given))
    ranked = filled.doubtful_by_last_survey().tolist()
    assert ranked[0] == wrong.id
    assert ranked[:10] == filled.doubtful()[:10].tolist()

    filled.label([wrong.id], wrong.given)
    assert filled.doubtful_by_last_survey()[0] != wrong.id
    assert filled.last_survey().revision < filled.revision()
