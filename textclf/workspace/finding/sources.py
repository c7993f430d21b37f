"""Groups and names what was imported, the way its owner thinks of it."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from pathlib import Path, PurePath

import numpy as np

from textclf.corpora.maildir import DELIVERED, folder_name
from textclf.corpora.records import encodable
from textclf.errors import TextclfError
from textclf.sparse import Array, distinct

_MOST_FOLDERS = 20  # of single files; more within one folder count as that one
_NAMES_IN_AN_ERROR = 10


@dataclass(frozen=True)
class Source:
    name: str  # short, and unlike any other source's
    path: str
    messages: int
    ids: Array = field(compare=False, repr=False)


def grouped(imported: list[tuple[str, bool, Array]]) -> list[Source]:
    """Files of one message each count as their folder."""
    members: dict[PurePath, list[Array]] = defaultdict(list)
    singles: dict[PurePath, list[Array]] = defaultdict(list)
    for path, is_single, ids in imported:
        (singles if is_single else members)[_holder(path, is_single)].append(ids)
    for depth in range(max((len(one.parts) for one in singles), default=0) - 1, 0, -1):
        below: dict[tuple[str, ...], list[PurePath]] = defaultdict(list)
        for folder in singles:
            below[folder.parts[:depth]].append(folder)
        for above, folders in below.items():
            if len(folders) > _MOST_FOLDERS:
                singles[PurePath(*above)] = [ids for one in folders for ids in singles.pop(one)]
    for folder, found in singles.items():
        members[folder] += found
    sources = []
    for place, name in _names(list(members)).items():
        ids, _ = distinct(np.concatenate(members[place]))
        sources.append(Source(encodable(name), encodable(str(place)), len(ids), ids))
    return sorted(sources, key=lambda source: source.name.casefold())


def _holder(path: str, is_single: bool) -> PurePath:
    place = PurePath(path)
    if is_single or place.name == "index":
        place = place.parent
    return place.parent if is_single and place.name in DELIVERED else place


def _names(places: list[PurePath]) -> dict[PurePath, str]:
    """As few of the last parts of each path as tell it from the others."""
    names = {place: folder_name(Path(place)) or str(place) for place in places}
    for parts in range(2, max((len(place.parts) for place in places), default=0) + 1):
        uses = Counter(names.values())
        for place in [place for place in places if uses[names[place]] > 1]:
            names[place] = str(PurePath(*place.parts[-parts:]))
    return names


def named(sources: list[Source], wanted: str) -> Source:
    by_text = {encodable(wanted), encodable(str(Path(wanted).absolute()))}
    by_name = (source for source in sources if source.name == encodable(wanted))
    by_path = (source for source in sources if source.path in by_text)
    if source := next(by_name, None) or next(by_path, None):
        return source
    known = ", ".join(source.name for source in sources[:_NAMES_IN_AN_ERROR]) or "none"
    raise TextclfError(f"There is no source {wanted!r}; `textclf sources` lists them ({known}).")
