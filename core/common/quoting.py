"""Quoting for the commands that messages and reports show."""

from __future__ import annotations

import re
import shlex
import subprocess
import sys


def quoted(word: str) -> str:
    """The word quoted for a shell, in double quotes where they are safe: Windows accepts no others."""
    single = shlex.quote(word)
    if single == word:
        return word
    if sys.platform == "win32":
        # list2cmdline escapes as Windows expects, but adds the quotes only to a word with a space.
        return '"' + subprocess.list2cmdline([f" {word}"])[2:]
    return single if re.search(r'["$`\\!]', word) else f'"{word}"'
