"""Public corpora and sample files, which live beside the checkout and never inside it."""

import tarfile
import tempfile
from pathlib import Path

import pytest
from platformdirs import user_cache_path

_SHARED = Path(__file__).resolve().parents[2] / "shared"


def corpus(name: str) -> Path:
    """The folder of ../shared/data/NAME.tar.xz, unpacked once into the user's cache."""
    archive = _required(_SHARED / "data" / f"{name}.tar.xz")
    cache = user_cache_path("textclf-tests", ensure_exists=True)
    # The size in the name keeps a replaced archive from being served out of the cache.
    folder = cache / f"{name}-{archive.stat().st_size}" / name
    if not folder.is_dir():
        folder.parent.mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory(dir=cache) as scratch, tarfile.open(archive) as tar:
            tar.extractall(scratch, filter="data")
            try:
                Path(scratch, name).rename(folder)
            except OSError:
                if not folder.is_dir():  # otherwise another test run got there first
                    raise
    return folder


def cases() -> Path:
    """The folder that holds expected.json and files/."""
    return _required(_SHARED / "cases")


def _required(path: Path) -> Path:
    if not path.exists():
        pytest.skip(f"needs {path}, which is not part of the repository")
    return path
