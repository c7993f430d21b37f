"""An explanation in sentences."""

from textclf import display
from textclf.gui.widgets import plain
from textclf.settings import MODELS
from textclf.workspace import Explanation, Reason, Witness

_MOST_CLASSES_IN_A_TIP = 6
_MOST_FLIP_WORDS = 6
_SOUNDS_SURE = 0.9  # from here on, "unsure" beside the number needs its reason
# Evidence that lies in no known word: a title, and what it means.
_PATTERNS = {
    "spelling": (
        "spelling of “{}”",
        "The word is new, but its runs of letters, or the words beside it, have been seen before.",
    ),
    "marks": ("punctuation {}", "Punctuation and spacing between the words."),
    "form": (
        "form of {}",
        "How this part is written, whatever it says: its pattern of letters, digits and marks.",
    ),
}
_FORMS = {"form:parts": "the message's structure", "form:html": "its HTML markup"}


def headline(explanation: Explanation) -> str:
    verdict = explanation.verdict
    return f"{'Your rule' if verdict.rule else MODELS[verdict.model]} says {verdict.label}"


def remarks(explanation: Explanation) -> str:
    verdict = explanation.verdict
    if verdict.rule:
        return f"The rule is “{verdict.rule}”. The numbers are {MODELS[verdict.model]}'s own."
    if explanation.rival is None:
        return "Only one class has examples, so this says nothing yet. Label one of another class."
    if verdict.impossible:
        said = ["Unsure: every class has probability zero, so the priors decide."]
    elif verdict.unsure and verdict.model == "combined" and verdict.confidence >= _SOUNDS_SURE:
        share = display.percent(verdict.confidence)
        said = [f"Rated {share}, but not yet proven safe to act on."]
    else:
        said = [f"{'Unsure: ' * verdict.unsure}{display.percent(verdict.confidence)} probable."]
    if not explanation.terms:
        said.append("It has no known words.")
    if explanation.left_out:
        said.append("Its own label was left out.")
    return " ".join(said)


def about_pull(explanation: Explanation) -> str:
    verdict = explanation.verdict
    sides = f": positive for {verdict.label}, negative for {explanation.rival}"
    return f"Pull is the weight in {MODELS[verdict.model]}{sides if explanation.rival else ''}."


def about_witnesses(explanation: Explanation) -> str:
    def share(witness: Witness) -> str:
        said = f"{MODELS[witness.model]} {witness.share:.0%}"
        return (
            f"{said} (for {explanation.rival})"
            if witness.pull < 0 and not said.endswith(" 0%")
            else said
        )

    shares = map(share, sorted(explanation.witnesses, key=lambda one: -one.share))
    return f"Witnesses: {', '.join(shares)}." if explanation.witnesses else ""


def about_flip(explanation: Explanation) -> str:
    if (flip := explanation.flip) is None:
        return "Taking away its strongest words does not change the verdict."
    words = ", ".join(f"“{plain.shortened(word, 24)}”" for word in flip.words[:_MOST_FLIP_WORDS])
    if rest := flip.words[_MOST_FLIP_WORDS:]:
        words += f" and {len(rest):,} more"
    share = display.percent(flip.verdict.confidence)
    return f"It would be {flip.verdict.label} ({share}) without {words}."


def is_pattern(term: str) -> bool:
    kind, colon, _ = term.partition(":")
    return bool(colon) and kind in _PATTERNS


def term_title(term: str) -> str:
    kind, _, rest = term.partition(":")
    return _FORMS.get(term, _PATTERNS[kind][0].format(rest)) if is_pattern(term) else term


def about_ignored(term: str, by_user: bool) -> str:
    cause = "as you asked" if by_user else "since no other labelled message has it"
    return f"{term}\nIgnored, {cause}."


def about_reason(reason: Reason, explanation: Explanation) -> str:
    kind, colon, word = reason.term.partition(":")
    lines = [term_title(reason.term)]
    if not reason.is_term:
        lines.append(_PATTERNS[kind][1])
    elif colon:
        lines.append(f"“{word}” in {'a link' if kind == 'link' else f'the header {kind}'}")
    pull = f"Pull in {MODELS[explanation.verdict.model]}: {display.signed(reason.pull)}"
    lines.append(pull + (f", for {reason.favours}" if reason.favours else ""))
    lines += (
        f"Bayes P(word | {name}) = {display.probability(reason.probability[name])}"
        for name in explanation.verdict.ranking[: _MOST_CLASSES_IN_A_TIP * reason.is_term]
    )
    return "\n".join(lines)
