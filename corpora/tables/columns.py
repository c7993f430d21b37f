"""Chooses the columns that hold a table's text, label and id."""

from typing import NamedTuple

from textclf.corpora.records import ReadOptions
from textclf.corpora.tables import EXPORT_PREFIX, cells, names
from textclf.corpora.tables.layout import Table

_MOST_NAMES_SHOWN = 12
_WORDS_OF_PROSE = 2.5  # on average; people's and products' names have fewer
_DOMINANCE = 4  # times as many words as any other column


class Choice(NamedTuple):
    """Columns, counted from 0."""

    text: tuple[int, ...] = ()
    label: int | None = None
    id: int | None = None
    text_candidates: tuple[int, ...] = ()  # where the choice is ambiguous
    label_candidates: tuple[int, ...] = ()
    problem: str = ""  # why the table cannot be read with these options


class _UnknownColumn(Exception):
    pass


def asked_names(options: ReadOptions) -> frozenset[str]:
    asked = (*options.text_columns, options.label_column or "", options.id_column or "")
    return frozenset(name for name in map(names.folded, asked) if name and not name.isdecimal())


def choose(table: Table, options: ReadOptions) -> Choice:
    """What the user names comes first, then what the names say, then what the values say."""
    needs_label = not (options.unlabelled or options.label)
    try:
        text = [_find(table, name, "--text-column") for name in options.text_columns]
        label = _find_optional(table, options.label_column, "--label-column")
        id_ = _find_optional(table, options.id_column, "--id-column")
    except _UnknownColumn as error:
        return Choice(problem=str(error))

    def free() -> list[str]:
        taken = {*text, *label, *id_}
        return ["" if column in taken else name for column, name in enumerate(table.names)]

    if options.id_column is None:
        id_ = names.best(free(), names.ID)[:1]
    if options.label_column is None:
        label = names.best(free(), names.LABEL)
    rivals: list[int] = []
    if not text:
        text, rivals = _text_columns(table, free())
    if options.label_column is None and not label:
        label = [at for at in _label_columns(table, free()) if at not in rivals]

    problem = ""
    if rivals:
        problem = _ambiguity(table, "text", rivals)
    elif not text:
        problem = f"has no column of text among {_listed(table)}; name one with --text-column"
    elif len(label) > 1 and needs_label:
        problem = f"{_ambiguity(table, 'label', label)}, or use --unlabelled"
    return Choice(
        tuple(text),
        label[0] if len(label) == 1 else None,
        id_[0] if id_ else None,
        tuple(rivals),
        tuple(label) if len(label) > 1 else (),
        problem,
    )


def _text_columns(table: Table, free: list[str]) -> tuple[list[int], list[int]]:
    """The chosen columns, or else the rivals."""
    if exported := names.best(free, names.EXPORTED_TEXT):
        return exported, []
    values = {at: cells.filled(table.sample, at) for at, name in enumerate(free) if name}
    # A column of subjects such as "politics" and "sport" would give the label away.
    heading = [at for at in names.best(free, names.HEADING) if not cells.mostly_repeat(values[at])]
    found = names.best(free, names.TEXT)
    if not found:
        found = _wordiest({at: column for at, column in values.items() if at not in heading})
        if heading and not any(_mean_words(values[at]) >= _WORDS_OF_PROSE for at in found):
            found = []
    return ([], found) if len(found) > 1 else (heading[:1] + found, [])


def _wordiest(values: dict[int, list[str]]) -> list[int]:
    varied = {at: column for at, column in values.items() if not cells.are_labels(column)}
    lengths = {at: _mean_words(column) for at, column in varied.items()}
    if not any(lengths.values()):
        lengths = {at: mean for at in values if (mean := _mean_words(values[at])) > 1}
    longest = max(lengths.values(), default=0)
    least = max(min(longest, _WORDS_OF_PROSE), longest / _DOMINANCE)
    return [at for at, length in lengths.items() if length and length >= least]


def _mean_words(values: list[str]) -> float:
    return sum(map(cells.words, values)) / max(len(values), 1)


def _label_columns(table: Table, free: list[str]) -> list[int]:
    own = [at for at, name in enumerate(free) if name and not name.startswith(EXPORT_PREFIX)]
    values = {at: cells.filled(table.sample, at) for at in own}
    found = [at for at, column in values.items() if cells.are_labels(column)]
    if not found and len(free) == 2 and table.header is None and len(table.sample) <= 5:
        # Too few rows for a label to come twice.
        return [
            at
            for at, column in values.items()
            if cells.could_be_labels(column) and not any(map(cells.is_figure, column))
        ]
    # Remarks beside a few rows are no rival to a column that is filled in.
    filled_in = [at for at in own if 2 * len(values[at]) > len(table.sample)]
    found = [at for at in found if at in filled_in] or found
    # Alone beside the text, an author or a language is what the table is about.
    has_more = not set(filled_in) <= set(found)
    return [] if has_more and all(names.is_circumstance(free[at]) for at in found) else found


def _find_optional(table: Table, name: str | None, flag: str) -> list[int]:
    return [_find(table, name, flag)] if name else []


def _find(table: Table, name: str, flag: str) -> int:
    wanted = names.folded(name)
    for column, written in enumerate(table.names):
        if names.folded(written) == wanted:
            return column
    if wanted.isdecimal() and 1 <= int(wanted) <= len(table.names):
        return int(wanted) - 1
    raise _UnknownColumn(f'has no column "{name}"; give {flag} one of {_listed(table)}')


def _ambiguity(table: Table, role: str, columns: list[int]) -> str:
    return (
        f"has several columns that could be the {role}: {_listed(table, columns)}; "
        f"choose with --{role}-column"
    )


def _listed(table: Table, columns: list[int] | None = None) -> str:
    found = [" ".join(table.names[at].split()) for at in columns or range(len(table.names))]
    more = ", …" if len(found) > _MOST_NAMES_SHOWN else ""
    return ", ".join(f'"{name}"' for name in found[:_MOST_NAMES_SHOWN]) + more
