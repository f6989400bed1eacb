"""Counting what an import finds, and saying what of that may not be as the user meant."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from fieldmem_core.errors import InputError
from fieldmem_core.values import checks, roles
from fieldmem_core.values.records import ImportReport

_MOST_COUNTED = 10_000  # speakers or accounts, so that memory stays flat
_MOST_NAMED = 8  # in a message


@dataclass
class Tally:
    formats: dict[str, None] = field(default_factory=dict)
    accounts: dict[str, None] = field(default_factory=dict)
    speakers: Counter[str] = field(default_factory=Counter)
    left_out: Counter[str] = field(default_factory=Counter)
    span: tuple[int, int] | None = None
    total: int = 0
    undated: int = 0
    added: int = 0
    skipped: int = 0
    with_another_role: int = 0
    """Of those that were there already."""

    def note_entry(self, format: str, account: str | None) -> None:
        self.formats[format] = None
        if account and len(self.accounts) < _MOST_COUNTED:
            self.accounts[account] = None

    def note_memory(self, name: str | None, at: int | None) -> None:
        self.total += 1
        if name and (name in self.speakers or len(self.speakers) < _MOST_COUNTED):
            self.speakers[name] += 1
        if at is not None:
            first, last = self.span or (at, at)
            self.span = min(first, at), max(last, at)
        else:
            self.undated += 1

    def check(self, me: str | None, account: str | None, *, split: bool) -> None:
        if account and account not in self.accounts:
            raise InputError(f"It has no account {account!r}. It has {_listed(self.accounts)}.")
        if len(self.accounts) > 1 and not (account or split):
            raise InputError(
                f"It holds the memories of several accounts: {_listed(self.accounts)}. "
                "Choose one with --account ID, or give each a space of its own with --split."
            )
        if me and me.casefold() not in map(str.casefold, self.speakers):
            speakers = _listed(dict(self.speakers.most_common()))
            raise InputError(f"Nobody in it is called {me!r}. The speakers are {speakers}.")

    def report(self, me: str | None, warnings: Sequence[str], now: int) -> ImportReport:
        warnings = list(warnings)
        if not self.total:
            warnings.append("It holds no memories.")
        elif self.undated:
            how_many = (
                "Nothing" if self.undated == self.total else f"Not everything ({self.undated:,} without)"
            )
            warnings.append(f"{how_many} had a date. A memory without one gets the time of the import.")
        if self.span and self.span[1] > now + 365 * checks.DAY:
            warnings.append("Some dates lie more than a year ahead. Are they of another calendar?")
        if not me and sum(map(roles.is_name, self.speakers)) > 1:
            warnings.append(
                "Several people speak, and the profile will hold them all. --me NAME says who the user is."
            )
        if me and self.with_another_role:
            warnings.append(f"--me does not change the {self.with_another_role:,} that were there already.")
        first, last = map(checks.to_datetime, self.span) if self.span else (None, None)
        return ImportReport(
            added=self.added,
            skipped=self.skipped,
            formats=list(self.formats),
            speakers=dict(self.speakers.most_common()),
            first=first,
            last=last,
            left_out=dict(self.left_out.most_common()),
            warnings=warnings,
        )


def _listed(names: Iterable[str]) -> str:
    listed = list(map(repr, names))
    more = f" and {len(listed) - _MOST_NAMED:,} more" if len(listed) > _MOST_NAMED else ""
    return ", ".join(listed[:_MOST_NAMED]) + more or "none"
