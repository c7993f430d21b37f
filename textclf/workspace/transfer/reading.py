"""Reads sources in batches: the main process scans, and workers parse and digest."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Generic, NamedTuple, TypeVar

import msgpack
import xxhash

from textclf.corpora import Found, Problem, ReadOptions, Scan, scan
from textclf.corpora.records import Columns, Row, parse_content
from textclf.errors import TextclfError
from textclf.message import Location, Message
from textclf.progress import Progress, silent
from textclf.workspace.transfer import exported
from textclf.workspace.workers import in_order

Digest = TypeVar("Digest")
IsStored = Callable[[bytes, int], bool]  # given a batch's fingerprint, and its number of messages

_BATCH_BYTES = 3 << 20
_BATCH_MESSAGES = 2000


class Entry(NamedTuple):
    source: Path
    location: Location
    label: str | None
    flagged: bool
    exported: bool  # a row of one of our own exports
    mark: str | None  # of the label that it was exported with; see `exported.label_of`
    columns: Columns | None


@dataclass(frozen=True)
class Items:
    """A batch before it is parsed, each item with its source."""

    found: list[tuple[Path, Found | Problem]]
    size: int = 0
    fingerprint: bytes = b""


@dataclass(frozen=True)
class Batch(Generic[Digest]):
    entries: list[Entry]  # one per message that could be read
    digest: Digest
    problems: list[Problem]
    size: int
    fingerprint: bytes


def read(
    sources: Sequence[Path],
    options: ReadOptions,
    digest: Callable[[list[Message]], Digest],
    progress: Progress,
    is_stored: IsStored | None = None,
) -> Iterator[Batch[Digest]]:
    """`digest` runs in the workers, so that only what the caller needs is sent back."""
    progress("Reading", 0, 0)
    scans = [(source.absolute(), scan([source], options)) for source in sources]
    done, total = 0, sum(scanned.total for _, scanned in scans)
    batches = _batches(scans)
    if is_stored:
        batches = map(partial(_unless_stored, is_stored), batches)
    for batch in parsed(digest, batches):
        yield batch
        done += batch.size
        progress("Reading", min(done, total), total)


def report(problems: list[Problem], on_problem: Callable[[Problem], None] | None) -> None:
    for problem in problems:
        if on_problem:
            on_problem(problem)
        elif not problem.skipped:
            raise TextclfError(f"{problem.location} {problem.reason}")


def read_messages(
    sources: Sequence[Path],
    options: ReadOptions | None = None,
    on_problem: Callable[[Problem], None] | None = None,
) -> Iterator[tuple[Location, str | None, Message]]:
    """Each message with the label that its source gives it. Needs no workspace."""
    for batch in read(sources, options or ReadOptions(), list, silent):
        report(batch.problems, on_problem)
        for entry, message in zip(batch.entries, batch.digest, strict=True):
            yield entry.location, entry.label, message


def _batches(scans: list[tuple[Path, Scan]]) -> Iterator[Items]:
    batch: list[tuple[Path, Found | Problem]] = []
    size = 0
    for source, scanned in scans:
        for item in scanned:
            batch.append((source, item))
            size += item.size
            if size >= _BATCH_BYTES or len(batch) >= _BATCH_MESSAGES:
                yield Items(batch, size)
                batch, size = [], 0
    if batch:
        yield Items(batch, size)


def _unless_stored(is_stored: IsStored, items: Items) -> Items:
    """Hashing a batch costs a small part of what parsing it does."""
    hashed, count = xxhash.xxh3_128(), 0
    pack = msgpack.Packer(unicode_errors="surrogatepass").pack
    for source, item in items.found:
        if isinstance(item, Found):
            count += 1
            hashed.update(pack((str(source), item.location, item.label, item.flagged, item.row)))
            hashed.update(item.raw)
    if is_stored(hashed.digest(), count):
        return Items([one for one in items.found if isinstance(one[1], Problem)], items.size)
    return Items(items.found, items.size, hashed.digest())


def parsed(
    digest: Callable[[list[Message]], Digest], batches: Iterable[Items]
) -> Iterator[Batch[Digest]]:
    """Only the contents go to the workers, since the rest is many small objects to pickle."""
    waiting: deque[Items] = deque()

    def contents(items: Items) -> list[bytes | Row]:
        waiting.append(items)
        return [item.content for _, item in items.found if isinstance(item, Found)]

    for digested, refusals in in_order(partial(_parse, digest), map(contents, batches)):
        items, entries, problems = waiting.popleft(), [], []
        reasons = iter(refusals)
        for source, item in items.found:
            if isinstance(item, Problem):
                problems.append(item)
            elif reason := next(reasons):
                problems.append(Problem(item.location, reason, skipped=False, size=item.size))
            else:
                label, is_ours, mark = exported.label_of(item)
                entries.append(
                    Entry(source, item.location, label, item.flagged, is_ours, mark, item.columns)
                )
        # Without a fingerprint, a resumed import reports the refusals again.
        fingerprint = b"" if any(refusals) else items.fingerprint
        yield Batch(entries, digested, problems, items.size, fingerprint)


def _parse(
    digest: Callable[[list[Message]], Digest], contents: list[bytes | Row]
) -> tuple[Digest, list[str]]:
    """With the reason why each cannot be read, or an empty one."""
    messages, refusals = [], [""] * len(contents)
    for at, content in enumerate(contents):
        try:
            messages.append(exported.restored(content) or parse_content(content))
        except TextclfError as error:
            refusals[at] = str(error)
    return digest(messages), refusals
