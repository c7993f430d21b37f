# The names of the package. `__init__.py` reads these imports, and runs each on first use.

from textclf.corpora import (
    FolderPreview,
    Preview,
    Problem,
    ReadOptions,
    TablePreview,
    preview_sources,
    read_message,
    thunderbird_profiles,
)
from textclf.corpora.accounts.account import PROVIDERS, SECURITIES, SIGN_INS, Account, Provider
from textclf.corpora.accounts.postbox import SignInNeeded
from textclf.corpora.records import encodable
from textclf.evaluation.protocols import PROTOCOLS, REPLAY_ORDERS
from textclf.evaluation.report import Evaluation
from textclf.labelling.curve import Curve
from textclf.models.explanation import TEXT, Explanation, Flip, Neighbour, Place, Reason, Witness
from textclf.models.verdicts import Rule, Verdict, Verdicts
from textclf.store.fields import Class
from textclf.store.filing_fields import Destination
from textclf.store.messages import Summary
from textclf.tabular.settings import TABLE_CHOICES, TableSettings
from textclf.triage.mover import FilingReport
from textclf.triage.plan import PlannedMove
from textclf.workspace.core import Change, as_path, default_folder, is_workspace
from textclf.workspace.finding.browsing import Counts, Status
from textclf.workspace.finding.originals import MailFile
from textclf.workspace.finding.sources import Source
from textclf.workspace.finding.survey import Guess, Move, Survey
from textclf.workspace.finding.view import NEW, ORDERS, TO_LABEL, UNSURE, View
from textclf.workspace.finding.words import WORD_ORDERS, Word
from textclf.workspace.live.accounts import AccountFolder, AccountState
from textclf.workspace.live.fetching import SyncReport
from textclf.workspace.live.filing import FILING
from textclf.workspace.live.filtering import Filtering
from textclf.workspace.live.syncing import retry_delay
from textclf.workspace.organising.ways import Ways
from textclf.workspace.reasons.certainty import Certainty
from textclf.workspace.reasons.explanation_page import explanation_html
from textclf.workspace.reasons.leaks import Leak
from textclf.workspace.reasons.sharing import Sharing
from textclf.workspace.reasons.walking import Stride, Walk, walk
from textclf.workspace.repair.checking import CheckReport
from textclf.workspace.repair.restoring import RestoreReport
from textclf.workspace.sample import SAMPLE_NOTICE, scratch_sample
from textclf.workspace.sessions import SESSION_ORDERS, Pick
from textclf.workspace.transfer.clipboard import as_pasteable
from textclf.workspace.transfer.exporting import ExportReport
from textclf.workspace.transfer.import_report import ImportReport
from textclf.workspace.transfer.reading import read_messages
from textclf.workspace.workspace import Workspace

__all__ = [
    "FILING",
    "NEW",
    "ORDERS",
    "PROTOCOLS",
    "PROVIDERS",
    "REPLAY_ORDERS",
    "SAMPLE_NOTICE",
    "SECURITIES",
    "SESSION_ORDERS",
    "SIGN_INS",
    "TABLE_CHOICES",
    "TEXT",
    "TO_LABEL",
    "UNSURE",
    "WORD_ORDERS",
    "Account",
    "AccountFolder",
    "AccountState",
    "Certainty",
    "Change",
    "CheckReport",
    "Class",
    "Counts",
    "Curve",
    "Destination",
    "Evaluation",
    "Explanation",
    "ExportReport",
    "FilingReport",
    "Filtering",
    "Flip",
    "FolderPreview",
    "Guess",
    "ImportReport",
    "Leak",
    "MailFile",
    "Move",
    "Neighbour",
    "Pick",
    "Place",
    "PlannedMove",
    "Preview",
    "Problem",
    "Provider",
    "ReadOptions",
    "Reason",
    "RestoreReport",
    "Rule",
    "Sharing",
    "SignInNeeded",
    "Source",
    "Status",
    "Stride",
    "Summary",
    "Survey",
    "SyncReport",
    "TablePreview",
    "TableSettings",
    "Verdict",
    "Verdicts",
    "View",
    "Walk",
    "Ways",
    "Witness",
    "Word",
    "Workspace",
    "as_pasteable",
    "as_path",
    "default_folder",
    "encodable",
    "explanation_html",
    "is_workspace",
    "preview_sources",
    "read_message",
    "read_messages",
    "retry_delay",
    "scratch_sample",
    "thunderbird_profiles",
    "walk",
]
