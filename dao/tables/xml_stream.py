"""The rows of a long XML document, without the whole of its tree in memory."""

from __future__ import annotations

from collections.abc import Iterator
from xml.etree.ElementTree import Element, TreeBuilder, XMLParser

from core.common.progress import Progress
from core.importing.grid import HEAD_ROOM, MAX_ROWS, check_size

_CHUNK = 8192  # bytes; with more, the elements live long enough to slow the garbage collector


class XmlStream:
    """Gives the elements with a tag, which have one parent, and drops them. It is faster than `iterparse`."""

    def __init__(self, xml: bytes, tag: str) -> None:
        self._xml, self._tag, self._builder = xml, tag, TreeBuilder()
        self.rest = self._builder.start("document", {})  # all else that has been read so far

    def elements(self, progress: Progress) -> Iterator[Element]:
        parser = XMLParser(target=self._builder)
        for start in range(0, len(self._xml), _CHUNK):
            if start % (32 * _CHUNK) == 0:
                progress.report(start / len(self._xml))
            parser.feed(self._xml[start : start + _CHUNK])
            parent = self.rest
            while len(parent) and parent[-1].tag != self._tag:
                parent = parent[-1]
            yield from self._taken(parent, len(parent) - 1)  # the last may not be complete yet
        parser.close()
        for parent in list(self.rest.iter()):
            yield from self._taken(parent, len(parent))

    def _taken(self, parent: Element, count: int) -> list[Element]:
        found = [child for child in parent[:count] if child.tag == self._tag]
        parent[:count] = [child for child in parent[:count] if child.tag != self._tag]
        return found


def check_row_count(name: str, xml: bytes, row_end: bytes, filled: tuple[bytes, ...]) -> None:
    """Refuses a sheet that plainly has too many filled rows, which would take many seconds to parse."""
    if xml.count(row_end) > MAX_ROWS + HEAD_ROOM:
        check_size(name, sum(any(mark in row for mark in filled) for row in xml.split(row_end)), 1)
