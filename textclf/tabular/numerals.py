"""Numbers and missing values, as people write them."""

import re

MISSING = frozenset({"", "?", "na", "n/a", "#n/a", "nan", "null", "<na>", "\\n"})
# Among words, these may be values like any other.
MISSING_NUMBER = MISSING | {"-", "--", "–", "—", ".", "none", "nil", "missing", "unknown", "n.a."}
LARGEST = 1e100  # its square still fits a float

_GROUPING = "' \u00a0\u202f’"
_DECIMAL = re.compile(r"(-?\d+)(?:\.|,(?!\d{3}$))(\d+)")
_SIGNS = str.maketrans("−－＋．，％", "--+.,%")  # also as East Asian keyboards type them
_UNIT = re.compile(r"^([-+]?)[$€£¥]\s?|\s?[%$€£¥]$")


def _pattern(mark: str, other: str) -> re.Pattern[str]:
    whole = rf"(?:\d+|[1-9]\d{{0,2}}(?:[{other}{_GROUPING}]\d{{3}})+)"
    return re.compile(rf"[-+]?(?:{whole}(?:[{mark}]\d*)?|[{mark}]\d+)(?:[eE][-+]?\d+)?")


_NUMBER = {".": _pattern(".", ","), ",": _pattern(",", ".")}
_PLAIN = {
    ".": str.maketrans("", "", "," + _GROUPING),
    ",": str.maketrans(",", ".", "." + _GROUPING),
}


def shortest(text: str) -> str:
    """1.0 as 1 and 2,50 as 2.5. Other text stays as it is, and so does 1,000."""
    found = _DECIMAL.fullmatch(text)
    return f"{found[1]}.{found[2].rstrip('0')}".removesuffix(".") if found else text


def parse(text: str, mark: str) -> float | None:
    """`mark` sets off the decimals. A currency or percent sign is passed over."""
    if not _NUMBER[mark].fullmatch(text):
        text = _UNIT.sub(r"\1", text.translate(_SIGNS))
        if not _NUMBER[mark].fullmatch(text):
            return None
    is_plain = mark == "." and text.isascii() and not ("," in text or " " in text or "'" in text)
    value = float(text if is_plain else text.translate(_PLAIN[mark]))
    return value if abs(value) <= LARGEST else None
