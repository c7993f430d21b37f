"""Passwords and tokens, from the system's keyring or the user's command."""

import subprocess
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from types import ModuleType

from textclf.corpora.accounts.account import Account
from textclf.corpora.accounts.postbox import SignInNeeded

PASSWORD, REFRESH_TOKEN, CLIENT_SECRET = "password", "refresh token", "client secret"
_COMMAND_SECONDS = 120  # it may ask for a passphrase
_PIECE = 1200  # characters; Windows keeps 1,280, and Microsoft's tokens can be longer


def _entry(account: Account, kind: str, piece: int) -> tuple[str, str]:
    return f"textclf {kind}" + f" {piece + 1}" * bool(piece), account.key


@contextmanager
def _keyring() -> Iterator[ModuleType]:
    import keyring  # slow to import
    from keyring.errors import KeyringError

    try:
        yield keyring
    except KeyringError as error:
        raise SignInNeeded(
            "The system's keyring is missing or locked; unlock it, or use a password command."
        ) from error


def _pieces(account: Account, kind: str) -> list[str]:
    pieces: list[str] = []
    with _keyring() as keyring:
        while piece := keyring.get_password(*_entry(account, kind, len(pieces))):
            pieces.append(piece)
            if len(piece) != _PIECE:
                break
    return pieces


def recall(account: Account, kind: str) -> str | None:
    return "".join(_pieces(account, kind)) or None


def keep(account: Account, kind: str, secret: str) -> None:
    before = len(_pieces(account, kind))
    starts = range(0, len(secret), _PIECE)
    with _keyring() as keyring:
        for piece, start in enumerate(starts):
            keyring.set_password(*_entry(account, kind, piece), secret[start : start + _PIECE])
        for piece in range(len(starts), before):
            keyring.delete_password(*_entry(account, kind, piece))


def drop(account: Account) -> None:
    for kind in (PASSWORD, REFRESH_TOKEN, CLIENT_SECRET):
        with suppress(SignInNeeded):
            keep(account, kind, "")


def from_command(command: str) -> str:
    """The first line that it prints. Its output is never quoted, since it may hold the secret."""
    try:
        result = subprocess.run(command, shell=True, capture_output=True, timeout=_COMMAND_SECONDS)
    except subprocess.TimeoutExpired:
        failure = f"gave no answer in {_COMMAND_SECONDS} seconds"
    else:
        lines = result.stdout.splitlines()
        if not result.returncode and lines and lines[0]:
            return lines[0].decode("utf-8-sig", "replace")  # Notepad may have saved it
        failure = f"ended with status {result.returncode}" if result.returncode else "was silent"
    raise SignInNeeded(f"The password command {failure}; try it in a terminal.")
