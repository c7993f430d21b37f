"""Mail triage and text classification, with explanations that add up."""

__version__ = "0.2.0"
