import numpy as np
import pytest

from textclf.store import sampling


@pytest.mark.parametrize("start", [b"\x00", b"\x80", b"\xff\xff"])
def test_few_and_many_unlabelled_messages_are_sampled_alike(filled, monkeypatch, start):
    ids = np.arange(1, 61, 2)
    filled.label(ids.tolist(), None)
    samples = []
    for few in (0, 100):
        monkeypatch.setattr(sampling, "_FEW", few)
        samples.append(sampling.unlabelled(filled._database, ids, 4, start).tolist())
    assert samples[0] == samples[1]
    assert set(filled.ids()[np.isin(filled.ids(), ids)][:4]) < set(samples[0]) < set(ids)
