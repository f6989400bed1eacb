"""Plain text: a memory for each paragraph."""

from fieldmem_core.exchange.formats import source


class Paragraph:
    """Lines that are gathered into one text."""

    def __init__(self) -> None:
        self.lines: list[str] = []
        self._first_line = 0
        self._size = 0

    def add(self, number: int, line: str) -> None:
        """Append the line of this number, and refuse a paragraph that grows too large."""
        if not self.lines:
            self._first_line = number
            self._size = 0
        self._size += len(line)
        source.check_size(self._size, self._first_line)
        self.lines.append(line.rstrip())

    def take(self) -> source.Objects:
        """Yield what has been gathered, if anything, and start a new paragraph."""
        text = "\n".join(self.lines).strip()
        self.lines = []
        if text:
            yield self._first_line, {"text": text}


def read(parts: source.Lines) -> source.Objects:
    """An object for each run of lines between blank ones."""
    paragraph = Paragraph()
    for number, line in source.lines(parts):
        if line.strip():
            paragraph.add(number, line)
        else:
            yield from paragraph.take()
    yield from paragraph.take()
