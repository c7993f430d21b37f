"""Times the everyday features from the command line and from Python, on a copy of a workspace.

python -m tests.benchmarks.features WORKSPACE [--slow] [--only WORD ...]
"""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
import time
from functools import partial
from itertools import product
from pathlib import Path

from textclf.settings import MODELS, Settings
from textclf.workspace import ORDERS, PROTOCOLS, ReadOptions, View, Workspace

COMMAND, PYTHON = "command line", "Python"
PAGE, UNLABELLED = 50, 6000
QUICK_EVALUATIONS = [("loo", "bayes"), ("loo", "knn"), ("holdout", "bayes"), ("cv", "bayes")]
SEARCHES = {"a word": "money", "a phrase": '"click here" -unsubscribe', "a prefix": "con*"}


def _fresh_copy(workspace_folder, folder):
    """With unlabelled texts for the queue, which need no new settling. Gives their ids."""
    shutil.copytree(workspace_folder, folder, ignore=shutil.ignore_patterns("search*", "survey*"))
    texts = folder.parent / "unlabelled.jsonl"
    with Workspace(folder) as workspace:
        ids = workspace.ids()
        with texts.open("w", encoding="utf-8") as file:
            for id_ in ids[:: max(10, len(ids) // UNLABELLED)]:
                words = workspace.message(id_).text.split()
                print(json.dumps({"text": " ".join(["text", *words[::2]])}), file=file)
        workspace.add(texts, ReadOptions(text_columns=("text",)))
        return workspace.ids(View(labelled=False)).tolist()


def _command(folder, *arguments):
    line = [sys.executable, "-m", "textclf", "--workspace", folder, *arguments]
    subprocess.run(list(map(str, line)), capture_output=True, check=True)


def _page(workspace, view):
    ids, verdicts = workspace.listed(view, PAGE)
    return workspace.summaries(ids), list(verdicts)


def _features(folder, workspace, unlabelled, slow):
    """Rows of (feature, interface, work). Later rows use the verdicts that earlier ones leave."""

    def both(feature, arguments, work):
        yield feature, COMMAND, partial(_command, folder, *arguments)
        yield feature, PYTHON, work

    def listing(feature, option, value):
        view = View(**{option: value})
        arguments = "list", f"--{option}", value, "--limit", PAGE
        return both(feature, arguments, partial(_page, workspace, view))

    def rankings(when):
        yield from listing(f"list by interesting{when}", "order", "interesting")
        for order, work in (
            ("next", partial(workspace.queue, PAGE)),
            ("doubtful", workspace.doubtful),
        ):
            yield from both(
                f"list by {order}{when}", ("list", "--order", order, "--limit", PAGE), work
            )

    yield from both("status", ["status"], workspace.status)
    yield from both("explain", ["explain", 1], partial(workspace.explain, 1, flip=True))
    yield "judge every message, once", PYTHON, workspace.survey
    for order in ORDERS:
        if order != "interesting":
            yield from listing(f"list by {order}", "order", order)
    yield from rankings("")
    yield "build the search index, once", PYTHON, workspace.prepare_search
    for what, text in SEARCHES.items():
        yield from listing(f"search for {what}", "search", text)
    yield from listing("list those with a term", "term", "money")
    yield from listing("list those like a message", "like", 1)
    for order in ("commonest", "telling"):
        words = partial(workspace.words, limit=PAGE, order=order)
        yield from both(f"word table, {order}", ["words", "--order", order], words)
    words = partial(workspace.words, limit=PAGE, search="mon")
    yield from both("word table, searched", ["words", "--search", "mon"], words)

    name = next(iter(workspace.status().labels))
    label = partial(workspace.label, unlabelled[1:2], name)
    yield from both("label", ["label", unlabelled[0], "--as", name], label)
    yield from both(
        "explain after a label", ["explain", 2], partial(workspace.explain, 2, flip=True)
    )
    yield from listing("list by date after a label", "order", "date")
    yield from both("word table after a label", ["words"], partial(workspace.words, limit=PAGE))
    yield from rankings(" after a label")
    for suffix, model in product(("csv", "jsonl", "xlsx"), ["bayes", *["combined"] * slow]):
        arguments = "export", folder.parent / f"export.{suffix}", "--model", model
        yield f"export as {suffix}, {model}", COMMAND, partial(_command, folder, *arguments)
    yield from both("undo", ["undo"], workspace.undo)

    for protocol, model in product(PROTOCOLS, MODELS) if slow else QUICK_EVALUATIONS:
        arguments = "evaluate", "--protocol", protocol, "--model", model
        yield f"evaluate {protocol}, {model}", COMMAND, partial(_command, folder, *arguments)
    yield "evaluate loo, bayes", PYTHON, partial(workspace.evaluate, "loo", Settings(model="bayes"))


def timed(workspace_folder, slow=False, only=(), clock=time.perf_counter):
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "workspace")
        unlabelled = _fresh_copy(workspace_folder, folder)
        with Workspace(folder) as workspace:
            for feature, interface, work in _features(folder, workspace, unlabelled, slow):
                if not only or any(word in feature for word in only):
                    started = clock()
                    work()
                    yield feature, interface, clock() - started


def measure(workspace_folder, slow=False):
    """Rows of (feature, interface, seconds). `slow` adds every model and protocol, replay too."""
    return list(timed(workspace_folder, slow))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workspace", type=Path)
    parser.add_argument("--slow", action="store_true", help="every model by every protocol")
    parser.add_argument("--only", nargs="+", default=(), metavar="WORD", help="in a feature's name")
    options = parser.parse_args()
    print("| Feature | Interface | Seconds |\n| --- | --- | --- |")
    for feature, interface, seconds in timed(options.workspace, options.slow, options.only):
        print(f"| {feature} | {interface} | {seconds:.3g} |", flush=True)


if __name__ == "__main__":
    main()
