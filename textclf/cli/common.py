"""Turns parsed options into what the workspace takes."""

import shlex
from argparse import Namespace
from collections.abc import Callable
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from textclf.cli.terminal import emit, say, warn
from textclf.display import percent
from textclf.errors import TextclfError
from textclf.message import Location, Message
from textclf.settings import MODELS, USES_PRIOR, Settings, parse_prior
from textclf.workspace import Change, Leak, Problem, ReadOptions, Sharing, Verdict, read_message


def overridden(settings: Settings, options: Namespace) -> Settings:
    given = {field.name: getattr(options, field.name, None) for field in fields(Settings)}
    chosen = {name: value for name, value in given.items() if value is not None}
    if "prior" in chosen:
        chosen["prior"] = parse_prior(chosen["prior"])
    chosen["ignored"] = (*settings.ignored, *(options.ignore or ()))
    if "stemming" in chosen:
        language = chosen["stemming"].lower()
        chosen["stemming"] = None if language == "none" else language
    settings = replace(settings.textbook() if options.textbook else settings, **chosen)
    models = {settings.model, *getattr(options, "compare", ())}
    if chosen.get("prior", "counts") != "counts" and not models & USES_PRIOR:
        warn(f"{MODELS[settings.model]} has no prior; --prior is for --model bayes and combined.")
    return settings


def read_options(options: Namespace) -> ReadOptions:
    given = {field.name: getattr(options, field.name, None) for field in fields(ReadOptions)}
    given["text_columns"] = tuple(given.get("text_columns") or ())
    chosen: dict[str, Any] = {name: value for name, value in given.items() if value}
    return ReadOptions(**chosen)


def named(workspace: Sharing, text: str) -> int | Path | Message:
    """Digits are an id, unless only a file has that name. FILE#N is a message in a mailbox."""
    is_id = text.isdecimal() and len(text) < 19
    if is_id and (int(text) in workspace or not Path(text).exists()):
        return int(text)
    return workspace.at_source(text) or Path(text)


def target(workspace: Sharing, text: str) -> int | Path:
    if isinstance(found := named(workspace, text), Message):
        raise TextclfError(f"{text} is not in the workspace; add its file first.")
    return found


def stored_id(workspace: Sharing, text: str) -> int:
    found = target(workspace, text)
    if (id_ := found if isinstance(found, int) else workspace.find(read_message(found))) is None:
        raise TextclfError(f"{text} is not in the workspace; add it first.")
    return id_


class Problems:
    """Reports each problem as it comes, and remembers whether any was a failure."""

    def __init__(self, source: Callable[[Location], str] = str) -> None:
        self.status, self._source = 0, source

    def __call__(self, problem: Problem) -> None:
        warn(f"{'skipped: ' * problem.skipped}{self._source(problem.location)} {problem.reason}")
        self.status |= not problem.skipped


def guess(verdict: Verdict) -> str:
    if verdict.label is None:
        return "no labels yet"
    basis = "by rule" if verdict.rule else percent(verdict.confidence)
    doubt = ", sender not verified" * bool(verdict.warning) + ", unsure" * verdict.unsure
    return f"{verdict.label} {basis}{doubt}"


def report_change(options: Namespace, change: Change | None, move: str = "") -> None:
    if options.json:
        emit(vars(change) if change else {"kind": None, "summary": None, "messages": []})
    elif change is None:
        say("Nothing changed.")
    else:
        say(f"{move}: {change.summary}." if move else f"{change.outcome}.")


def warn_of(leaks: list[Leak]) -> None:
    for leak in leaks:
        remedy = (
            f" To ignore it: textclf settings --ignore {shlex.quote(leak.ignore)}"
            if leak.ignore
            else ""
        )
        warn(f"possible leak: {leak.text}{remedy}")
