"""The command that shows the reasons behind a verdict."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from textclf.cli.common import guess, named, overridden
from textclf.cli.options import MESSAGE_HELP, command, model_options, whole_number
from textclf.cli.piping import one_message
from textclf.cli.terminal import (
    BOLD,
    DIM,
    GREEN,
    RED,
    Cell,
    Table,
    emit,
    progress_bar,
    say,
    shortened,
    table,
)
from textclf.display import counted, percent, probability, product, signed
from textclf.errors import TextclfError
from textclf.settings import MODELS
from textclf.workspace import Explanation, Sharing, as_path, explanation_html

_MOST_CLASSES = 5  # columns of probabilities that fit a terminal


def _explain_options(parser: ArgumentParser) -> None:
    parser.add_argument("message", metavar="MESSAGE", help=MESSAGE_HELP)
    parser.add_argument(
        "--limit", type=whole_number, default=25, metavar="N", help="terms in the table"
    )
    parser.add_argument("--html", type=as_path, metavar="FILE", help="save it as a web page")


@command("explain", _explain_options, model_options)
def explain(options: Namespace) -> None:
    """Give one message's verdict with its reasons. A MESSAGE of - is standard input."""
    with Sharing(options.workspace) as workspace, progress_bar() as progress:
        settings = overridden(workspace.settings, options)
        wanted = named(workspace, options.message)
        if options.html and _would_destroy(workspace, options.html, options.message):
            raise TextclfError(f"{options.html} holds your messages; choose another file.")
        message = one_message(wanted) if isinstance(wanted, Path) else wanted
        explanation = workspace.explain(message, settings, progress, flip=True)
        if options.html:
            shown = workspace.message(message) if isinstance(message, int) else message
            options.html.write_text(explanation_html(explanation, shown), encoding="utf-8")
    if options.json:
        emit(explanation.as_json())
    elif options.html:
        say(f"Saved the explanation as {options.html}.")
    else:
        print_explanation(explanation, options.limit)


def _would_destroy(workspace: Sharing, output: Path, message: str) -> bool:
    inputs = (Path(name) for name in (message, message.rpartition("#")[0]))
    return workspace.is_source(output) or (
        output.exists() and any(one.is_file() and one.samefile(output) for one in inputs)
    )


def print_explanation(explanation: Explanation, limit: int) -> None:
    verdict = explanation.verdict
    if verdict.label is None:
        say("There is no verdict until another message has a label; see `textclf label --help`.")
        return
    say(f"Verdict by {MODELS[verdict.model]}: {guess(verdict)}", BOLD)
    for note in explanation.notes:
        say(note, DIM)
    say()
    _print_classes(explanation)
    if explanation.witnesses and explanation.rival:
        say()
        shares = (
            (MODELS[one.model], signed(one.pull), percent(one.share))
            for one in explanation.witnesses
        )
        table(["Witness", "Pull", "Share"], shares, "<>>")
    if explanation.terms and limit:
        say()
        _print_terms(explanation, limit)
    if explanation.ignored:
        words = [occurring.term for occurring in explanation.ignored]
        say()
        say(f"Ignored: {_first(words, limit)}")
    if flip := explanation.flip:
        say()
        removed = _first(flip.words, limit)
        say(f"It is {flip.verdict.label} without {counted(len(flip.words), 'word')}: {removed}")
    if explanation.neighbours:
        say()
        rows = (
            (
                str(one.id),
                f"{one.similarity:.3f}",
                percent(one.share),
                one.given,
                shortened(one.subject, 50),
            )
            for one in explanation.neighbours
        )
        table(["Neighbour", "Cosine", "Vote", "Label", "Subject"], rows, ">>><<")


def _first(words: list[str], limit: int) -> str:
    return ", ".join(words[:limit] + ["…"] * (len(words) > limit))


def _print_classes(explanation: Explanation) -> None:
    verdict = explanation.verdict
    columns = {
        "Class": {name: name for name in verdict.scores},
        "Posterior": {name: percent(share) for name, share in verdict.posteriors.items()},
    }
    if verdict.model == "bayes":
        columns["Prior"] = {name: product(base) for name, base in explanation.base.items()}
        columns["Product"] = {name: product(score) for name, score in verdict.scores.items()}
    elif verdict.model != "knn":
        columns["Base"] = {name: signed(base) for name, base in explanation.base.items()}
    columns["Score"] = {name: signed(score) for name, score in verdict.scores.items()}
    rows = ([column[name] for column in columns.values()] for name in verdict.ranking)
    table(list(columns), rows, "<" + ">" * (len(columns) - 1))


def _print_terms(explanation: Explanation, limit: int) -> None:
    verdict = explanation.verdict
    names = verdict.ranking[:_MOST_CLASSES]
    rows: Table = (
        [
            shortened(reason.term, 40),
            str(reason.count),
            *(probability(reason.probability[name]) for name in names),
            Cell(signed(reason.pull), GREEN if reason.favours == verdict.label else RED),
            reason.favours or "",
        ]
        for reason in explanation.terms[:limit]
    )
    if verdict.model != "bayes":
        say(f"Pull is the weight in {MODELS[verdict.model]}. The probabilities are Bayes's.", DIM)
    headings = ["Term", "Count", *(f"P(term|{name})" for name in names), "Pull", "Towards"]
    table(headings, rows, "<" + ">" * (len(names) + 2) + "<")
    if (more := len(explanation.terms) - limit) > 0:
        say(f"… and {counted(more, 'weaker term')}; --limit or --json shows them.", DIM)
