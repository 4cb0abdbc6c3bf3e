"""Checks that the given C++ files include only what layers.txt allows. Run from the top of the project."""

import os
import re
import sys
from pathlib import Path
from typing import Iterator, Optional

INCLUDE = re.compile(r'\s*#\s*include\s*["<]([^">]+)[">]')


def read_layers() -> list[str]:
    """Such as storage/db and storage/., from the bottom up."""
    lines = (line.partition(":") for line in Path("layers.txt").read_text().splitlines() if not line.startswith("#"))
    return [f"{folder}/{part}" for folder, _, parts in lines for part in parts.split()]


LAYERS = read_layers()


def layer_of(file: Path) -> Optional[str]:
    candidates = ["/".join(file.parts[:2])]
    if len(file.parts) == 2:
        candidates.append(f"{file.parts[0]}/.")
    return next((layer for layer in candidates if layer in LAYERS), None)


def project_includes(file: Path) -> Iterator[tuple[int, Path]]:
    for number, line in enumerate(file.read_text().splitlines(), 1):
        if match := INCLUDE.match(line):
            found = [path for path in (file.parent / match[1], Path(match[1])) if path.is_file()]
            if found:
                yield number, Path(os.path.relpath(found[0]))


def faults(file: Path) -> Iterator[str]:
    own = layer_of(file)
    if own is None:
        yield f"{file}: its folder is not in layers.txt"
        return
    for number, header in project_includes(file):
        other = layer_of(header)
        if other is None:
            yield f"{file}:{number}: includes {header}, whose folder is not in layers.txt"
        elif LAYERS.index(other) > LAYERS.index(own):
            yield f"{file}:{number}: includes {header}, but {other} comes after {own} in layers.txt"
        elif (file.parts[0], header.parts[0]) == ("cli", "daemon"):
            yield f"{file}:{number}: includes {header}, but cli never includes daemon"


def main() -> int:
    files = [Path(os.path.relpath(name)) for name in sys.argv[1:]]
    found = [fault for file in files if file.parts[0] != "tests" for fault in faults(file)]
    for fault in found:
        print(fault)
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
