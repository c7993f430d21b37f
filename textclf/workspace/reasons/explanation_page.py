"""An explanation as one HTML page that runs nothing and loads nothing."""

import html
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from textclf.display import percent, printable, probability, signed
from textclf.message import Message
from textclf.models.explanation import TEXT, Explanation, Reason
from textclf.settings import MODELS
from textclf.sparse import run_starts
from textclf.workspace.reasons.walking import walk

_HEADERS = ("from", "to", "date", "subject")
_MOST_CLASSES = 6  # the likeliest ones get columns
_FAINTEST = 0.12
_HEAD = """<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<style>
:root { color-scheme: light dark }
body { font: 15px/1.5 system-ui, sans-serif; max-width: 60em; margin: 2em auto; padding: 0 1em }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: .15em .7em; border-bottom: 1px solid #8884; text-align: right }
th:first-child, td:first-child { text-align: left; min-width: 11em; overflow-wrap: anywhere }
.text { white-space: pre-wrap; overflow-wrap: anywhere; unicode-bidi: plaintext }
.for { background: rgb(0 114 178 / var(--tint, .3)) }
.against { background: rgb(230 159 0 / var(--tint, .3)); text-decoration: underline dotted }
</style>"""


def explanation_html(explanation: Explanation, message: Message) -> str:
    verdict = explanation.verdict
    headline = "No verdict yet"
    if verdict.rule:
        headline = f"Your rule says {verdict.label}"
    elif verdict.label is not None:
        sureness = f"{percent(verdict.confidence)}{', unsure' * verdict.unsure}"
        headline = f"{MODELS[verdict.model]} says {verdict.label} ({sureness})"
    pieces = [
        _HEAD,
        _tag("title", message.subject or headline),
        "</head><body>",
        _tag("h1", headline),
        *(_tag("p", note) for note in explanation.notes),
        *_verdict(explanation),
        *_message(explanation, message),
        *_neighbours(explanation),
        *_terms(explanation),
        "</body></html>\n",
    ]
    return "\n".join(pieces)


def _escaped(text: str) -> str:
    return html.escape(printable(text))


def _tag(name: str, text: str) -> str:
    return f"<{name}>{_escaped(text)}</{name}>"


def _table(title: str, headings: Sequence[str], rows: Iterable[Sequence[str]]) -> Iterator[str]:
    if lines := ["".join(_tag("td", cell) for cell in row) for row in rows]:
        yield _tag("h2", title) + "<table>"
        head = "".join(_tag("th", heading) for heading in headings)
        yield from (f"<tr>{line}</tr>" for line in (head, *lines))
        yield "</table>"


def _verdict(explanation: Explanation) -> Iterator[str]:
    verdict = explanation.verdict
    posteriors = (
        (name, percent(verdict.posteriors[name]), signed(verdict.scores[name]))
        for name in verdict.ranking
    )
    yield from _table("Posteriors", ["Class", "Posterior", "Score"], posteriors)
    witnesses = (
        (MODELS[one.model], signed(one.pull), percent(one.share)) for one in explanation.witnesses
    )
    yield from _table("Witnesses", ["Witness", "Pull", "Share"], witnesses)
    if path := walk(explanation):
        steps = ((step.name, signed(step.pull), signed(step.end)) for step in path.steps)
        title = f"For {path.label} against {path.rival}, in {path.unit}"
        yield from _table(title, ["Step", "Pull", "So far"], steps)


def _message(explanation: Explanation, message: Message) -> Iterator[str]:
    yield "<h2>Message</h2>"
    if explanation.rival:
        label, rival = _escaped(explanation.verdict.label or ""), _escaped(explanation.rival)
        yield (
            f'<p>Words pull <span class="for">towards {label}</span> or'
            f' <span class="against">towards {rival}</span>. Point at one for its numbers.</p>'
        )
    for number, (name, value) in enumerate(message.headers):
        if name in _HEADERS:
            tinted = _tinted(explanation, value, name, number)
            yield f'<div class="text"><b>{name.capitalize()}:</b> {tinted}</div>'
    yield f'<p class="text">{_tinted(explanation, message.text, TEXT, None)}</p>'


def _tinted(explanation: Explanation, text: str, part: str, header: int | None) -> str:
    """Where terms overlap, the strongest shows."""
    reasons = [reason for reason in explanation.terms if reason.strength >= _FAINTEST]
    reasons.sort(key=lambda reason: reason.strength)
    owners = np.full(len(text), -1, np.int32)
    for at, reason in enumerate(reasons):
        for place in reason.places:
            if (place.part, place.header) == (part, header):
                owners[place.start : place.end] = at
    tags = [_opening_tag(explanation, reason) for reason in reasons]
    starts = run_starts(owners).tolist()
    pieces = []
    for start, end in zip(starts, [*starts[1:], len(text)], strict=False):
        run = _escaped(text[start:end])
        pieces.append(run if owners[start] < 0 else f"{tags[owners[start]]}{run}</span>")
    return "".join(pieces)


def _opening_tag(explanation: Explanation, reason: Reason) -> str:
    side = "for" if reason.favours == explanation.verdict.label else "against"
    lines = [f"{reason.term}: {signed(reason.pull)} for {reason.favours}"]
    lines += (
        f"Bayes P(term | {name}) = {probability(reason.probability[name])}"
        for name in explanation.verdict.ranking[:2]
    )
    tip = _escaped("\n".join(lines))
    return f'<span class="{side}" style="--tint:{0.1 + 0.4 * reason.strength:.2f}" title="{tip}">'


def _neighbours(explanation: Explanation) -> Iterator[str]:
    rows = (
        (one.subject, one.given, f"{one.similarity:.3f}", percent(one.share))
        for one in explanation.neighbours
    )
    return _table("Neighbours", ["Subject", "Label", "Cosine", "Vote"], rows)


def _terms(explanation: Explanation) -> Iterator[str]:
    verdict = explanation.verdict
    names = verdict.ranking[:_MOST_CLASSES]
    if not names:
        return
    totals = {
        name: sum((reason.weight[name] for reason in explanation.terms), explanation.base[name])
        for name in names
    }

    def row(first: str, count: str, weights: dict[str, float], rest: list[str]) -> list[str]:
        return [first, count, *(signed(weights[name]) for name in names), *rest]

    blanks = [""] * len(names)
    rows = [row("(base)", "", explanation.base, blanks)]
    for reason in explanation.terms:
        shares = [probability(reason.probability[name]) for name in names]
        rows.append(row(reason.term, str(reason.count), reason.weight, shares))
    rows.append(row("(total)", "", totals, blanks))
    headings = ["Term", "Count", *(f"Weight for {name}" for name in names)]
    headings += (f"Bayes P(term | {name})" for name in names)
    outcome = "share of the vote" if verdict.model == "knn" else "score"
    yield from _table(f"The weights that add up to each {outcome}", headings, rows)
    if explanation.ignored:
        yield _tag("p", "Ignored: " + ", ".join(one.term for one in explanation.ignored))
