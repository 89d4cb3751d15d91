"""Which findings a test has said that it raises."""

import re
from dataclasses import dataclass

from .records import Finding


@dataclass(frozen=True)
class Expectation:
    rule: str
    pattern: re.Pattern[str]
    is_required: bool

    def matches(self, finding: Finding) -> bool:
        return finding.rule == self.rule and self.pattern.search(finding.message) is not None

    def __str__(self) -> str:
        matching = f" that matches {self.pattern.pattern!r}" if self.pattern.pattern else ""
        return f"a finding of rule {self.rule}{matching}"
