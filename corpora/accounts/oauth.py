"""OAuth2 for a desktop program: the browser, a loopback redirect and PKCE (RFC 8252)."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler
from secrets import token_urlsafe
from socketserver import TCPServer
from typing import Any
from urllib.parse import parse_qsl, urlsplit

import requests
from authlib.integrations.requests_client import OAuth2Session, OAuthError

from textclf.corpora.accounts import secrets
from textclf.corpora.accounts.account import Account
from textclf.corpora.accounts.postbox import Interrupted, SignInNeeded
from textclf.progress import Progress

_BROWSER_SECONDS = 600
_REQUEST_SECONDS = 30


@contextmanager
def _session(account: Account, client_secret: str | None, **options: Any) -> Iterator[Any]:
    method = "client_secret_post" if client_secret else "none"
    try:
        with OAuth2Session(
            account.client_id,
            client_secret,
            token_endpoint_auth_method=method,
            default_timeout=_REQUEST_SECONDS,
            **options,
        ) as session:
            yield session
    except OAuthError as error:
        raise SignInNeeded(f"The provider refused the sign-in ({error}); sign in again.") from None
    except requests.RequestException as error:
        raise Interrupted(
            f"{account.token_url} gave no token ({type(error).__name__}); check the connection."
        ) from None


def authorize(
    account: Account, client_secret: str | None, show: Callable[[str], object], progress: Progress
) -> tuple[str, str]:
    """Has `show` open the provider's page. Returns an access token and a refresh token."""
    verifier, state = token_urlsafe(64), token_urlsafe(24)
    answer: dict[str, str] = {}

    class Redirect(BaseHTTPRequestHandler):
        timeout = 2  # browsers open connections that they never use

        def do_GET(self) -> None:
            query = dict(parse_qsl(urlsplit(self.path).query))
            if query.get("state") != state:
                self.send_error(404)
                return
            answer.update(query)
            self.send_response(200)
            self.send_header("Content-Type", "text/plain")
            self.end_headers()
            self.wfile.write(b"You can close this page and go back to textclf.")

        def log_message(self, format: str, *arguments: Any) -> None:
            """The address holds the code, which belongs in no log."""

    host = account.preset.redirect_host if account.preset else "127.0.0.1"
    with (
        # HTTPServer would ask DNS for its name, and on Windows let others share its port.
        TCPServer(("127.0.0.1", 0), Redirect) as server,
        _session(
            account,
            client_secret,
            scope=account.scope,
            redirect_uri=f"http://{host}:{server.server_address[1]}",
            code_challenge_method="S256",
        ) as session,
    ):
        address, _ = session.create_authorization_url(
            account.authorize_url, state, verifier, login_hint=account.user
        )
        show(address)
        server.timeout, deadline = 0.1, time.monotonic() + _BROWSER_SECONDS
        while not answer and time.monotonic() < deadline:
            progress("Waiting for the browser", 0, 0)
            server.handle_request()
        if "code" not in answer:
            reason = answer.get("error", "no answer from the browser")
            raise SignInNeeded(f"The sign-in was not completed ({reason}); try again.")
        token = session.fetch_token(
            account.token_url,
            grant_type="authorization_code",
            code=answer["code"],
            code_verifier=verifier,
            verify=account.ca_file or True,
        )
    if not (token.get("access_token") and token.get("refresh_token")):
        raise SignInNeeded("The provider gave no lasting token; add offline access to the scope.")
    return token["access_token"], token["refresh_token"]


def refreshed(account: Account) -> str:
    """A new access token."""
    if not (old := secrets.recall(account, secrets.REFRESH_TOKEN)):
        raise SignInNeeded("The keyring holds no token; sign in again.")
    with _session(account, secrets.recall(account, secrets.CLIENT_SECRET)) as session:
        token = session.refresh_token(account.token_url, old, verify=account.ca_file or True)
    if token.get("refresh_token", old) != old:  # Microsoft replaces it at each use
        secrets.keep(account, secrets.REFRESH_TOKEN, token["refresh_token"])
    return str(token.get("access_token", ""))
