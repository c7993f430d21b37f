"""Finds classes by name, makes new ones, and retires the defaults."""

import string
import unicodedata
from collections.abc import Collection, Iterable

from textclf.errors import TextclfError
from textclf.store.database import Database
from textclf.store.fields import CLASSES, RULES, SETTINGS, Class
from textclf.store.log import Step

MOST_CLASSES = 1000
_LONGEST_NAME = 200
# The first ones stay apart for colour-blind eyes (Okabe and Ito; Tol).
_COLOURS = (
    *("#d55e00", "#009e73", "#0072b2", "#cc79a7", "#e69f00", "#56b4e9"),
    *("#882255", "#999933", "#6f5bd0", "#44aa99", "#aa4499", "#8c6d31"),
)
DEFAULTS = {
    0: Class("spam", "S", _COLOURS[0], junk=True),
    1: Class("interesting", "I", _COLOURS[1], junk=False),
    2: Class("neutral", "N", _COLOURS[2], junk=False),
}


def _tidied(name: str) -> str:
    # macOS spells the accents of a folder's name as separate characters.
    return unicodedata.normalize("NFC", " ".join(name.encode(errors="replace").decode().split()))


def clean_name(name: str) -> str:
    cleaned = _tidied(name)
    if not 0 < len(cleaned) <= _LONGEST_NAME:
        raise TextclfError(f"A class needs a name of 1 to {_LONGEST_NAME} characters.")
    return cleaned


def folded(name: str) -> str:
    """Names that differ only in case or spacing are one class."""
    return _tidied(name).casefold()


def number_of(classes: dict[int, Class], name: str) -> int | None:
    wanted = folded(clean_name(name))
    return next((at for at, one in classes.items() if folded(one.name) == wanted), None)


def existing(classes: dict[int, Class], name: str) -> int:
    if (number := number_of(classes, name)) is None:
        known = ", ".join(class_.name for class_ in classes.values())
        raise TextclfError(f"There is no class {name!r}; the classes are {known}.")
    return number


def ensure(step: Step, names: Iterable[str]) -> dict[str, int]:
    """Each name's class, which the step makes if need be."""
    classes, numbers = CLASSES.read(step.database, None), {}
    for name in dict.fromkeys(names):
        number = number_of(classes, name)
        if number is None:
            if len(classes) >= MOST_CLASSES:
                raise TextclfError(
                    f"A workspace holds at most {MOST_CLASSES:,} classes; check that the labels"
                    " are the right ones, or import without them."
                )
            number = step.database.value("SELECT max(id) + 1 FROM classes")
            classes[number] = _new_class(clean_name(name), classes)
            step.set(CLASSES, {number: classes[number]})
        numbers[name] = number
    return numbers


def _new_class(name: str, classes: dict[int, Class]) -> Class:
    free = [*string.digits[1:], *string.ascii_uppercase]
    free = [key for key in free if all(key != class_.key for class_ in classes.values())]
    key = next((key for key in (*name.upper(), *free) if key in free), "")
    used = [class_.colour for class_ in classes.values()]
    junk = name.casefold() == "spam" and not any(class_.junk for class_ in classes.values())
    return Class(name, key, min(_COLOURS, key=used.count), junk)


def in_use(database: Database) -> set[int]:
    """The classes that have examples."""
    sql = "SELECT id FROM classes WHERE EXISTS (SELECT 1 FROM labels WHERE class = classes.id)"
    return {number for (number,) in database.rows(sql)}


def are_unrelated(classes: dict[int, Class], names: Collection[str]) -> bool:
    """Whether no name is one of the classes. Ham belongs wherever there is junk."""
    known = {class_.name.casefold() for class_ in classes.values()}
    known.update("ham" for class_ in classes.values() if class_.junk)
    return bool(names) and not any(folded(name) in known for name in names)


def retire_defaults(step: Step) -> None:
    """After a workspace's first labels: if they are about something else, the defaults go."""
    database = step.database
    classes, used = CLASSES.read(database, None), in_use(database)
    defaults = {at: class_ for at, class_ in DEFAULTS.items() if classes.get(at) == class_}
    # The reviews that are called neutral are no reason to offer spam.
    telling = [classes[at].name for at in used if at != 2 or len(used) == 1]
    prior = SETTINGS.values(database).get("prior")
    if (
        not are_unrelated(defaults, telling)
        or RULES.read(database, None)
        or isinstance(prior, dict)
    ):
        return
    unused = defaults.keys() - used
    step.set(CLASSES, dict.fromkeys(unused))
    freed = {defaults[at].key for at in unused}
    for at in sorted(used & set(step.touched.get(CLASSES.name, ()))):
        if (initial := classes[at].name[0].upper()) in freed:
            freed.remove(initial)
            step.set(CLASSES, {at: classes[at]._replace(key=initial)})
