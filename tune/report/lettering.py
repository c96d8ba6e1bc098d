"""Users' names in pictures. Those that the font can't draw are numbered, and listed in a key."""

import unicodedata
from functools import cache

from matplotlib import font_manager


class Key:
    def __init__(self) -> None:
        self._marks: dict[str, str] = {}

    def label(self, name: str, longest: int = 60) -> str:
        if len(name) <= longest and all(map(_is_drawable, name)):
            return name
        return self._marks.setdefault(name, f"#{len(self._marks) + 1}")

    @property
    def lines(self) -> list[str]:
        return [f"{mark} is {name}" for name, mark in self._marks.items()]


@cache
def _is_drawable(character: str) -> bool:
    """Not every matplotlib joins and reverses the scripts that run from right to left."""
    font = font_manager.get_font(font_manager.findfont(font_manager.FontProperties()))
    is_reversed = unicodedata.bidirectional(character) in ("R", "AL")
    return character.isprintable() and not is_reversed and bool(font.get_char_index(ord(character)))
