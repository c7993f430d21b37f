from dataclasses import replace

import pytest

from tests.accounts.conftest import vault  # noqa: F401
from tests.cli.conftest import records, run  # noqa: F401


@pytest.fixture
def used(filled):
    """A workspace with some of everything that a user decides."""
    filled.label([1, 2], "bills")
    filled.edit_class("bills", name="invoices", colour="#123456")
    filled.label([3], None)
    filled.label([4], "spam")
    filled.undo()
    filled.set_rule("block", "example.com")
    filled.configure(replace(filled.settings, k=3))
    filled.mark_done([5])
    filled.remove([6])
    return filled
