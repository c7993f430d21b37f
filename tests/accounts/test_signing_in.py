import base64
import hashlib
import json
import logging
import shutil
import ssl
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.error import HTTPError
from urllib.parse import parse_qsl, urlsplit
from urllib.request import ProxyHandler, build_opener

import keyring
import pytest
from keyring.backends import fail

from tests.accounts.helpers import note, synced
from tests.dovecot import PASSWORD
from textclf.corpora.accounts import secrets
from textclf.errors import Cancelled, TextclfError
from textclf.workspace import Account, SignInNeeded, Workspace


@pytest.fixture
def account(servers):
    user = servers().new_user()
    user.deliver(note("one"))
    where = {"host": "127.0.0.1", "port": user.server.tls_port, "user": user.name}
    return Account("home", ca_file=str(user.server.ca_file), **where)


def _written(folder):
    return b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file())


@pytest.mark.parametrize("security", ["tls", "starttls"])
def test_the_password_goes_only_to_the_keyring(
    servers, workspace, account, vault, tmp_path, caplog, security
):
    caplog.set_level(logging.DEBUG)
    port = account.port if security == "tls" else servers().port
    workspace.add_account(replace(account, security=security, port=port), PASSWORD)
    assert synced(workspace).added == 1
    assert list(vault.values()) == [PASSWORD]
    assert PASSWORD.encode() not in _written(tmp_path) + caplog.text.encode()
    workspace.remove_account("home")
    assert (vault, workspace.accounts(), workspace.status().messages) == ({}, [], 1)


@pytest.mark.parametrize("security", ["tls", "starttls"])
@pytest.mark.parametrize("wrong", [{"ca_file": ""}, {"host": "localhost"}], ids=["issuer", "name"])
def test_a_bad_certificate_is_named(servers, workspace, account, security, wrong):
    port = account.port if security == "tls" else servers().port
    with pytest.raises(TextclfError, match=r"certificate of .* cannot be trusted"):
        workspace.add_account(replace(account, security=security, port=port, **wrong), PASSWORD)
    assert workspace.accounts() == []


@pytest.mark.parametrize("password", ["not-it", "heslo-žába"])
def test_a_bad_password_is_named_and_not_kept(workspace, account, vault, password):
    with pytest.raises(SignInNeeded, match="refused the user or password") as refusal:
        workspace.add_account(account, password)
    assert password not in str(refusal.value)
    assert (vault, workspace.accounts()) == ({}, [])


def test_a_password_that_stops_working_ends_watching(workspace, account, vault):
    workspace.add_account(account, "old", check=False)
    (report,) = workspace.watch("home")
    assert report.needs_sign_in
    workspace.change_account(workspace.account("home"), PASSWORD)
    assert synced(workspace).added == 1


def test_a_missing_keyring_or_failing_command_is_named(workspace, account, monkeypatch):
    monkeypatch.setattr(keyring.core, "_keyring_backend", fail.Keyring())
    with pytest.raises(TextclfError, match="use a password command"):
        workspace.add_account(account, PASSWORD)
    with pytest.raises(TextclfError, match="ended with status 3") as refusal:
        workspace.add_account(replace(account, password_command="echo hunter2; exit 3"))
    assert "hunter2" not in str(refusal.value)


def test_someone_elses_workspace_runs_nothing(workspace, account, tmp_path, monkeypatch):
    command = f"touch {tmp_path}/ran; echo {PASSWORD}"
    workspace.add_account(replace(account, password_command=command), check=False)
    assert b"touch" not in _written(workspace.folder)
    shutil.copytree(workspace.folder, tmp_path / "sent")
    monkeypatch.setenv("TEXTCLF_CONFIG", str(tmp_path / "other user"))
    with Workspace(tmp_path / "sent") as received:
        assert "add it again" in received.sync()[0].error
        assert not (tmp_path / "ran").exists()
        received.add_account(account, PASSWORD)
        assert synced(received).added == 1


def test_presets_and_refusals():
    assert Account("a", "gmail", user="a@example.org").completed().host == "imap.gmail.com"
    assert Account("a", "outlook", user="a", client_id="c").completed().sign_in == "oauth2"
    for settings, why in [
        ({"provider": "outlook", "sign_in": "password"}, "only OAuth2"),
        ({"provider": "outlook"}, "your own client id"),
        ({"host": "mail.example.org", "security": "none"}, "unprotected"),
        ({"host": "mail.example.org", "client_id": "c", "token_url": "http://x"}, "https"),
        ({"host": "mail.example.org", "port": 70000}, "port"),
        ({}, "host"),
    ]:
        with pytest.raises(TextclfError, match=why):
            Account("a", user="ana", **settings).completed()


@pytest.fixture
def provider(servers, account, monkeypatch):
    """A stand-in for a token service. Its Dovecot takes the password as an access token."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")

    class Tokens(BaseHTTPRequestHandler):
        def do_POST(self):
            form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
            hashed = hashlib.sha256(form.get("code_verifier", "").encode()).digest()
            proved = base64.urlsafe_b64encode(hashed).rstrip(b"=").decode() == server.challenge
            good = form["client_secret"] == "hush" and (
                (form.get("code") == "granted" and proved)
                or form.get("refresh_token") == f"refresh-{server.issued}"
            )
            server.issued += good
            tokens = {"access_token": server.access, "refresh_token": f"refresh-{server.issued}"}
            self.send_response(200 if good else 400)
            self.end_headers()
            self.wfile.write(json.dumps(tokens if good else {"error": "invalid_grant"}).encode())

        def log_message(self, *_):
            pass

    def browse(address, answer="code=granted"):
        query = dict(parse_qsl(urlsplit(address).query))
        server.challenge = query["code_challenge"]

        def visit():
            for state in ("of-another-page", query["state"]):
                try:
                    browser.open(f"{query['redirect_uri']}/?{answer}&state={state}").close()
                except HTTPError as refusal:
                    refusal.close()

        threading.Thread(target=visit).start()

    browser, context = build_opener(ProxyHandler({})), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    servers().authority.issue_cert("127.0.0.1").configure_cert(context)
    with HTTPServer(("127.0.0.1", 0), Tokens) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        server.issued, server.access, server.browse = 0, PASSWORD, browse
        url = f"https://127.0.0.1:{server.server_port}/"
        server.account = replace(account, client_id="me", authorize_url=url, token_url=url)
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def test_oauth2_signs_in_and_refreshes(workspace, provider, vault, tmp_path):
    workspace.add_account(provider.account, "hush", browse=provider.browse)
    assert synced(workspace).added == 1
    synced(workspace)
    assert sorted(vault.values()) == ["hush", "refresh-3"]
    assert b"refresh-" not in _written(tmp_path)
    provider.access = "stale"
    assert "refused the user or token" in workspace.sync()[0].error
    provider.issued, provider.access = 100, PASSWORD  # revoked
    (report,) = workspace.sync()
    assert report.needs_sign_in
    assert "invalid_grant" in report.error
    workspace.change_account(workspace.account("home"), browse=provider.browse)
    synced(workspace)


def test_oauth2_can_be_denied_or_cancelled(workspace, provider):
    def cancel(*_):
        raise Cancelled

    with pytest.raises(SignInNeeded, match="access_denied"):
        workspace.add_account(
            provider.account, browse=lambda url: provider.browse(url, "error=access_denied")
        )
    with pytest.raises(Cancelled):
        workspace.add_account(provider.account, browse=len, progress=cancel)
    assert workspace.accounts() == []


def test_a_long_token_is_kept_in_pieces_that_windows_takes(vault):
    account = Account("home", key="a key")
    for length in (3000, 2400, 1200, 10, 1201):
        token = "".join(map(str, range(length)))[:length]
        secrets.keep(account, secrets.REFRESH_TOKEN, token)
        assert secrets.recall(account, secrets.REFRESH_TOKEN) == token
        assert max(map(len, vault.values())) <= 1280
    secrets.drop(account)
    assert vault == {}
