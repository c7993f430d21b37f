"""Readers that turn files into messages."""

from textclf.corpora.mail import parse_message
from textclf.corpora.previews import FolderPreview, Preview, TablePreview, preview_sources
from textclf.corpora.records import Found, Problem, ReadOptions
from textclf.corpora.scanning import Scan, read_message, scan
from textclf.corpora.thunderbird import thunderbird_profiles

__all__ = [
    "FolderPreview",
    "Found",
    "Preview",
    "Problem",
    "ReadOptions",
    "Scan",
    "TablePreview",
    "parse_message",
    "preview_sources",
    "read_message",
    "scan",
    "thunderbird_profiles",
]
