"""Which labels are the most likely to be wrong."""

import numpy as np

from textclf.models.base import Setup
from textclf.sparse import Array


def most_doubtful_first(ids: Array, odds: Array, given: Array, setup: Setup) -> Array:
    """The ids by the odds against their labels.

    `odds` are by id and class, from verdicts that did not use the labels. NaN is no opinion, as on
    the only example of a class.
    """
    against = -odds[ids, given]
    if setup.junk is not None:
        coarse = np.isnan(against) & (given == setup.ham)
        against[coarse] = odds[ids[coarse], setup.junk]
    against[np.isnan(against)] = -np.inf
    ranked: Array = ids[np.argsort(-against, kind="stable")]
    return ranked
