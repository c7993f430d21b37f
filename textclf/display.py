"""Numbers and texts as people read them, the same in the window and on the command line."""

import math
import re
from collections.abc import Mapping

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """Without what steers a terminal, turns the text around, or cannot be encoded."""
    return _CONTROL.sub("\ufffd", text)


def percent(share: float | None) -> str:
    """Never rounds a doubt away to 0% or 100%."""
    if share is None:
        return "–"
    if 0 < share < 0.0005:
        return "<0.1%"
    return ">99.9%" if 0.9995 <= share < 1 else f"{share:.1%}"


def probability(value: float | None) -> str:
    return "–" if value is None else f"{value:.3g}"


def product(logarithm: float) -> str:
    """The number with this natural logarithm, which is often too small for a float."""
    if logarithm > -700 or logarithm == -math.inf:
        return probability(math.exp(logarithm))
    exponent, rest = divmod(round(logarithm / math.log(10), 9), 1)
    mantissa, carry = f"{10**rest:.2e}".split("e")
    return f"{mantissa}e{int(exponent) + int(carry)}"


def signed(value: float) -> str:
    if math.isinf(value):
        return "+∞" if value > 0 else "-∞"
    return f"{value:+.3f}"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 'es' if noun.endswith('s') else 's'}"


def setting(value: object) -> str:
    """In the form in which it is typed."""
    if isinstance(value, Mapping):
        return ",".join(f"{name}={share:g}" for name, share in value.items())
    if isinstance(value, tuple):
        return " ".join(value) or "none"
    return "none" if value is None else f"{value:g}" if isinstance(value, float) else str(value)
