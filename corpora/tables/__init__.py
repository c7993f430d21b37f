"""Tables of texts: delimited text, JSON and spreadsheets.

Their readers are imported when a table is met, so that a command on mail starts without them.
"""

DELIMITED_SUFFIXES = (".csv", ".tsv", ".tab", ".psv")
JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
SUFFIXES = (*DELIMITED_SUFFIXES, *JSON_SUFFIXES, ".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
# An export names its own columns so, and they outrank the table's.
EXPORT_PREFIX = "textclf_"
