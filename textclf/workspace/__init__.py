"""The one door for the window, the commands and scripts.

Its names are listed in `__init__.pyi`, and each is imported when it is first asked for. So a mail
filter or a worker process loads the few modules that it needs, and not every operation.
"""

import ast
from importlib import import_module
from pathlib import Path

_HOMES = {
    alias.name: statement.module
    for statement in ast.parse(Path(__file__).with_suffix(".pyi").read_bytes()).body
    if isinstance(statement, ast.ImportFrom)
    for alias in statement.names
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> object:
    if not (home := _HOMES.get(name)):
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(home), name)


def __dir__() -> list[str]:
    return __all__
