"""The commands that list and judge messages."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import fields
from datetime import date, datetime, timedelta

from textclf.cli.advice import warn_if_never_sure
from textclf.cli.common import (
    Problems,
    guess,
    overridden,
    read_options,
    report_change,
    stored_id,
)
from textclf.cli.options import (
    MESSAGE_HELP,
    command,
    label_options,
    model_options,
    source_options,
    whole_number,
)
from textclf.cli.piping import Piped
from textclf.cli.terminal import (
    BOLD,
    DIM,
    Cell,
    emit,
    emit_all,
    progress_bar,
    say,
    shortened,
    table,
)
from textclf.display import counted, printable
from textclf.workspace import (
    ORDERS,
    SESSION_ORDERS,
    Summary,
    Verdict,
    View,
    Workspace,
    read_messages,
)


@command("status")
def status(options: Namespace) -> None:
    """Say what the workspace holds."""
    with Workspace(options.workspace) as workspace:
        held = workspace.status()
    if options.json:
        classes = [class_._asdict() for class_ in held.classes]
        emit(vars(held) | {"classes": classes, "workspace": str(workspace.folder)})
        return
    say(f"{workspace.folder}: {counted(held.messages, 'message')}", BOLD)
    if not held.messages:
        say("Add some with `textclf add SOURCE`, or try `textclf sample`.")
    else:
        rows = [(class_.name, f"{held.labels.get(class_.name, 0):,}") for class_ in held.classes]
        table(["Class", "Labels"], [*rows, ("(no label)", f"{held.unlabelled:,}")], "<>")
    for move, step in (("undo", held.undo), ("redo", held.redo)):
        if step:
            say(f"Next {move}: {step}", DIM)


def _day(text: str) -> date:
    try:
        if text.endswith("d") and text[:-1].isdecimal():
            return date.today() - timedelta(int(text[:-1]))
        return date.fromisoformat(text)
    except (ValueError, OverflowError):
        raise ArgumentTypeError(f"{text!r} is not a date such as 2025-03-31, or 7d") from None


def _view_options(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("which messages; all conditions must hold")
    add = group.add_argument
    add("--new", action="store_true", help="recently arrived, and neither done nor labelled")
    add("--class", dest="class_name", metavar="NAME", help="labelled or guessed as this")
    add("--unsure", action="store_true", help="unlabelled, with a doubtful guess")
    for name, opposite in (("labelled", "unlabelled"), ("done", "not-done")):
        either = group.add_mutually_exclusive_group().add_argument
        either(f"--{name}", action="store_const", const=True)
        either(f"--{opposite}", dest=name, action="store_const", const=False)
    add("--source", metavar="NAME", help="a name or path from `sources`")
    add("--since", type=_day, metavar="DATE", help="2025-03-31, or 7d for seven days ago")
    add("--until", type=_day, metavar="DATE")
    add(
        "--search",
        default="",
        metavar="TEXT",
        help='words, "a phrase", -without, prefix*, from:name, subject:word',
    )
    add("--term", metavar="TERM", help="with this term of the word table")
    add("--like", metavar="MESSAGE", help="the most similar to this one")


def _list_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--order",
        choices=(*ORDERS, *SESSION_ORDERS),
        help="next is the labelling queue, and doubtful the labels most likely wrong",
    )
    either = parser.add_mutually_exclusive_group().add_argument
    either("--descending", action="store_const", const=True)
    either("--ascending", dest="descending", action="store_const", const=False)
    parser.add_argument("--limit", type=whole_number, metavar="N")
    parser.add_argument(
        "--quick",
        action="store_true",
        help="choose and order by the last known guesses, without judging everything again",
    )


def _view(workspace: Workspace, options: Namespace) -> View:
    given = {one.name: getattr(options, one.name) for one in fields(View) if one.name in options}
    given["like"] = None if options.like is None else stored_id(workspace, options.like)
    return View(**given | {"order": None} if options.order in SESSION_ORDERS else given)


@command("list", _list_options, _view_options, model_options)
def list_(options: Namespace) -> None:
    """List or search messages, with their labels and verdicts."""
    with Workspace(options.workspace) as workspace, progress_bar() as progress:
        settings, view = overridden(workspace.settings, options), _view(workspace, options)
        if options.order in SESSION_ORDERS:
            view = workspace.session_view(options.order, view, options.limit, settings, progress)
        survey = workspace.last_survey(settings) if options.quick else None
        ids, verdicts = workspace.listed(view, options.limit, settings, progress, survey=survey)
        if view.new:
            workspace.visit()
        rows = zip(workspace.summaries(ids), verdicts, strict=True)
        done = workspace.done_among(ids)
        if len(ids) and verdicts.unsure.all() and not options.json and not options.order:
            warn_if_never_sure(workspace, settings)
    if options.json:
        emit_all(
            one.as_json() | {"done": one.id in done} | verdict.as_json() for one, verdict in rows
        )
    elif len(ids):
        headings = ["Id", "Date", "From", "Subject", "Label", f"Guess ({settings.model})"]
        table(headings, _listed(rows), "><<<<<")
    else:
        say("There are no messages to list.")


def _local_day(moment: datetime) -> str:
    """The day that --since and --until go by."""
    with suppress(ValueError, OverflowError, OSError):
        moment = moment.astimezone()
    return moment.date().isoformat()


def _listed(rows: Iterator[tuple[Summary, Verdict]]) -> Iterator[list[str | Cell]]:
    for summary, verdict in rows:
        yield [
            str(summary.id),
            _local_day(summary.date) if summary.date else "",
            shortened(summary.sender, 22),
            shortened(summary.title, 40),
            Cell(summary.given or "", BOLD),
            Cell(guess(verdict), DIM),
        ]


@command("sources")
def sources(options: Namespace) -> None:
    """List where the messages came from."""
    with Workspace(options.workspace) as workspace:
        found = workspace.sources()
    if options.json:
        for one in found:
            emit({"name": one.name, "path": one.path, "messages": one.messages})
    elif found:
        rows = ((one.name, f"{one.messages:,}", one.path) for one in found)
        table(["Source", "Messages", "Path"], rows, "<><")
    else:
        say("There are no sources; add one with `textclf add SOURCE`.")


def _done_options(parser: ArgumentParser) -> None:
    parser.add_argument("messages", nargs="+", metavar="MESSAGE", help=MESSAGE_HELP)
    parser.add_argument("--clear", action="store_true", help="mark them as not done")


@command("done", _done_options)
def done(options: Namespace) -> None:
    """Clear messages from the new mail, and learn nothing from them."""
    with Workspace(options.workspace) as workspace:
        ids = [stored_id(workspace, text) for text in options.messages]
        report_change(options, workspace.mark_done(ids, not options.clear))


@command("show", source_options, label_options)
def show(options: Namespace) -> int:
    """Print what the reader sees in a source. Needs no workspace. - is standard input."""
    with Piped(options.sources) as piped:
        problems = Problems(piped.source)
        for location, given, message in read_messages(piped.paths, read_options(options), problems):
            shown = {
                "source": piped.source(location),
                "subject": message.subject,
                "sender": message.sender,
                "date": written.isoformat() if (written := message.date) else None,
                "given": given,
            }
            if options.json:
                emit(shown | {"text": message.text})
                continue
            for name, value in shown.items():
                if value:
                    say(f"{name.capitalize()}: {value}", BOLD)
            print(f"\n{printable(message.text)}\n")
    return problems.status
