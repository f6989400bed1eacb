"""Plain text: a memory for each paragraph."""

from fieldmem_core.exchange.formats import source


class Paragraph:
    """Lines that are gathered into one text."""

    def __init__(self) -> None:
        self.lines: list[str] = []
        self._start = self._size = 0

    def add(self, number: int, line: str) -> None:
        if not self.lines:
            self._start, self._size = number, 0
        self._size += len(line)
        source.check_size(self._size, self._start)
        self.lines.append(line.rstrip())

    def take(self) -> source.Objects:
        text, self.lines = "\n".join(self.lines).strip(), []
        if text:
            yield self._start, {"text": text}


def read(parts: source.Lines) -> source.Objects:
    paragraph = Paragraph()
    for number, line in source.lines(parts):
        if line.strip():
            paragraph.add(number, line)
        else:
            yield from paragraph.take()
    yield from paragraph.take()
