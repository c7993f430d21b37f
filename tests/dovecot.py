"""A real Dovecot on loopback, with its own configuration, certificate and mail."""

import imaplib
import os
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

import pytest
import trustme
from imapclient import IMAPClient

PASSWORD = "sesame-7491"
_BASE = "IMAP4rev1 SASL-IR LITERAL+ NAMESPACE SPECIAL-USE"
_CONFIGURATION = """
base_dir = {root}/run
state_dir = {root}/run
log_path = {root}/log
protocols = imap
listen = 127.0.0.1
ssl_cert = <{root}/server.pem
ssl_key = <{root}/server.pem
auth_mechanisms = plain xoauth2
auth_failure_delay = 0
default_internal_user = {internal}
default_internal_group = {internal_group}
default_login_user = {login}
first_valid_uid = 1
mail_location = maildir:~/mail
mail_fsync = never
mail_plugins = acl quota
mail_max_userip_connections = 100
passdb {{
  driver = static
  args = password={password}
}}
userdb {{
  driver = static
  args = uid={uid} gid={gid} home={root}/home/%u
}}
plugin {{
  acl = vfile
  acl_defaults_from_inbox = no
  quota = count:mail
  quota_vsizes = yes
}}
service anvil {{
  chroot =
  unix_listener anvil-auth-penalty {{
    mode = 0
  }}
}}
service imap-login {{
  chroot =
  service_count = 0
  inet_listener imap {{
    port = {port}
  }}
  inet_listener imaps {{
    port = {tls_port}
  }}
}}
namespace inbox {{
  inbox = yes
  prefix = {prefix}
  separator = {separator}
  mailbox Unwanted {{
    special_use = \\Junk
  }}
  mailbox Posted {{
    special_use = \\Sent
  }}
}}
protocol imap {{
  imap_capability = {capabilities}
}}
{extra}
"""


def _program() -> str:
    found = shutil.which("dovecot", path=f"{os.environ['PATH']}:/usr/sbin")
    version = found and subprocess.run([found, "--version"], capture_output=True).stdout
    if not version or not version.startswith(b"2.3."):  # 2.4 has another configuration language
        pytest.skip("needs dovecot-imapd 2.3")
    return found


def _free_ports() -> list[int]:
    with socket.create_server(("127.0.0.1", 0)) as a, socket.create_server(("127.0.0.1", 0)) as b:
        return [a.getsockname()[1], b.getsockname()[1]]


class Dovecot:
    def __init__(self, offers="MOVE UIDPLUS IDLE", prefix="", separator="/", extra=""):
        program = _program()
        import grp  # after the skip, since Windows has neither
        import pwd

        # Not under pytest's folder, which Dovecot's unprivileged processes could not enter.
        self.root = Path(tempfile.mkdtemp(prefix="dovecot-"))
        self.root.chmod(0o755)
        is_root = os.geteuid() == 0
        self.owner = pwd.getpwnam("nobody") if is_root else pwd.getpwuid(os.geteuid())
        self.port, self.tls_port = _free_ports()
        self.authority, self.ca_file = trustme.CA(), self.root / "ca.pem"
        self.authority.cert_pem.write_to_path(self.ca_file)
        certificate = self.authority.issue_cert("127.0.0.1")
        certificate.private_key_and_cert_chain_pem.write_to_path(self.root / "server.pem")
        (self.root / "home").mkdir()
        os.chown(self.root / "home", self.owner.pw_uid, self.owner.pw_gid)
        configuration = _CONFIGURATION.format(
            **vars(self),
            internal="dovecot" if is_root else self.owner.pw_name,
            internal_group="dovecot" if is_root else grp.getgrgid(self.owner.pw_gid).gr_name,
            login="dovenull" if is_root else self.owner.pw_name,
            uid=self.owner.pw_uid,
            gid=self.owner.pw_gid,
            password=PASSWORD,
            prefix=prefix,
            separator=separator,
            capabilities=f"{_BASE} {offers}",
            extra=extra,
        )
        (self.root / "conf").write_text(configuration)
        self._numbers = count()
        self._process = subprocess.Popen([program, "-F", "-c", self.root / "conf"])
        self._await_greeting()

    def _await_greeting(self):
        for _ in range(400):
            with suppress(OSError), imaplib.IMAP4("127.0.0.1", self.port, timeout=10):
                return
            if self._process.poll() is not None:
                break
            time.sleep(0.025)
        self.stop()
        pytest.fail("Dovecot did not start")

    def stop(self):
        self._process.terminate()
        self._process.wait()
        shutil.rmtree(self.root, ignore_errors=True)

    def new_user(self) -> "User":
        return User(self, f"user{next(self._numbers)}")


class User:
    """A mailbox, and the other mail client of its owner."""

    def __init__(self, server, name):
        self.server, self.name = server, name
        self.home = server.root / "home" / name / "mail"

    @contextmanager
    def client(self, folder=None):
        with IMAPClient("127.0.0.1", self.server.port, ssl=False, timeout=30) as client:
            client.socket().setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            client.login(self.name, PASSWORD)
            if folder:
                client.select_folder(folder)
            yield client

    def deliver(self, *mails, folder="INBOX", flags=()):
        with self.client() as client:
            if not client.folder_exists(folder):
                client.create_folder(folder)
            for mail in mails:
                client.append(folder, mail if isinstance(mail, bytes) else mail.encode(), flags)

    def move(self, subject, source, target, expunge=True):
        """As the oldest clients do it."""
        self.deliver(folder=target)
        with self.client(source) as client:
            uids = client.search(["UNDELETED", "SUBJECT", subject])
            assert uids
            client.copy(uids, target)
            client.delete_messages(uids)
            if expunge:
                client.expunge()

    def contents(self):
        """Sorted (subject, folder, flags) of every message in every folder."""
        found = []
        with self.client() as client:
            for marks, _, folder in client.list_folders():
                if b"\\Noselect" not in marks:
                    client.select_folder(folder, readonly=True)
                    for one in client.fetch(client.search(), ["ENVELOPE", "FLAGS"]).values():
                        flags = sorted(flag.decode() for flag in one[b"FLAGS"])
                        kept = " ".join(flag for flag in flags if flag != "\\Recent")
                        found.append((one[b"ENVELOPE"].subject.decode(), folder, kept))
        return sorted(found)

    def _folder(self, folder):
        return self.home if folder == "INBOX" else self.home / f".{folder}"

    def rebuild(self, folder):
        """Gives a folder a new UIDVALIDITY, and its messages their UIDs in the opposite order."""
        path = self._folder(folder)
        head, *lines = (path / "dovecot-uidlist").read_text().splitlines()
        validity = int(head.split()[1][1:]) + 1000
        rows = [f"{uid} :{line.partition(':')[2]}" for uid, line in enumerate(lines[::-1], 1)]
        for index in (*path.glob("dovecot.index*"), *self.home.glob("dovecot.list.index*")):
            index.unlink()
        header = f"3 V{validity} N{len(rows) + 1}"
        (path / "dovecot-uidlist").write_text("\n".join([header, *rows, ""]))

    def set_rights(self, folder, rights):
        (self._folder(folder) / "dovecot-acl").write_text(f"owner {rights}\n")
