"""Reads the project's Markdown pages: their prose, headings, links and fenced blocks."""

import os
import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


@dataclass
class Block:
    place: str
    language: str
    lines: list[str]
    source: str | None  # <!-- from: PATH -->
    command: str | None  # <!-- output of: COMMAND -->


class Page:
    def __init__(self, path):
        self.path = path
        self.name = str(path.relative_to(ROOT))
        self.text = path.read_text(encoding="utf-8")
        self.blocks = []
        self.prose = []  # the numbered lines outside blocks
        lines = enumerate(self.text.splitlines(), 1)
        above = ""
        for number, line in lines:
            if fence := re.match(r" *(```+)\s*(\S*)", line):
                self._read_block(f"{self.name}:{number}", fence, above, lines)
                above = ""
            else:
                self.prose.append((number, line))
                above = line.strip() or above

    def _read_block(self, place, fence, above, lines):
        body = []
        for _, line in lines:
            if line.strip() == fence[1]:
                break
            body.append(line)
        else:
            raise ValueError(f"{place}: the block has no end")
        source, command = (
            tie[1] if (tie := re.fullmatch(rf"<!-- {word}: (.+) -->", above)) else None
            for word in ("from", "output of")
        )
        self.blocks.append(Block(place, fence[2], body, source, command))

    def anchors(self):
        """The anchors that GitHub gives its headings."""
        anchors = set()
        for _, line in self.prose:
            if heading := re.match(r"#+ (.*)", line):
                title = re.sub(r"\]\([^)]*\)", "", heading[1]).strip().lower()
                first = anchor = re.sub(r"[^\w\- ]", "", title).replace(" ", "-")
                repeats = 0
                while anchor in anchors:
                    repeats += 1
                    anchor = f"{first}-{repeats}"
                anchors.add(anchor)
        return anchors

    def relative_links(self):
        for number, line in self.prose:
            for target in re.findall(r"\]\(([^)\s]+)\)", re.sub(r"`[^`]*`", "", line)):
                if not re.match(r"[a-z]+:", target):
                    yield f"{self.name}:{number}", target


@cache
def files():
    """Every file of the project. It need not be a git checkout."""
    found = []
    for folder, folders, names in os.walk(ROOT):
        folders[:] = [
            name
            for name in folders
            if name == ".ci"
            or not (
                name.startswith((".", "__pycache__"))
                or (name.startswith("build") and Path(folder) == ROOT)
                or Path(folder, name, "CMakeCache.txt").exists()
            )
        ]
        found += [Path(folder, name) for name in names]
    return sorted(found)


@cache
def sources():
    """The text of each file that is no page and no recording."""
    return {
        path: path.read_text(encoding="utf-8", errors="replace")
        for path in files()
        if path.suffix != ".md" and path.parent.name != "recordings"
    }


@cache
def pages():
    return {path: Page(path) for path in files() if path.suffix == ".md"}


def blocks():
    return [block for page in pages().values() for block in page.blocks]
