"""What the user can choose about the models."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace

from textclf.errors import TextclfError

MODELS = {"combined": "Combined", "bayes": "Bayes", "knn": "kNN", "margin": "Margin"}
USES_PRIOR = {"combined", "bayes"}
STEMMING_LANGUAGES = (
    *("arabic", "danish", "dutch", "english", "finnish", "french", "german", "hungarian"),
    *("italian", "norwegian", "portuguese", "romanian", "russian", "spanish", "swedish"),
)
CHOICES: dict[str, tuple[str | None, ...]] = {
    "model": tuple(MODELS),
    "votes": ("closeness", "majority"),
    "vectors": ("tfidf", "counts"),
    "terms": ("all", "body"),
    "stemming": (None, *STEMMING_LANGUAGES),
}
LARGEST_K = 1000

Prior = str | Mapping[str, float]


@dataclass(frozen=True)
class Settings:
    model: str = "combined"
    smoothing: float = 0.01
    prior: Prior = "counts"  # "counts", "uniform", or probabilities by class name
    k: int = 7
    votes: str = "closeness"  # or "majority"
    vectors: str = "tfidf"  # or "counts"
    terms: str = "all"  # or "body": only the words of the subject and the text
    stemming: str | None = None
    risk: float = 0.001  # the expected share of good mail that is surely called junk
    ignored: tuple[str, ...] = ()  # terms, and whole headers as "name:*"

    def __post_init__(self) -> None:
        object.__setattr__(self, "ignored", tuple(sorted(set(self.ignored))))
        if not 0 < self.risk <= 0.5:
            raise TextclfError(f"The risk must be above 0 and at most 0.5, not {self.risk}.")
        for name, allowed in CHOICES.items():
            if (value := getattr(self, name)) not in allowed:
                listed = ", ".join(choice or "none" for choice in allowed)
                raise TextclfError(f"{name} cannot be {value!r}; choose from {listed}.")
        if not 0 <= self.smoothing <= 1e9:
            raise TextclfError(f"Smoothing must be from 0 to 1e9, not {self.smoothing}.")
        if not 1 <= self.k <= LARGEST_K:
            raise TextclfError(f"k must be from 1 to {LARGEST_K}, not {self.k}.")
        _check_prior(self.prior)

    def textbook(self) -> "Settings":
        """The methods as lectures teach them."""
        return replace(self, **_TEXTBOOK)  # type: ignore[arg-type]

    @property
    def is_textbook(self) -> bool:
        return self.model in ("bayes", "knn") and self == replace(self.textbook(), model=self.model)


_TEXTBOOK = {
    "model": "bayes",
    "smoothing": 0.0,
    "terms": "body",
    "vectors": "counts",
    "votes": "majority",
    "stemming": None,
}


def parse_prior(text: str) -> Prior:
    """Reads "counts", "uniform" or "NAME=P,NAME=P"."""
    if "=" not in text:
        return text.strip().lower()
    try:
        pairs = (pair.rsplit("=", 1) for pair in text.split(",") if pair.strip())
        return {name.strip(): float(share) for name, share in pairs}
    except ValueError:
        raise TextclfError(
            f"Cannot read the prior {text!r}; write it as spam=0.2,ham=0.8."
        ) from None


def _check_prior(prior: Prior) -> None:
    if isinstance(prior, str):
        if prior not in ("counts", "uniform"):
            raise TextclfError(f"The prior is counts, uniform or NAME=P,..., not {prior!r}.")
    elif not all(0 <= share <= 1 for share in prior.values()):
        raise TextclfError("Each prior must be a probability from 0 to 1.")
    elif (total := math.fsum(prior.values())) > 1.001:
        raise TextclfError(f"The priors add up to {total:g}; make them add up to at most 1.")
