"""Applies a view's conditions and order to arrays by id."""

from datetime import date, datetime, time

import numpy as np

from textclf.errors import TextclfError
from textclf.models.base import NO_CLASS
from textclf.sparse import Array
from textclf.workspace.finding import sources
from textclf.workspace.finding.catalogue import Catalogue
from textclf.workspace.finding.survey import Survey
from textclf.workspace.finding.view import INTERESTING, View
from textclf.workspace.learned.state import State
from textclf.workspace.organising import classes


def by_facts(view: View, state: State, catalogue: Catalogue) -> Array:
    """A mask of the messages that meet the conditions that need no verdict, index or search."""
    mask: Array = catalogue.present.copy()
    labelled = state.labels != NO_CLASS
    mask[: max(view.added_after, 0) + 1] = False
    if view.new:
        mask &= catalogue.arrivals() & ~catalogue.done
    if view.new or view.unsure:
        mask &= ~labelled
    if view.labelled is not None:
        mask &= labelled == view.labelled
    if view.class_name is not None:
        mask &= ~labelled | (state.labels == classes.existing(state.classes, view.class_name))
    if view.done is not None:
        mask &= catalogue.done == view.done
    if view.source is not None:
        mask &= catalogue.mask(sources.named(catalogue.sources, view.source).ids)
    if view.since:
        mask &= catalogue.times >= _moment(view.since, time.min)
    if view.until:
        mask &= catalogue.times <= _moment(view.until, time.max)
    if view.among is not None:
        mask &= catalogue.mask(_existing(view.among, catalogue))
    return mask


def _existing(ids: tuple[int, ...], catalogue: Catalogue) -> list[int]:
    return [id_ for id_ in ids if 0 < id_ < catalogue.size]


def _moment(day: date, clock: time) -> float:
    try:
        return datetime.combine(day, clock).timestamp()
    except (ValueError, OverflowError, OSError):
        raise TextclfError(f"The date {day} is out of range; choose a nearer one.") from None


def by_verdict(view: View, state: State, survey: Survey) -> Array:
    """A label, however new, stands in place of the survey's guess."""
    mask = survey.unsure.copy() if view.unsure else np.ones(len(survey), bool)
    if view.class_name is not None:
        number = classes.existing(state.classes, view.class_name)
        mask &= (state.labels != NO_CLASS) | (survey.classes == number)
    return mask


def sort_keys(view: View, state: State, catalogue: Catalogue, survey: Survey) -> Array:
    """By id. Those that are NaN come last in both directions."""
    junk = state.setup.junk
    match view.sorting:
        case "sender":
            return catalogue.sender_ranks
        case "subject":
            return catalogue.subject_ranks
        case "label":
            return _alphabetical(state)[state.labels]
        case "guess":
            return _alphabetical(state)[survey.classes]
        case "given":
            keys, ids = np.full(catalogue.size, np.nan), _existing(view.among or (), catalogue)
            keys[ids] = np.arange(len(ids))
            return keys
        case "interesting":
            number = classes.number_of(state.classes, INTERESTING)
            if number is not None and number in state.labels:
                odds = survey.odds_for(number, junk)
            else:  # until something is known to be interesting, at least the junk comes last
                odds = np.zeros(len(survey)) if junk is None else -survey.odds_for(junk, junk)
            # New mail that has no verdict yet must not sink below the spam.
            return np.where(np.isnan(odds), 0, odds)
        case "probability" if view.class_name is not None:
            return survey.odds_for(classes.existing(state.classes, view.class_name), junk)
        case "probability":
            odds = survey.odds[np.arange(len(survey)), survey.classes]
            return np.where(survey.classes == NO_CLASS, np.nan, odds)
    return catalogue.times


def _alphabetical(state: State) -> Array:
    """Each class's place, and then NaN for no class."""
    folded = [name.casefold() for name in state.setup.names]
    return np.append(np.argsort(np.argsort(folded)), np.nan)


def in_order_of(keys: Array, ids: Array, falls: bool) -> Array:
    ordered: Array = ids[np.argsort(-keys[ids] if falls else keys[ids], kind="stable")]
    return ordered
