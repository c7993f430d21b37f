"""Times textclf beside bogofilter and scikit-learn in one run, and prints the ratios.

python -m tests.benchmarks.speed [--messages N] [--classes N] [--only PART ...] [--alone]
"""

import argparse
import compileall
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from itertools import islice
from pathlib import Path
from threading import Thread

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.model_selection import StratifiedKFold, cross_validate
from sklearn.naive_bayes import MultinomialNB
from sklearn.neighbors import KNeighborsClassifier, NearestNeighbors
from sklearn.pipeline import make_pipeline

from tests.benchmarks.mailboxes import REAL, labelled_mboxes
from textclf.corpora import scan
from textclf.settings import Settings
from textclf.terms.passages import passages
from textclf.workspace import Workspace

KNN = Settings(model="knn")
PARTS = ("classify", "one_message", "label", "neighbours", "leave_one_out", "window")
_LARGE = 20_000  # messages from which bulk work is timed once


def seconds(work, repeats=1):
    """The median."""
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return statistics.median(times)


def _resident(pid):
    """Bytes of a process and all that it has started. Mapped files count, in each process."""
    with suppress(OSError):
        process = Path(f"/proc/{pid}")
        children = " ".join(path.read_text() for path in process.glob("task/*/children")).split()
        own = int((process / "statm").read_text().split()[1]) * 4096
        return own + sum(map(_resident, children))
    return 0


def _bayes_pipeline():
    return make_pipeline(CountVectorizer(), MultinomialNB(alpha=0.01))


class Bench:
    """Leaves a settled workspace in `folder`. Without `peers`, only textclf is timed."""

    def __init__(self, size, classes, scratch, peers=True):
        self.mboxes, self.peers = labelled_mboxes(size, classes), peers
        self.folder, self.wordlist = scratch / "workspace", scratch / "bogofilter"
        self.is_large = size >= _LARGE
        self.repeats = 1 if self.is_large else 3
        self.times, self.memory, self._texts = {}, {}, None
        megabytes = sum(mbox.stat().st_size for mbox in self.mboxes) / 1e6
        print(f"\n{size:,} messages in {len(self.mboxes)} classes, {megabytes:.0f} MB\n")

    def run(self, parts=PARTS):
        if self.peers and not shutil.which("bogofilter"):
            sys.exit("bogofilter is missing; on Debian: sudo apt-get install bogofilter-bdb")
        for package in ("textclf", "gui", "corpora"):  # as an installation would
            compileall.compile_dir(Path(__file__).parents[2] / package, quiet=2)
        print("| Work | textclf | Peer | Its time | Our speed |\n| --- | --- | --- | --- | --- |")
        for part in ("add", *parts):
            getattr(self, part)()
        peaks = (f"{command} {size / 1e9:.2f}" for command, size in self.memory.items())
        print(f"\nPeak GB of all of a command's processes: {', '.join(peaks)}", flush=True)
        return self

    def row(self, work, ours, peer, theirs):
        self.times[work] = ours
        beside = f"{peer} | {theirs:.3g} s | {theirs / ours:.3g}x" if theirs else "| |"
        print(f"| {work} | {ours:.3g} s | {beside} |", flush=True)

    def peer(self, work, repeats=1):
        return seconds(work, repeats) if self.peers else None

    def textclf(self, name, *arguments, given=b""):
        def watch():
            while process.returncode is None:
                self.memory[name] = max(self.memory.get(name, 0), _resident(process.pid))
                time.sleep(0.05)

        command = [sys.executable, "-m", "textclf", "--workspace", self.folder, name, *arguments]
        process = subprocess.Popen(
            list(map(str, command)), stdin=subprocess.PIPE, stdout=subprocess.DEVNULL
        )
        Thread(target=watch).start()
        process.communicate(given)
        assert process.returncode == 0, command

    def bogofilter(self, flag, mboxes):
        for mbox in mboxes:
            command = ["bogofilter", "-C", "-d", self.wordlist, "-M", flag, "-I", mbox]
            assert subprocess.run(command, stdout=subprocess.DEVNULL).returncode < 3

    def add(self):
        def ours():
            shutil.rmtree(self.folder, ignore_errors=True)
            self.textclf("add", "--defer", "--labels-from-folders", *self.mboxes)
            self.textclf("explain", 1, "--model", "bayes")

        def theirs():
            shutil.rmtree(self.wordlist, ignore_errors=True)
            self.wordlist.mkdir()
            self.bogofilter("-s", [mbox for mbox in self.mboxes if mbox.stem == "spam"])
            self.bogofilter("-n", [mbox for mbox in self.mboxes if mbox.stem != "spam"])

        peer, added = self.peer(theirs, self.repeats), seconds(ours, self.repeats)
        self.row("Add, until the first Bayes verdict", added, "bogofilter -s, -n", peer)
        settled = added + seconds(lambda: self.textclf("settle"))
        self.row("Add, until every model has settled", settled, "bogofilter -s, -n", peer)

    def classify(self):
        peer = self.peer(lambda: self.bogofilter("-T", self.mboxes), self.repeats)
        for model in ("bayes", "combined"):
            arguments = "classify", *self.mboxes, "--json", "--model", model
            ours = seconds(lambda arguments=arguments: self.textclf(*arguments), self.repeats)
            self.row(f"Classify, {model}", ours, "bogofilter -T", peer)

    def one_message(self):
        peer = self.peer(lambda: subprocess.run([sys.executable, "-c", "import numpy"]), 15)
        ours = seconds(lambda: self.textclf("explain", 1, "--json"), 15)
        self.row("`explain`, whole process", ours, "importing NumPy", peer)
        mails = (one.raw for one in scan(self.mboxes[:1]))
        ours = seconds(lambda: self.textclf("filter", given=next(mails)), 15)
        self.row("`filter`, whole process", ours, "importing NumPy", peer)

    def texts(self):
        """What our models learn from, so that scikit-learn is spared parsing the mail."""
        if self._texts is None:
            with Workspace(self.folder) as workspace:
                ids = np.sort(workspace.ids())
                messages = map(workspace.message, ids)
                texts = [" ".join(found[1] for found in passages(one)) for one in messages]
                self._texts = texts, [summary.given for summary in workspace.summaries(ids)]
        return self._texts

    def label(self):
        texts, labels = self.texts() if self.peers else ([], [])
        peer = self.peer(lambda: _bayes_pipeline().fit(texts, labels).predict_proba(texts[:1]))
        with Workspace(self.folder, actor="benchmark", waits=False) as workspace:
            ids = iter(range(1, 100))

            def ours():
                workspace.label([next(ids)], self.mboxes[-1].stem)  # they are of the first class
                workspace.explain(next(ids))

            self.row("One label, then an explanation", seconds(ours, 21), "refitting Bayes", peer)
            while workspace.undo():
                pass

    def neighbours(self):
        with Workspace(self.folder) as workspace:
            asked = np.random.default_rng(0).choice(len(workspace.ids()), 1000, replace=False)
            if self.peers:
                vectors = TfidfVectorizer(sublinear_tf=True).fit_transform(self.texts()[0])
                brute = NearestNeighbors(n_neighbors=8, metric="cosine", n_jobs=-1).fit(vectors)
            ours, theirs = iter(asked + 1), iter(asked)
            one = seconds(lambda: workspace.verdicts([next(ours)], KNN), 51)
            peer = self.peer(lambda: brute.kneighbors(vectors[next(theirs)]), 11)
            self.row("One kNN query", one, "brute-force cosine", peer)
            workspace.verdicts(asked + 1, KNN)  # loads the compiled loops
            others = (asked + 1) % len(workspace.ids())
            batch = seconds(lambda: workspace.verdicts(others + 1, KNN))
            peer = self.peer(lambda: brute.kneighbors(vectors[others]))
            self.row("1,000 kNN queries", batch, "brute-force cosine", peer)

    def leave_one_out(self):
        voters = KNeighborsClassifier(7, metric="cosine", weights="distance")
        knn = make_pipeline(TfidfVectorizer(sublinear_tf=True), voters)
        texts, labels = self.texts() if self.peers else ([], [])
        taken = 2 if self.is_large else 10  # all ten would take many minutes

        def theirs(pipeline):
            folds = StratifiedKFold(10, shuffle=True, random_state=0).split(texts, labels)
            cross_validate(pipeline, texts, labels, cv=list(islice(folds, taken)), n_jobs=-1)

        for model, pipeline in (("bayes", _bayes_pipeline()), ("knn", knn)):
            arguments = "evaluate", "--protocol", "loo", "--model", model
            ours = seconds(lambda arguments=arguments: self.textclf(*arguments))
            peer = self.peer(lambda pipeline=pipeline: theirs(pipeline))
            self.row(f"Leave-one-out, {model}", ours, f"{taken} folds of CV-10", peer)

    def window(self):
        from tests.benchmarks.window import start_times  # loads Qt

        ours, empty = start_times(self.folder)
        self.row("Window usable", ours, "an empty window", empty)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--messages", type=int, default=REAL)
    parser.add_argument("--classes", type=int, default=3)
    parser.add_argument("--only", nargs="*", choices=PARTS, default=PARTS)
    parser.add_argument("--alone", action="store_true", help="without the peers")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        Bench(options.messages, options.classes, Path(scratch), not options.alone).run(options.only)


if __name__ == "__main__":
    main()
