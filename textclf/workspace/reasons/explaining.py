"""Explains one message."""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from textclf.message import Message
from textclf.models.base import NO_CLASS, Evidence, Examples, Voter
from textclf.models.explanation import (
    Explanation,
    Neighbour,
    Occurring,
    Place,
    Weighed,
    explanation,
)
from textclf.models.verdicts import Verdicts
from textclf.progress import Progress
from textclf.sparse import Array
from textclf.store import messages
from textclf.store.senders import sender_of
from textclf.terms.patterns import pattern_occurrences
from textclf.terms.tokeniser import Tokens, tokenise
from textclf.workspace.learned import examples
from textclf.workspace.learned.examples import WORD_GROUPS, Digested
from textclf.workspace.learned.learning import Learning
from textclf.workspace.learned.state import State
from textclf.workspace.organising import rules
from textclf.workspace.reasons.attribution import Leftovers, attribute, form_of, place


def as_stored(example: Examples, state: State, id_: int | None) -> Examples:
    """Marks examples as versions of a stored message, so that its label is left out."""
    if id_ is None:
        return example
    ids = np.full(len(example), id_)
    return replace(example, ids=ids, classes=state.labels[ids].astype(np.int64))


def explain(
    learning: Learning, state: State, message: Message, id_: int | None, progress: Progress
) -> Explanation:
    model, bayes = learning.model(state, progress), learning.bayes(state, progress)
    tokens, by_term = _located(message, message.text, state.settings.stemming)
    counted = tokens.counted()
    digested = Digested(counted, examples.patterns_of(state.settings, [message]))
    example, terms = learning.outside(state, digested)
    example = as_stored(example, state, id_)
    evidence = model.explain(example, state.setup)

    logs, known = bayes.log_probabilities(example, state.setup)
    weights, leftovers = _by_term(state, message, tokens, example, terms, evidence)
    probabilities = dict(zip(terms[known].tolist(), np.exp(logs.T[known]).tolist(), strict=True))
    wanted = set(terms.tolist())
    weighed, ignored = [], []
    for term, (word, count, places) in enumerate(
        zip(
            tokens.terms.words(),
            counted.rows.values.tolist(),
            map(list, by_term),
            strict=True,
        )
    ):
        if term in probabilities:
            weighed.append(Weighed(word, count, places, weights[term], probabilities[term]))
            continue
        ignored.append(Occurring(word, count, places, by_user=term not in wanted))
        if weights[term].any():  # its letters may be familiar though the word is not
            field, _, bare = word.rpartition(":")
            leftovers.add(form_of(field) if field else f"spelling:{bare}", weights[term], places)
    for name, weight in leftovers.weights.items():
        places = sorted(leftovers.places[name], key=lambda spot: spot[:3])
        count = len(places) if name.startswith("spelling:") else 1
        weighed.append(Weighed(name, count, places, weight, None))
    neighbours = _neighbours(learning, state, evidence.voters)
    left_out = bool(example.classes[0] != NO_CLASS)
    decided = Verdicts.decide(evidence.scores, state.setup)
    (verdict,) = rules.applied(learning.database, decided, [sender_of(message)], state.setup)
    return explanation(evidence, weighed, ignored, neighbours, state.setup, left_out, verdict)


def _by_term(
    state: State,
    message: Message,
    tokens: Tokens,
    example: Examples,
    terms: Array,
    evidence: Evidence,
) -> tuple[Array, Leftovers]:
    weights, leftovers = np.zeros((len(tokens.terms), len(state.setup.names))), Leftovers()
    weights[terms] = evidence.weights
    if evidence.features:
        is_bare = tokens.terms.fields[terms] == 0
        weights[terms[is_bare]] += evidence.features[0]
        weights[terms[~is_bare]] += evidence.features[1]
        (blanked,) = examples.for_patterns([message], state.settings)
        for group, found in enumerate(
            pattern_occurrences(blanked, examples.pattern_scope(state.settings)), WORD_GROUPS
        ):
            features, split = example.features[group], evidence.features[group]
            attribute(blanked, tokens, found, features, split, weights, leftovers)
    return weights, leftovers


@lru_cache(1)  # the window asks three models about each message
def _located(message: Message, _: str, stemming: str | None) -> tuple[Tokens, list[list[Place]]]:
    """The text is part of the key, since a reworded message equals its original."""
    tokens = tokenise([message], stemming)
    return tokens, _places(message, tokens)


def _places(message: Message, tokens: Tokens) -> list[list[Place]]:
    places: list[list[Place]] = [[] for _ in range(len(tokens.terms))]
    for term, (passage, start, end) in zip(
        tokens.term.tolist(), tokens.spans(slice(None)), strict=True
    ):
        if spot := place(message, tokens.passages[passage], start, end):
            places[term].append(spot)
    return places


def _neighbours(learning: Learning, state: State, voters: list[Voter]) -> list[Neighbour]:
    summaries = messages.summaries(learning.database, [voter.id for voter in voters])
    names = state.setup.names
    return [
        Neighbour(
            one.id,
            one.source,
            one.title,
            names[state.labels[one.id]],
            voter.similarity,
            voter.share,
        )
        for voter, one in zip(voters, summaries, strict=True)
    ]
