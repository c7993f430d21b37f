"""Samples of the messages. The order of their digests is as good as a shuffle, and lasts."""

import numpy as np

from textclf.sparse import Array, distinct
from textclf.store.database import Database, listed

_FEW = 5  # times the number that is wanted


def _ids(database: Database, sql: str, *parameters: object) -> Array:
    return np.array([id_ for (id_,) in database.rows(sql, *parameters)], np.int64)


def shuffled(database: Database, count: int) -> Array:
    return _ids(database, "SELECT id FROM messages WHERE +present ORDER BY digest LIMIT ?", count)


def unlabelled(database: Database, ids: Array, count: int, start: bytes) -> Array:
    """Of the `ids` without a label, the newest, and as many in shuffled order from a digest on."""
    if len(ids) > _FEW * count:
        rows = "messages WHERE NOT EXISTS"
        rows += " (SELECT 1 FROM labels WHERE message = id AND class IS NOT NULL)"
    else:  # walking an index would pass nearly every message to find them
        rows = f"messages NOT INDEXED WHERE id IN (SELECT value FROM json_each('{listed(ids)}'))"
    select = f"SELECT id FROM {rows} AND {{}} ORDER BY {{}} LIMIT ?"
    newest = _ids(database, select.format("present", "date DESC, id"), count)
    later = _ids(database, select.format("+present AND digest >= ?", "digest"), start, count)
    earlier = _ids(
        database, select.format("+present AND digest < ?", "digest"), start, count - len(later)
    )
    return distinct(np.concatenate([newest, later, earlier]))[0]
