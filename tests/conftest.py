import os

import pytest

from tests.made_up import write_mailbox
from textclf.workspace import ReadOptions, Workspace


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """CI has everything that the tests need, so a skip there would hide a gap."""
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", str(report.longrepr)
    return report


@pytest.fixture(autouse=True)
def _away_from_the_users_files(tmp_path, monkeypatch):
    monkeypatch.setenv("TEXTCLF_WORKSPACE", str(tmp_path / "workspace"))
    monkeypatch.setenv("TEXTCLF_CONFIG", str(tmp_path / "config"))
    for kind in ("CONFIG", "DATA", "STATE"):
        monkeypatch.setenv(f"XDG_{kind}_HOME", str(tmp_path / "home" / kind.lower()))


@pytest.fixture
def workspace():
    with Workspace() as opened:
        yield opened


@pytest.fixture
def mailbox(tmp_path):
    return write_mailbox(tmp_path / "mail")


@pytest.fixture
def filled(workspace, mailbox):
    workspace.add(mailbox, ReadOptions(labels_from_folders=True))
    return workspace
