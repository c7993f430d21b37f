"""Stores a workspace of the present format, and what the present code reads in it.

Run `python -m tests.safety.releasing` once for each release with a new format, and commit the file.
"""

import json
import os
import shutil
import sqlite3
import tempfile
import zipfile
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path

from textclf.errors import Cancelled, TextclfError
from textclf.store.schema import MIGRATIONS
from textclf.workspace import Account, ReadOptions, Workspace

FOLDER = Path(__file__).with_name("released")
HOME = "/home/ana"  # stands for the folder in which it was made
ATTACHMENT = """MIME-Version: 1.0\nContent-Type: multipart/mixed; boundary=b\n
--b\nContent-Type: text/html; charset=utf-8\n\n<p>Příloha je <a href="https://example.com">zde</a>
--b\nContent-Type: application/pdf; name=a.pdf\nContent-Transfer-Encoding: base64\n\nJVBERg==\n--b--
"""


def stored(version):
    return FOLDER / f"format-{version}.zip"


def mail(subject, rest=None):
    head = f"From: Ben <ben@example.org>\nSubject: {subject}\nDate: 3 Mar 2025 09:15:00 +0000\n"
    return head + (rest or f"List-Id: <news.example.org>\n\nAbout {subject}\n")


def write(home, name, text):
    (path := home / name).parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
    return path


def fill(workspace, home):
    for name, subjects in {"spam": ("pills", "cash"), "neutral": ("lunch", "minutes")}.items():
        for subject in subjects:
            write(home, f"mail/{name}/{subject}.eml", mail(subject))
    write(home, "mail/interesting/comet.eml", mail("comet", ATTACHMENT))
    workspace.add(home / "mail", ReadOptions(labels_from_folders=True), settle=False)

    write(home, "Maildir/tmp/.keep", "")
    for name in ("cur/1.a:2,FS", "cur/2.b:2,", "new/3.c"):
        write(home, f"Maildir/{name}", mail(f"letter {name[4]}"))
    workspace.add_account(Account("home", path=str(home / "Maildir"), allow_filing=True))
    workspace.sync(settle=False)
    ids = {one.subject: one.id for one in workspace.summaries(workspace.ids())}
    workspace.forget([ids["letter 3"]])
    workspace.label([ids["letter 2"]], "spam")
    workspace.set_destination("interesting", folder="Reading")
    workspace.file(workspace.filing_plan())

    for second in ("the old printer is broken,open", "the old printer is on fire,closed"):
        for note in ("new", second[-4:]):
            rows = f"id,text,note\n1,my parcel is late,{note}\n2,{second}\n"
            options = ReadOptions(label="tickets", text_columns=("text",), id_column="id")
            workspace.add(write(home, "tickets.csv", rows), options, settle=False)
    workspace.add_text("A pasted text", "neutral")
    workspace.label([ids["lunch"]], None)
    workspace.edit_class("tickets", name="support", key="7", colour="#123456")
    workspace.add_class("spare")
    workspace.delete_class("spare")
    workspace.set_rule("block", "example.com")
    workspace.set_rule("allow", "news.example.org", "list")
    workspace.configure(replace(workspace.settings, k=3, prior={"spam": 0.5}, ignored=("about",)))
    workspace.mark_done([ids["comet"]])
    workspace.skip([ids["letter 1"]])
    workspace.remove([ids["minutes"]])
    workspace.label([ids["cash"]], "neutral")
    workspace.undo()  # and abandoned by the next step

    def cancel(stage, done, _):
        if stage == "Reading" and done:
            raise Cancelled

    with suppress(Cancelled):
        workspace.add(write(home, "late.eml", mail("late")), settle=False, progress=cancel)
    workspace.label([ids["pills"]], "interesting")
    with closing(sqlite3.connect(workspace.folder / "workspace.sqlite")) as connection:
        unfinished = connection.execute("SELECT * FROM progress").fetchall()
        workspace.undo()  # and left to be redone
        with connection:  # as if the import had been interrupted last
            connection.executemany("INSERT INTO progress VALUES (?, ?)", unfinished)


def view(workspace):
    status, ids = workspace.status(), sorted(workspace.ids().tolist())
    settings = vars(workspace.settings)
    return {
        "messages": [
            [one.id, one.source, one.title, one.sender, str(one.date), one.given, one.origin]
            for one in workspace.summaries(ids)
        ],
        "contents": [
            [one.digest.hex(), one.headers, one.text, one.key, one.columns]
            for one in map(workspace.message, ids)
        ],
        "done": sorted(workspace.done_among(ids)),
        "classes": status.classes,
        "rules": workspace.rules(),
        "settings": {name: settings[name] for name in ("k", "prior", "ignored")},
        "destinations": workspace.destinations(),
        "folders": workspace.account_state("home").folders,
    }


def story(folder):
    """What a user sees at first, after a redo, and after each undo back to the start."""
    with Workspace(folder) as workspace:
        seen = [view(workspace), workspace.redo().summary, view(workspace)]
        while summary := workspace.status().undo:
            with suppress(TextclfError):  # the account is not here, so its mail cannot move back
                workspace.undo()
            seen += [summary, view(workspace)]
    return json.loads(json.dumps(seen))


def main():
    with tempfile.TemporaryDirectory() as scratch:
        home = Path(scratch).resolve()
        os.environ["TEXTCLF_CONFIG"] = str(home / "config")
        with Workspace(home / "workspace") as workspace:
            fill(workspace, home)
        file = workspace.folder / "workspace.sqlite"
        with closing(sqlite3.connect(file, isolation_level=None)) as connection:
            moved = "replace(CAST(path AS TEXT), ?, ?)"
            connection.execute(f"UPDATE locations SET path = {moved}", (str(home), HOME))
            connection.execute(
                f"UPDATE sources SET path = CAST({moved} AS BLOB)", (str(home), HOME)
            )
            connection.execute("VACUUM")
        content = file.read_bytes()
        assert home.name.encode() not in content
        shutil.rmtree(home / "config")
        with zipfile.ZipFile(stored(len(MIGRATIONS)), "x", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr(file.name, content)
            archive.writestr("story.json", json.dumps(story(workspace.folder)))


if __name__ == "__main__":
    main()
