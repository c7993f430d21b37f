"""Opens an account, and signs in to it."""

import time
from collections.abc import Callable, Mapping
from contextlib import closing, suppress
from pathlib import Path
from typing import TypeVar

from textclf.corpora.accounts import maildirs, secrets
from textclf.corpora.accounts.account import Account
from textclf.corpora.accounts.mboxes import Mboxes
from textclf.corpora.accounts.postbox import Interrupted, Movable, Postbox, SignInNeeded
from textclf.errors import TextclfError
from textclf.progress import Progress

Result = TypeVar("Result")

PAUSES = (1.0, 4.0)  # seconds before each new try after a broken connection
_MOST_CONNECTIONS = 20  # for one job, even if each gets somewhere
_SHORTEST_WAIT = 1.0  # so that a server that always has news is not asked without a break
_TICK = 0.1
_WAITING = "Waiting for mail"


def open_postbox(account: Account, secret: str | None = None) -> Postbox:
    if not account.is_here:
        raise SignInNeeded("It was set up by another user or computer; add it again to connect.")
    if not account.path:
        from textclf.corpora.accounts.imap import Imap  # slow to import

        return Imap(account, secret or _secret(account))
    root = Path(account.path)
    if not root.exists():
        raise TextclfError(f"{root} does not exist; check the path.")
    for kind in (maildirs.Maildirs, Mboxes):
        if (postbox := kind(root)).folders():
            return postbox
    raise TextclfError(f"{root} holds no Maildir or mbox; import other files with `add`.")


def _secret(account: Account) -> str:
    if account.password_command:
        return secrets.from_command(account.password_command)
    if account.sign_in == "oauth2":
        from textclf.corpora.accounts import oauth

        return oauth.refreshed(account)
    if password := secrets.recall(account, secrets.PASSWORD):
        return password
    raise SignInNeeded("The keyring holds no password; sign in again.")


def sign_in(
    account: Account,
    secret: str | None,
    browse: Callable[[str], object] | None,
    check: bool,
    progress: Progress,
) -> None:
    """Keeps new secrets only once they have worked.

    `secret` is the password, or for OAuth2 the client secret. Without it, or for OAuth2 without
    `browse`, what is in the keyring serves.
    """
    new: dict[str, str | None] = {}
    key = None
    if account.host and not account.password_command:
        if account.sign_in == "password":
            new[secrets.PASSWORD] = key = secret
        elif browse:
            from textclf.corpora.accounts import oauth

            # Asked first, so that a missing keyring shows before the trip to the browser.
            kept = secrets.recall(account, secrets.CLIENT_SECRET)
            key, token = oauth.authorize(account, secret or kept, browse, progress)
            new = {secrets.CLIENT_SECRET: secret, secrets.REFRESH_TOKEN: token}
    if check:
        progress("Connecting", 0, 0)
        with closing(open_postbox(account, key)) as postbox:
            if account.allow_filing and not isinstance(postbox, Movable):
                raise TextclfError("An mbox is never written; add it without allowing filing.")
    for kind, value in new.items():
        if value:
            secrets.keep(account, kind, value)


def persistently(account: Account, job: Callable[[Postbox], Result], progress: Progress) -> Result:
    """Runs a job that can resume, on a new connection with a fresh token whenever one breaks."""
    pauses, connections = iter(PAUSES), 0
    progress("Connecting", 0, 0)
    postbox: Postbox | None = open_postbox(account)
    while True:
        try:
            postbox = postbox or open_postbox(account)
            with closing(postbox):
                return job(postbox)
        except Interrupted:
            connections += 1
            if postbox and postbox.downloaded and connections < _MOST_CONNECTIONS:
                pauses = iter(PAUSES)
            if (seconds := next(pauses, None)) is None:
                raise
            postbox = None
            pause(seconds, "Reconnecting", progress)


def pause(seconds: float, stage: str, progress: Progress) -> None:
    deadline = time.monotonic() + seconds
    while (left := deadline - time.monotonic()) > 0:
        progress(stage, 0, 0)
        time.sleep(min(left, _TICK))


def await_change(
    account: Account,
    stamps: Mapping[str, tuple[int, str]],
    longest: float,
    poll: float,
    progress: Progress,
) -> None:
    """Until an inbox is not as in `stamps`, or at most `longest` seconds.

    A server without IDLE, and one that fails, is left alone for `poll` seconds.
    """
    deadline = time.monotonic() + longest
    with suppress(TextclfError), closing(open_postbox(account)) as postbox:
        pause(_SHORTEST_WAIT, _WAITING, progress)
        while time.monotonic() < deadline:
            for name, known in stamps.items():
                opened = postbox.open(name)
                if opened.stamp and (opened.validity, opened.stamp) != known:
                    return
            if stamps and postbox.wait(deadline - time.monotonic(), progress):
                return
            pause(poll, _WAITING, progress)
        return
    pause(poll, _WAITING, progress)
