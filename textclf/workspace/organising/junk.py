"""Finds the class that should have the junk role."""

from collections import Counter
from collections.abc import Mapping

from textclf.corpora.accounts.postbox import JUNK, role_by_name
from textclf.store import messages
from textclf.store.database import Database
from textclf.store.fields import CLASSES, SETTINGS
from textclf.store.log import Step
from textclf.workspace.organising import classes
from textclf.workspace.organising.ways import COMMANDS, Ways

_LOOKED_AT = 100  # messages of a class, to tell whether it holds mail


def adopt(step: Step, new: Mapping[int, str]) -> tuple[str | None, dict[str, str]]:
    """Of new classes of mail that are named like a junk folder, the largest gets a free role.

    Returns its name, and for each of the others the class that it could be merged into.
    """
    database = step.database
    held = CLASSES.read(database, None)
    sizes = Counter[int]()
    for number, name in new.items():
        if role_by_name(name) == JUNK and not held[number].junk:
            ids = [id_ for id_, class_ in messages.labels(database) if class_ == number]
            if any(one.address for one in messages.senders(database, ids[:_LOOKED_AT])):
                sizes[number] = len(ids)
    ranked = [number for number, _ in sizes.most_common()]
    names = [new[number] for number in ranked]
    if not ranked:
        return None, {}
    if holder := next((held[at].name for at in classes.in_use(database) if held[at].junk), None):
        return None, dict.fromkeys(names, holder)
    has_prior = isinstance(SETTINGS.values(database).get("prior"), dict)
    for number, class_ in held.items():
        if class_.junk:
            # The default's key would otherwise go on labelling spam, now as good mail.
            goes = class_ == classes.DEFAULTS.get(number) and not has_prior
            step.set(CLASSES, {number: None if goes else class_._replace(junk=False)})
    step.set(CLASSES, {ranked[0]: held[ranked[0]]._replace(junk=True)})
    return names[0], dict.fromkeys(names[1:], names[0])


def advice(database: Database, ways: Ways = COMMANDS) -> str:
    """What to do if there are labels but none of junk. Otherwise nothing."""
    held = CLASSES.read(database, None)
    used = [held[number] for number in sorted(classes.in_use(database))]
    if not used or any(one.junk for one in used):
        return ""
    name = next((one.name for one in used if role_by_name(one.name) == JUNK), None)
    empty = next((one.name for one in held.values() if one.junk), None)
    cause = f"The junk class {empty} has no labels" if empty else "No class has the junk role"
    return f"{cause}; if {name or 'one of your classes'} holds junk, {ways.to_junk_role(name)}."
