"""What a column's name says about its role."""

import re

_WORD_BREAK = re.compile(r"[\s_-]+|(?<=[a-z])(?=[A-Z])")
_TEXT_KINDS = "message|review|comment|tweet|post|ticket|email|mail|sms|article|document|doc"


def _ranked(*patterns: str) -> tuple[re.Pattern[str], ...]:
    # A name may follow the path to it in nested JSON, and be a plural.
    return tuple(re.compile(rf"(?:.*\.)?(?:{pattern})s?") for pattern in patterns)


# In each of these, an earlier pattern outranks a later one.
EXPORTED_TEXT = _ranked("textclf text")
EXPORTED_LABEL = _ranked("textclf label")
EXPORTED_CHECK = _ranked("textclf check")
TEXT = _ranked(
    "text|texte|texto|testo|tekst|текст|文本",
    rf"body|content|(?:{_TEXT_KINDS}|full) (?:text|body|content)|inhalt|contenu|内容|本文",
    f"{_TEXT_KINDS}|description|sentence|abstract|feedback|utterance|nachricht|mensaje",
)
HEADING = _ranked("subject|title|headline|betreff|titel|titre|objet|asunto|título")
LABEL = _ranked(
    "textclf label",
    "label",
    "class|category|sentiment|target|klasse|kategorie|classe|catégorie|étiquette|clase"
    "|categoría|categoria|etiqueta|метка|класс|категория|标签|类别|ラベル",
    "topic|intent|tag|(?:label|class|category) (?:name|text)",
)
ID = _ranked(
    "textclf id",
    rf"(?<!\.)(?:id|uuid|guid|(?:{_TEXT_KINDS}|text|row|record|issue|case) id)",
)
_CIRCUMSTANCE = re.compile(
    r"(?:.*[. ])?(?:author|user|username|sender|from|to|recipient|customer|by|date|time|year|month"
    r"|day|weekday|hour|country|city|lang|language|locale|split|fold|version|count|length|likes"
    r"|retweets|views|votes)(?: name| id)?"
)
_ANY = re.compile("|".join(rank.pattern for rank in (*TEXT, *HEADING, *LABEL, *ID)))
_LONGEST_NAME = 80


def best(names: list[str], ranks: tuple[re.Pattern[str], ...]) -> list[int]:
    """The columns whose names have the highest rank. Of namesakes, the last one counts."""
    columns = {_plain(name): column for column, name in enumerate(names)}
    for rank in ranks:
        if found := [column for name, column in columns.items() if rank.fullmatch(name)]:
            return found
    return []


def has_role(name: str) -> bool:
    return len(name) <= _LONGEST_NAME and _ANY.fullmatch(_plain(name)) is not None


def is_circumstance(name: str) -> bool:
    """Whether it tells who wrote a text, when or where, rather than what the text is."""
    return _CIRCUMSTANCE.fullmatch(_plain(name)) is not None


def folded(name: str) -> str:
    """The form in which a name that the user types is compared."""
    return name.strip().casefold()


def unnamed(column: int) -> str:
    return f"column {column + 1}"


def _plain(name: str) -> str:
    return _WORD_BREAK.sub(" ", name[:_LONGEST_NAME]).strip().casefold()
