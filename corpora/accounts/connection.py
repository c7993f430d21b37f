"""A signed-in IMAP connection, and its failures in words that name the way out."""

import imaplib
import re
import socket
import ssl
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from imapclient import IMAPClient, SocketTimeout

from textclf.corpora.accounts.account import Account
from textclf.corpora.accounts.postbox import Interrupted, Refused, SignInNeeded
from textclf.errors import TextclfError

_TIMEOUT = SocketTimeout(connect=20, read=120)
# The codes of RFC 5530, and what Gmail and Outlook say in their place.
_BUSY = re.compile(
    r"\[(?:THROTTLED|UNAVAILABLE|INUSE)\]|is throttled|too many simultaneous|bandwidth limits"
    r"|authenticated but not connected",
    re.IGNORECASE,
)
_EXPIRED = re.compile(r"\[(?:EXPIRED|AUTHENTICATIONFAILED)\]|AccessTokenExpired", re.IGNORECASE)
_LONGEST_QUOTE = 200


class Client(IMAPClient):  # type: ignore[misc]
    def stop_tracing(self) -> None:
        """The trace hands SASL's secrets and all mail to `logging`."""
        self._imap.debug = 0

    def ask_capabilities(self) -> frozenset[str]:
        """Many servers name MOVE and UIDPLUS only after login."""
        self._cached_capabilities = self._do_capabilites()
        return frozenset(name.decode() for name in self._cached_capabilities)

    def take_copy_uids(self) -> list[bytes]:
        """The COPYUID codes since the last call. MOVE sends them untagged (RFC 6851, 4.3)."""
        return list(self._imap.untagged_responses.pop("COPYUID", []))


def _quoted(error: Exception, secret: str = "") -> str:
    text = re.sub(r"^b['\"]|['\"]$| \([\d.+ ]+ secs\)\.?", "", str(error))
    if len(secret) > 3:  # before the cut, which would leave the start of a long token
        text = text.replace(secret, "…")
    return text[:_LONGEST_QUOTE].rstrip(".")


@contextmanager
def explained(host: str) -> Iterator[None]:
    try:
        yield
    except imaplib.IMAP4.readonly:
        raise Refused("The folder is read-only on the server; check its rights.") from None
    except (imaplib.IMAP4.abort, OSError) as error:
        raise Interrupted(
            f"The connection to {host} broke ({_quoted(error)}); try again later."
        ) from None
    except imaplib.IMAP4.error as error:
        said = _quoted(error)
        if _BUSY.search(said) or _EXPIRED.search(said):
            raise Interrupted(f"{host} cannot serve now ({said}); try again later.") from None
        if "[OVERQUOTA]" in said.upper():
            raise Refused(f"The mailbox is full ({said}); free some space.") from None
        raise Refused(f"{host} refused ({said}); check the folder in your mail client.") from None


def connect(account: Account, secret: str) -> Client:
    client = _reach(account)
    try:
        with explained(account.host):
            _sign_in(client, account, secret)
    except BaseException:
        hang_up(client)
        raise
    return client


def hang_up(client: Client) -> None:
    with suppress(OSError):
        client.shutdown()


def _verifying(account: Account) -> ssl.SSLContext:
    try:
        context = ssl.create_default_context(cafile=account.ca_file or None)
    except OSError:
        raise TextclfError(f"{account.ca_file} holds no certificate; name a PEM file.") from None
    if sys.platform == "darwin" and not account.ca_file:  # Python does not read the Keychain
        from requests.utils import DEFAULT_CA_BUNDLE_PATH

        context.load_verify_locations(DEFAULT_CA_BUNDLE_PATH)
    return context


def _reach(account: Account) -> Client:
    place = f"{account.host}:{account.port}"
    context = None if account.security == "none" else _verifying(account)
    client = None
    try:
        client = Client(
            account.host,
            account.port,
            ssl=account.security == "tls",
            ssl_context=context,
            timeout=_TIMEOUT,
        )
        client.stop_tracing()
        # A command goes out in pieces, each of which would wait for the one before to be acked.
        client.socket().setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        if account.security == "starttls":
            client.starttls(context)
    except (OSError, UnicodeError, imaplib.IMAP4.error) as error:
        if client:
            hang_up(client)
        raise _unreached(place, error) from None
    return client


def _unreached(place: str, error: Exception) -> TextclfError:
    if isinstance(error, ssl.SSLCertVerificationError):
        return TextclfError(
            f"The certificate of {place} cannot be trusted ({error.verify_message.rstrip('.')});"
            " check the host's name, or give your own server's certificate as the CA file."
        )
    is_cut = isinstance(error, imaplib.IMAP4.abort | ssl.SSLEOFError)
    if isinstance(error, ssl.SSLError | imaplib.IMAP4.error) and not is_cut:
        return TextclfError(
            f"{place} does not answer as expected ({_quoted(error)}); check the port and security."
        )
    reason = getattr(error, "strerror", None) or _quoted(error)
    return Interrupted(f"Cannot reach {place} ({reason}); check the host, port and network.")


def _sign_in(client: Client, account: Account, secret: str) -> None:
    try:
        if account.sign_in == "oauth2":
            # A refusal comes as a second challenge, which must be answered with nothing.
            answers = iter([f"user={account.user}\x01auth=Bearer {secret}\x01\x01"])
            client.sasl_login("XOAUTH2", lambda _: next(answers, ""))
        elif (account.user + secret).isascii() and secret.isprintable():
            client.login(account.user, secret)
        else:
            client.plain_login(account.user, secret)
    except imaplib.IMAP4.error as error:
        if isinstance(error.__context__, imaplib.IMAP4.abort):
            raise error.__context__ from None
        if _BUSY.search(str(error)):
            raise
        advice = account.preset.advice if account.preset else ""
        what = "token" if account.sign_in == "oauth2" else "password"
        said = _quoted(error, secret)
        raise SignInNeeded(
            f"{account.host} refused the user or {what} ({said}); sign in again. {advice}".strip()
        ) from None
