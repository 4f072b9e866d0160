"""Turn the "unique" symbols of the wheel's libraries into weak ones.

The loader shares a unique symbol among all libraries, however privately they were loaded. Another
libstdc++, such as PyTorch's, would then take the locale tables of Quoth's for its own, and crash.
"""

import struct
import sys
from pathlib import Path

DYNAMIC_SYMBOLS, SYMBOL_BYTES = 11, 24
WEAK, UNIQUE = 2, 10


def weaken_symbols(library: Path) -> None:
    elf = bytearray(library.read_bytes())
    (sections,) = struct.unpack_from("<Q", elf, 0x28)
    header_bytes, section_count = struct.unpack_from("<HH", elf, 0x3A)
    for header in range(sections, sections + section_count * header_bytes, header_bytes):
        section_type, offset, size = struct.unpack_from("<4xI16xQQ", elf, header)
        if section_type == DYNAMIC_SYMBOLS:
            for info in range(offset + 4, offset + size, SYMBOL_BYTES):
                if elf[info] >> 4 == UNIQUE:
                    elf[info] = WEAK << 4 | elf[info] & 0xF
    library.write_bytes(elf)


if __name__ == "__main__":
    for path in Path(sys.argv[1]).rglob("*.so*"):
        weaken_symbols(path)
