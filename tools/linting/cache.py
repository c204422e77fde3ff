"""Remembers which checks have passed."""

import hashlib
from pathlib import Path


class PassCache:
    """A set of keys on disk. A key must cover everything that its check reads."""

    def __init__(self, directory: Path) -> None:
        directory.mkdir(parents=True, exist_ok=True)
        self._directory = directory

    def __contains__(self, key: str) -> bool:
        return (self._directory / key).exists()

    def add(self, key: str) -> None:
        (self._directory / key).touch()


def make_key(words: list[str], files: list[Path]) -> str:
    """A digest of some words and the contents of some files."""
    contents = [hashlib.sha256(file.read_bytes()).hexdigest() for file in files]
    return hashlib.sha256(repr((words, contents)).encode()).hexdigest()
