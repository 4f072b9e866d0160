"""Fails if an ELF file under the given directories can load a library from the working directory.

The loader resolves an empty or relative RPATH or RUNPATH entry, or a relative path in NEEDED,
against the working directory, which may contain untrusted files.
"""

import re
import subprocess
import sys
from pathlib import Path

READELF = next((Path(sys.prefix) / "bin").glob("*-readelf"))


def list_elf_files(directory: Path) -> list[Path]:
    def is_elf(path: Path) -> bool:
        with path.open("rb") as file:
            return file.read(4) == b"\x7fELF"

    files = (path for path in directory.rglob("*") if path.is_file() and path.suffix != ".o")
    return [path for path in files if is_elf(path)]


def find_unsafe_entries(path: Path) -> list[str]:
    section = subprocess.check_output([READELF, "--dynamic", path], text=True)
    search_paths = re.findall(r"\((?:RPATH|RUNPATH)\).*?\[(.*)\]", section)
    entries = [entry for search_path in search_paths for entry in search_path.split(":")]
    entries += re.findall(r"\(NEEDED\).*?\[(.*/.*)\]", section)
    return [entry for entry in entries if not re.match(r"/|\$(ORIGIN|\{ORIGIN\})(/|$)", entry)]


def main() -> None:
    files = [path for directory in sys.argv[1:] for path in list_elf_files(Path(directory))]
    if not files:
        sys.exit(f"no ELF files in {sys.argv[1:]}")
    errors = [
        f"{path}: library path {entry!r} is relative to the working directory"
        for path in files
        for entry in find_unsafe_entries(path)
    ]
    if errors:
        sys.exit("\n".join(errors))


if __name__ == "__main__":
    main()
