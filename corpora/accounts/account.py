"""What an account is, and the providers' presets."""

import ipaddress
import os
import shlex
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from textclf.errors import TextclfError

SECURITIES = ("tls", "starttls", "none")
SIGN_INS = ("password", "oauth2")
_LONGEST_NAME = 100


class Provider(NamedTuple):
    title: str
    host: str
    sign_ins: tuple[str, ...]  # the usual one first
    advice: str
    authorize_url: str = ""
    token_url: str = ""
    scope: str = ""
    redirect_host: str = "127.0.0.1"


_MICROSOFT = "https://login.microsoftonline.com/common/oauth2/v2.0"
PROVIDERS = {
    "gmail": Provider(
        "Gmail",
        "imap.gmail.com",
        SIGN_INS,
        "Gmail needs an app password (myaccount.google.com/apppasswords) or OAuth2.",
        "https://accounts.google.com/o/oauth2/v2/auth?access_type=offline&prompt=consent",
        "https://oauth2.googleapis.com/token",
        "https://mail.google.com/",
    ),
    "outlook": Provider(
        "Outlook",
        "outlook.office365.com",
        ("oauth2",),
        "Outlook allows only OAuth2, with the client id of an app that you register in Entra.",
        f"{_MICROSOFT}/authorize",
        f"{_MICROSOFT}/token",
        "https://outlook.office.com/IMAP.AccessAsUser.All offline_access",
        "localhost",
    ),
    "icloud": Provider(
        "iCloud",
        "imap.mail.me.com",
        ("password",),
        "iCloud needs an app-specific password (account.apple.com).",
    ),
    "fastmail": Provider(
        "Fastmail",
        "imap.fastmail.com",
        ("password",),
        "Fastmail needs an app password (Settings, Privacy & Security).",
    ),
}


@dataclass(frozen=True)
class Account:
    """An IMAP account, or with `path` local mail. It holds no secret."""

    name: str
    provider: str = ""  # a key of PROVIDERS, which fills in what is left empty
    host: str = ""
    port: int = 0  # 0 for the usual one
    user: str = ""
    security: str = "tls"
    ca_file: str = ""  # certificates to trust in place of the system's
    sign_in: str = ""  # one of SIGN_INS
    password_command: str = ""  # prints the password, or for OAuth2 an access token
    client_id: str = ""
    authorize_url: str = ""
    token_url: str = ""
    scope: str = ""
    daily_megabytes: int = 1000  # Gmail suspends IMAP at 2,500, counting the user's other clients
    path: str = ""  # a Maildir, an mbox, or a folder of either
    allow_filing: bool = False  # in a Maildir; an IMAP account always allows it
    automatic: bool = False  # file after each sync
    excluded: tuple[str, ...] = ()  # folders that are not read, with those inside them
    home: str = field(default="", repr=False, compare=False)  # the workspace it was added in
    key: str = field(default="", repr=False)  # random; ties a workspace to the user's configuration

    @property
    def preset(self) -> Provider | None:
        by_host = (one for one in PROVIDERS.values() if one.host == self.host.lower())
        return PROVIDERS.get(self.provider) or next(by_host, None)

    @property
    def is_here(self) -> bool:
        """False for one that the workspace names, but this user's configuration does not."""
        return bool(self.host or self.path)

    @property
    def address(self) -> str:
        return self.path or (f"imap://{self.user}@{self.host}" if self.host else "")

    @property
    def can_file(self) -> bool:
        return self.allow_filing if self.path else self.is_here

    @property
    def why_not_filed(self) -> str:
        way_out = (
            f"if it is a Maildir, run `textclf account set {shlex.quote(self.name)} --allow-filing`"
            if self.is_here
            else "it is not set up on this computer, so add it again"
        )
        return f"Filing is not allowed in {self.name}; {way_out}."

    def as_json(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "key"}

    def completed(self) -> "Account":
        """With the preset and the defaults filled in. Refuses what cannot work or is unsafe."""
        name = self.name.strip()
        if not 0 < len(name) <= _LONGEST_NAME or not name.isprintable():
            raise TextclfError(f"An account needs a name of 1 to {_LONGEST_NAME} characters.")
        named = replace(self, name=name, excluded=tuple(self.excluded))
        return _local(named) if self.path else _remote(named)


def _absolute(path: str) -> str:
    return path and os.path.normpath(Path(path).expanduser().absolute())


def _local(account: Account) -> Account:
    if account.host or account.provider:
        raise TextclfError("An account is either a server or a local path; give only one.")
    if account.automatic and not account.allow_filing:
        raise TextclfError("Automatic filing in a Maildir needs filing to be allowed there.")
    return replace(account, path=_absolute(account.path))


def _remote(account: Account) -> Account:
    if account.provider and account.provider not in PROVIDERS:
        raise TextclfError(f"The providers are {', '.join(PROVIDERS)}, not {account.provider!r}.")
    preset = account.preset or Provider("", "", SIGN_INS, "")
    account = replace(
        account,
        host=account.host.strip() or preset.host,
        port=account.port or (993 if account.security == "tls" else 143),
        user=account.user.strip(),
        ca_file=_absolute(account.ca_file),
        sign_in=account.sign_in or ("oauth2" if account.client_id else preset.sign_ins[0]),
        authorize_url=account.authorize_url or preset.authorize_url,
        token_url=account.token_url or preset.token_url,
        scope=account.scope or preset.scope,
    )
    if not (account.host and account.user and (account.host + account.user).isprintable()):
        raise TextclfError("An account needs a user and a host or provider, or else a local path.")
    if not 0 < account.port < 1 << 16:
        raise TextclfError(f"A port is from 1 to 65535, not {account.port}.")
    if account.security not in SECURITIES:
        raise TextclfError(f"Security is tls, starttls or none, not {account.security!r}.")
    if account.security == "none" and not _is_loopback(account.host):
        raise TextclfError(
            f"Without TLS the password would reach {account.host} unprotected; use tls or starttls."
        )
    if account.daily_megabytes < 1:
        raise TextclfError("The daily budget must be at least 1 MB.")
    if account.sign_in not in preset.sign_ins:
        raise TextclfError(preset.advice or f"Sign in by {' or '.join(SIGN_INS)}.")
    if account.sign_in == "oauth2" and not account.password_command:
        if not account.client_id:
            raise TextclfError(f"OAuth2 needs your own client id. {preset.advice}".strip())
        if not all(u.startswith("https://") for u in (account.authorize_url, account.token_url)):
            raise TextclfError("OAuth2 needs the https addresses for authorizing and for tokens.")
    return account


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"
