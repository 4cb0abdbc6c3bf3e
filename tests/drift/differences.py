"""What a difference is, how its cause is cut down, and how it is reported."""

import difflib
import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

SHOWN_LINES = 10


@dataclass
class Difference:
    command: str
    aspect: str  # "output", or the listing that differs after the command
    slurmdbd: list[str]
    candidate: list[str]
    also: Sequence[str] = ()  # the other aspects that differ
    before: str = ""  # slurmdbd's listings before the command, and then the session's changes

    @property
    def order_only(self) -> bool:
        return sorted(self.slurmdbd) == sorted(self.candidate)

    def only(self, side: str) -> list[str]:
        """The lines that "slurmdbd" or the "candidate" has, and the other has not."""
        mine, other = (self.slurmdbd, self.candidate) if side == "slurmdbd" else (self.candidate, self.slurmdbd)
        return list((Counter(mine) - Counter(other)).elements())

    @property
    def kind(self) -> str:
        """Equal for differences that look alike, so that only the first of them is cut down."""
        if " -i " in self.command and "sacctmgr" in self.command:
            words = self.command.partition(" -i ")[2].split()[:2]
        else:
            words = sorted(re.findall(r"(?<= )-*[A-Za-z_]+(?= |=|$)", self.command))
        complaints = [line for line in self.only("slurmdbd") + self.only("candidate") if line.startswith("stderr")]
        how = "order" if self.order_only else re.sub(r"\d+|'\w+'", "", " ".join(complaints))
        return f"{' '.join(words)}: {self.aspect}: {how} {len(self.slurmdbd) < len(self.candidate)}"

    def lines(self) -> list[str]:
        diff = list(difflib.unified_diff(self.slurmdbd, self.candidate, n=0, lineterm=""))[2:]
        diff = [line[:400] for line in diff if not line.startswith("@@")]
        return diff[:SHOWN_LINES] + [f"... {len(diff) - SHOWN_LINES} more lines"] * (len(diff) > SHOWN_LINES)


def shrink(items: list[str], shows: Callable[[list[str]], bool], tries: int) -> list[str]:
    """Drops ever smaller runs of items for as long as the rest still shows the difference."""
    size = len(items)
    while size and tries:
        start = 0
        while start < len(items) and tries:
            rest = items[:start] + items[start + size:]
            tries -= 1
            if shows(rest):
                items = rest
            else:
                start += size
        size = min(size // 2, len(items))
    return items


class Report:
    def __init__(self) -> None:
        self.count = 0
        self.effective = 0  # steps that changed something, or were answered with rows
        self.first: dict[str, int] = {}  # the step that showed each kind
        self.declared: Counter[str] = Counter()

    def add(self, step: int, commands: list[str], difference: Difference) -> None:
        self.count += 1
        first = self.first.setdefault(difference.kind, step)
        notes = " in order" * difference.order_only + f", like step {first}" * (first != step)
        notes += f"; also {', '.join(difference.also)}" * bool(difference.also)
        print(f"step {step}: {difference.aspect} differs{notes} (- slurmdbd, + candidate)",
              *(f"  $ {command}" for command in commands), *(f"    {line}" for line in difference.lines()),
              sep="\n", flush=True)

    def end(self, steps: int) -> int:
        for name, count in self.declared.most_common():
            print(f"skipped {count} times, as declared: {name}")
        if self.effective:
            print(f"{self.effective} steps changed or listed something")
        print(f"{steps} steps, {self.count} differences")
        return int(self.count > 0)
