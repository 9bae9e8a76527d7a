"""The block of keys for a page's tiles. It is found by position, whatever the keyboard's layout."""

import sys
from typing import NamedTuple

BLOCK = ("890-", "IOP[", "KL;'", "M,./")
"""As a US keyboard labels it. These names stand for the positions."""
_SCAN_CODES = (0x09, 0x0A, 0x0B, 0x0C, 0x17, 0x18, 0x19, 0x1A, 0x25, 0x26, 0x27, 0x28, 0x32, 0x33, 0x34, 0x35)
_MAC_CODES = (0x1C, 0x19, 0x1D, 0x1B, 0x22, 0x1F, 0x23, 0x21, 0x28, 0x25, 0x29, 0x27, 0x2E, 0x2B, 0x2F, 0x2C)
_LETTER_CODES = {
    "A": (0x1E, 0x00),
    "F": (0x21, 0x03),
    "G": (0x22, 0x05),
    "H": (0x23, 0x04),
    "J": (0x24, 0x26),
    "Z": (0x2C, 0x06),
}
_TILE_CODES = dict(zip("".join(BLOCK), zip(_SCAN_CODES, _MAC_CODES, strict=True), strict=True))
_BY_SCAN_CODE = {code: name for name, (code, _) in (_TILE_CODES | _LETTER_CODES).items()}
_BY_MAC_CODE = {code: name for name, (_, code) in (_TILE_CODES | _LETTER_CODES).items()}
XKB_OFFSET = 8
"""X11 and Wayland add this to the kernel's codes, which for these keys are those of Windows."""


class PageSize(NamedTuple):
    rows: int
    columns: int

    @property
    def tiles(self) -> int:
        return self.rows * self.columns

    @property
    def keys(self) -> str:
        """Row by row. Pages grow outwards from I, so the hand stays where it is."""
        top = 0 if self.rows == len(BLOCK) else 1
        return "".join(row[: self.columns] for row in BLOCK[top : top + self.rows])


def is_tile_key(name: str) -> bool:
    return name in _TILE_CODES


def key_name(character: str, scan_code: int, virtual_key: int, platform: str = sys.platform) -> str:
    """A tile's key by its position; a command's by its letter or, if that is not Latin, by its position too.

    The codes are QKeyEvent's native ones. Qt has no scan codes on macOS, where the virtual key is a position.
    Both are 0 in an event that no keyboard made, such as one from assistive software.
    """
    character = character.upper()
    if platform == "darwin":
        # The position of A is 0 as well, so there an event without codes is known by its character.
        position = _BY_MAC_CODE.get(virtual_key, "") if virtual_key or not character.isascii() else None
    else:
        offset = 0 if platform == "win32" else XKB_OFFSET
        position = _BY_SCAN_CODE.get(scan_code - offset, "") if scan_code else None
    if position is None:
        return character
    if is_tile_key(position) or not character.isascii():
        return position
    return "" if is_tile_key(character) else character
