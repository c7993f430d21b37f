"""Made-up data for tests."""

from dataclasses import replace

import numpy as np
from scipy import sparse

from textclf.models.base import Examples, Setup
from textclf.settings import Settings
from textclf.sparse import Rows

CLASSES = ("spam", "interesting", "neutral")
TEXTBOOK = {
    "+": ["je pěkné počasí", "není velmi chladno"],
    "-": ["je chladno", "není pěkné", "velmi chladno", "chladno"],
}


def setup(names=CLASSES, **settings):
    return Setup(
        Settings(**{"model": "bayes"} | settings), names, 0 if names[0] == "spam" else None
    )


def rows_of(matrix):
    matrix = sparse.csr_array(matrix)
    return Rows(matrix.indptr.astype(np.int64), matrix.indices.astype(np.int32), matrix.data)


def random_counts(rng, count, width=300, classes=3):
    """Word counts in which each class prefers its own words, and many words are rare."""
    labels = rng.permutation(count) % classes
    tastes = rng.dirichlet(3 / np.arange(1, width + 1), classes)
    counts = [rng.multinomial(rng.integers(3, 40), tastes[label]) for label in labels]
    return np.array(counts, np.int32), labels


def examples_of(counts, labels):
    ids = np.arange(len(labels))
    rows = rows_of(counts)
    # The rare half of the words stands in for header terms.
    halves = rows.as_ones().keep(rows.columns < 100), rows.as_ones().keep(rows.columns >= 100)
    new = Examples.new(rows, (*halves, *[Rows.blank(len(rows))] * 3))
    return replace(new, ids=ids, classes=np.asarray(labels), hashes=ids * 7919 % 10007)


def mail(subject, body, sender="ana@example.org", **headers):
    extra = "".join(f"{name.replace('_', '-')}: {value}\n" for name, value in headers.items())
    return f"From: {sender}\nTo: ben@example.net\nSubject: {subject}\n{extra}\n{body}\n"


def write_texts(folder, texts_by_class):
    for name, texts in texts_by_class.items():
        (folder / name).mkdir(parents=True)
        for number, text in enumerate(texts):
            (folder / name / f"{number}.txt").write_text(text, encoding="utf-8")
    return folder


def write_archive(folder, junk="Junk", count=60):
    """An mbox of junk and one of good mail, which are easy to tell apart."""
    folder.mkdir(parents=True, exist_ok=True)
    rng = np.random.default_rng(0)
    for name, stem in ((junk, "prize"), ("Archive", "agenda")):
        bodies = (" ".join(f"{stem}{n}" for n in rng.integers(0, 40, 15)) for _ in range(count))
        mails = (mail(f"{stem} {name} {n}", body) for n, body in enumerate(bodies))
        text = "".join(f"From ana@example.org Mon Mar  3 09:15:00 2025\n{one}\n" for one in mails)
        (folder / f"{name}.mbox").write_text(text, encoding="utf-8")
    return folder


def write_mailbox(folder, count=60, seed=0):
    """A folder of mail per class."""
    counts, labels = random_counts(np.random.default_rng(seed), count)
    by_class = {name: [] for name in CLASSES}
    for number, (row, label) in enumerate(zip(counts, labels, strict=True)):
        body = " ".join(f"w{word}" for word in np.repeat(np.arange(len(row)), row))
        date = f"{1 + number % 28} Mar 2025 {number // 28 % 24:02}:00:00 +0000"
        by_class[CLASSES[label]].append(mail(f"note {seed}x{number}", body, Date=date))
    return write_texts(folder, by_class)
