"""Accounts live in the user's own configuration; a workspace holds only a name and a random key.

So someone else's workspace can neither run a command, nor send a password to a host of its
choice, nor name a folder to read or file in.
"""

import hashlib
import json
import os
import re
from pathlib import Path

from textclf.corpora.accounts.account import Account
from textclf.errors import TextclfError

_KEY = re.compile("[0-9a-f]{32}")


def new_key() -> str:
    return os.urandom(16).hex()


def _folder() -> Path:
    import platformdirs

    own = os.environ.get("TEXTCLF_CONFIG")
    return Path(own) if own else platformdirs.user_config_path("textclf", appauthor=False)


def _file(key: str) -> Path:
    return _folder() / "accounts" / f"{key if _KEY.fullmatch(key) else 'none'}.json"


def lock_file(account: Account) -> Path:
    """One for each mailbox, since two workspaces that copy a message at once would double it."""
    mailbox = ascii((account.address, account.port)).encode()
    return _folder() / "locks" / hashlib.sha256(mailbox).hexdigest()[:32]


def load(name: str, key: str) -> Account:
    file = _file(key)
    try:
        return Account(**json.loads(file.read_bytes()) | {"name": name, "key": key}).completed()
    except FileNotFoundError:
        return Account(name)
    except (OSError, ValueError, TypeError, AttributeError) as error:
        raise TextclfError(f"{file} cannot be read ({error}); correct or delete it.") from error


def save(account: Account) -> None:
    file = _file(account.key)
    file.parent.mkdir(0o700, parents=True, exist_ok=True)
    unfinished = file.with_suffix(".new")
    unfinished.touch(0o600)
    unfinished.write_text(json.dumps(account.as_json(), indent=2) + "\n", "utf-8")
    unfinished.replace(file)


def delete(account: Account) -> None:
    _file(account.key).unlink(missing_ok=True)
