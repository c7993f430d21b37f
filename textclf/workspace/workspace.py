"""The operations on a workspace, gathered from the modules of each kind."""

from textclf.workspace.evaluating import Evaluating
from textclf.workspace.finding.browsing import Browsing
from textclf.workspace.finding.originals import Originals
from textclf.workspace.finding.words import Words
from textclf.workspace.live.filtering import Filtering
from textclf.workspace.live.syncing import Syncing
from textclf.workspace.organising.arranging import Arranging
from textclf.workspace.organising.removing import Removing
from textclf.workspace.organising.ruling import RuleKeeping
from textclf.workspace.reasons.judging import Judging
from textclf.workspace.reasons.sharing import Sharing
from textclf.workspace.repair.checking import Checking
from textclf.workspace.sessions import Sessions
from textclf.workspace.transfer.exporting import Exporting


class Workspace(
    Syncing,
    Filtering,
    Sessions,
    Exporting,
    Sharing,
    Checking,
    Arranging,
    Removing,
    RuleKeeping,
    Browsing,
    Judging,
    Words,
    Originals,
    Evaluating,
):
    """A folder of messages and labels, and the models that follow from them.

    Any number of instances, in any processes, may share a folder and see each other's changes.
    One instance serves one thread at a time. Methods that take `settings` use the workspace's
    own when given none.
    """
