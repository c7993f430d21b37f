"""The command that prints the word table."""

from argparse import ArgumentParser, Namespace

from textclf.cli.common import overridden
from textclf.cli.options import command, model_options, whole_number
from textclf.cli.terminal import emit_all, progress_bar, say, shortened, table
from textclf.display import probability
from textclf.workspace import WORD_ORDERS, Workspace

_WORDS = 50


def _words_options(parser: ArgumentParser) -> None:
    parser.add_argument("--class", dest="class_name", metavar="NAME", help="only this class's")
    parser.add_argument("--search", default="", metavar="TEXT", help="terms that contain it")
    parser.add_argument("--order", choices=WORD_ORDERS, default="commonest")
    parser.add_argument("--offset", type=whole_number, default=0, metavar="N", help="terms to skip")
    parser.add_argument(
        "--limit", type=whole_number, metavar="N", help="default: 50; with --json, all"
    )


@command("words", _words_options, model_options)
def words(options: Namespace) -> None:
    """Print the word table: counts and probabilities by class."""
    limit = _WORDS if options.limit is None and not options.json else options.limit
    with Workspace(options.workspace) as workspace, progress_bar(options.json) as progress:
        chosen = workspace.each_word(
            options.class_name,
            limit,
            overridden(workspace.settings, options),
            search=options.search,
            order=options.order,
            offset=options.offset,
            progress=progress,
        )
        if options.json:
            emit_all(map(vars, chosen))
            return
        found = list(chosen)
    if found:
        names = list(found[0].count)
        headings = [heading for name in names for heading in (name, f"P(term|{name})")]
        rows = (
            [shortened(word.term, 40)]
            + [
                cell
                for name in names
                for cell in (f"{word.count[name]:,}", probability(word.probability[name]))
            ]
            for word in found
        )
        table(["Term", *headings], rows, "<" + ">" * len(headings))
    elif options.search or options.offset:
        say("No term of a labelled message matches.")
    else:
        say("There are no words to show; label some messages first.")
