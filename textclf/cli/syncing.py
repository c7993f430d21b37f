"""The commands that fetch and file live mail."""

from argparse import ArgumentParser, Namespace

from textclf.cli.common import report_change
from textclf.cli.options import command
from textclf.cli.terminal import emit, progress_bar, say, shortened, table, warn
from textclf.display import counted
from textclf.errors import TextclfError
from textclf.workspace import FilingReport, PlannedMove, SyncReport, Workspace

_NO_ACCOUNTS = "There are no accounts; add one with `textclf account add`."


def _account_option(parser: ArgumentParser) -> None:
    parser.add_argument("name", nargs="?", metavar="ACCOUNT", help="default: all")


def _sync_options(parser: ArgumentParser) -> None:
    parser.add_argument("--watch", action="store_true", help="go on as mail arrives in one account")


@command("sync", _account_option, _sync_options)
def sync(options: Namespace) -> int:
    """Fetch new mail from every account and watched folder."""
    with Workspace(options.workspace) as workspace:
        if not (accounts := workspace.accounts()):
            raise TextclfError(_NO_ACCOUNTS)
        if options.watch:
            if options.name is None and len(accounts) > 1:
                raise TextclfError("Name the account to watch, and start one command for each.")
            for report in workspace.watch(options.name or accounts[0].name):
                _tell(options, report)
            return 1
        with progress_bar() as progress:
            reports = workspace.sync(options.name, progress=progress)
    return max([_tell(options, report) for report in reports])


def _tell(options: Namespace, report: SyncReport) -> int:
    troubles = [*report.problems, *report.filing.problems, *filter(None, [report.error])]
    for trouble in troubles:
        warn(f"{report.account}: {trouble}")
    if options.json:
        emit(report.as_json())
    elif report.added or not report.error:
        say(f"{report.account}: {report.summary}")
    if options.watch:
        print(end="", flush=True)
    return int(bool(troubles))


def _file_options(parser: ArgumentParser) -> None:
    parser.add_argument("--apply", action="store_true", help="move them; `undo` moves them back")
    parser.add_argument("--rescue", action="store_true", help="also take good mail out of Junk")


@command("file", _account_option, _file_options)
def file(options: Namespace) -> int:
    """Show which messages would move where, or move them."""
    with Workspace(options.workspace) as workspace:
        if not (accounts := workspace.accounts()):
            raise TextclfError(_NO_ACCOUNTS)
        barred = [one for one in accounts if not one.can_file and options.name is None]
        with progress_bar() as progress:
            earlier = workspace.finish_moves(progress)
            moves = workspace.filing_plan(options.name, rescue=options.rescue, progress=progress)
        if earlier.moved or earlier.flagged:
            warn(f"Finished an earlier filing. {earlier.summary}")
        _show(options, workspace, moves)
        report = FilingReport()
        if options.apply and moves:
            with progress_bar() as progress:
                report = workspace.file(moves, progress)
        can_file = len(barred) < len(accounts)
        with progress_bar() as progress:
            advice = (
                workspace.why_unsure(progress=progress) if can_file and not options.json else []
            )
    for account in [] if moves else barred:
        warn(account.why_not_filed)
    for problem in (problems := earlier.problems + report.problems):
        warn(problem)
    if not options.json:
        if not moves:
            say("There is nothing to file." if can_file else "No account allows filing.")
        elif options.apply:
            can_undo = bool(report.moved or report.flagged)
            say(report.summary + " `textclf undo` takes that back." * can_undo)
        else:
            say(f"{counted(len(moves), 'message')} would be filed. Add --apply to do it.")
        for line in advice:
            say(line)
    return int(bool(problems))


def _show(options: Namespace, workspace: Workspace, moves: list[PlannedMove]) -> None:
    if options.json:
        for move in moves:
            emit(move.as_json())
    elif moves:
        summaries = workspace.summaries([move.id for move in moves])
        rows = (
            (
                str(move.id),
                f"{move.account}: {move.origin}",
                f"flag {move.flag}" if move.flag else move.destination,
                f"{move.label} ({move.reason})",
                shortened(summary.title, 50),
            )
            for move, summary in zip(moves, summaries, strict=True)
        )
        table(["Id", "From", "To", "Why", "Subject"], rows, "><<<<")


def _filing_options(parser: ArgumentParser) -> None:
    parser.add_argument("name", nargs="?", metavar="CLASS")
    add = parser.add_mutually_exclusive_group().add_argument
    add("--folder", default="", help="with / between its levels; it is made when needed")
    add("--flag", default="", help="flagged, or a keyword such as $label1")
    add("--leave", action="store_true", help="do not file this class")


@command("filing", _filing_options)
def filing(options: Namespace) -> None:
    """Show where each class is filed, or give one a folder or a flag."""
    with Workspace(options.workspace) as workspace:
        if bool(options.folder or options.flag or options.leave) != bool(options.name):
            raise TextclfError("Give a class together with --folder, --flag or --leave.")
        if options.name:
            change = workspace.set_destination(options.name, options.folder, options.flag)
            report_change(options, change)
        elif options.json:
            for name, rule in workspace.destinations().items():
                emit({"class": name, "folder": rule.folder or None, "flag": rule.flag or None})
        else:
            rows = ((name, *rule) for name, rule in workspace.destinations().items())
            table(["Class", "Folder", "Flag"], rows, "<<<")
