"""The optional x-cursor-checksum header.

Cursor counts each machine id as a computer and limits their number, so the ids are this machine's own, are stored at
first use, and are never made up.
"""

import base64
import hashlib
import re
from contextlib import suppress
from pathlib import Path

from cursord.api import system

_IDS = re.compile(r"[0-9a-f]{64}(/[0-9a-f]{64})?")
_PLACEHOLDER_MACS = ("", "00:00:00:00:00:00", "ff:ff:ff:ff:ff:ff", "ac:de:48:00:11:22")
# Not 40 and 32: Cursor's clients shift in JavaScript, where the count wraps at 32.
_SHIFTS = (8, 0, 24, 16, 8, 0)


def checksum(ids: str, now: float) -> str:
    period = int(now) // 1000
    key = 165
    scrambled = bytearray()
    for index, shift in enumerate(_SHIFTS):
        key = (((period >> shift) ^ key) + index) & 0xFF
        scrambled.append(key)
    return base64.b64encode(scrambled).decode() + ids


def derive_ids(hardware_id: str, macs: list[str]) -> str:
    """The machine id and, after a slash, that of the first real interface. Empty without a hardware id."""
    hardware_id = "".join(hardware_id.split()).lower()
    sources = [hardware_id, *[mac.lower() for mac in macs if mac.lower() not in _PLACEHOLDER_MACS][:1]]
    return "/".join(hashlib.sha256(source.encode()).hexdigest() for source in sources) if hardware_id else ""


def device_ids(store: Path) -> str:
    ids = _read(store)
    if not _IDS.fullmatch(ids):
        ids = derive_ids(system.local.hardware_id(), system.local.mac_addresses())
        with suppress(OSError):
            store.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            store.write_text(ids)
    return ids


def _read(path: Path) -> str:
    try:
        return path.read_text(errors="replace").strip()
    except OSError:
        return ""
