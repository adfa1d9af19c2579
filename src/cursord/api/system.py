"""What differs between Linux and macOS. Other code asks `system.local`, and never which system it is on.

Every client imports this at its start, so each method imports what it needs.
"""

from __future__ import annotations

import os
import sys

TYPE_CHECKING = False  # Importing typing would add to every client's start-up.
if TYPE_CHECKING:
    import io
    import socket
    from collections.abc import Mapping


class Linux:
    """Linux, WSL included."""

    supervisor = "systemd"
    config_home = ".config"
    state_home = ".local/state"
    longest_socket_path = 107  # In bytes: sun_path, less its terminator.
    has_keychain = False
    has_proc = True

    # From malloc.h.
    M_TRIM_THRESHOLD = -1
    M_MMAP_THRESHOLD = -3
    M_ARENA_MAX = -8
    # From fcntl.h and linux/stat.h.
    AT_FDCWD = -100
    AT_SYMLINK_NOFOLLOW = 0x100
    STATX_BTIME = 0x800
    STATX_BYTES = 256
    # From sys/inotify.h.
    IN_MODIFY = 0x2
    IN_ATTRIB = 0x4  # Its number of links counts as one.
    IN_DELETE_SELF = 0x400
    IN_MOVE_SELF = 0x800
    IN_DONT_FOLLOW = 0x2000000

    def peer_uid(self, connection: socket.socket) -> int:
        import socket
        import struct

        _pid, uid, _gid = struct.unpack("iII", connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12))
        return int(uid)

    def pid_namespace(self) -> str:
        """The same for two processes only if a pid means the same to both. A home can be shared with a container."""
        try:
            return f"{_read('/proc/sys/kernel/random/boot_id')} {os.readlink('/proc/self/ns/pid')}"
        except OSError:
            return ""

    def is_suspended(self, pid: int) -> bool:
        state = _read(f"/proc/{pid}/stat").rpartition(") ")[2]
        return state.startswith(("T", "t"))

    def ancestor_has(self, variable: str) -> bool:
        """Whether a process above this one was started with that variable."""
        pid = os.getppid()
        while pid > 1:
            if f"\0{variable}=" in "\0" + _read(f"/proc/{pid}/environ"):
                return True
            fields = _read(f"/proc/{pid}/stat").rpartition(") ")[2].split()  # The state, the parent, and so on.
            pid = int(fields[1]) if fields else 0
        return False

    def birth_time(self, path: str) -> int:
        """When a file or link was made, in nanoseconds. Zero if the file system does not say."""
        import ctypes
        import struct

        found = ctypes.create_string_buffer(self.STATX_BYTES)
        statx = getattr(ctypes.CDLL(None), "statx", None)
        if not statx or statx(self.AT_FDCWD, os.fsencode(path), self.AT_SYMLINK_NOFOLLOW, self.STATX_BTIME, found):
            return 0
        mask, seconds, nanoseconds = struct.unpack_from("=I76xqI", found)
        return int(seconds * 1_000_000_000 + nanoseconds) if mask & self.STATX_BTIME else 0

    def copy_attributes(self, source: str, target: str) -> None:
        """Copies the access list and extended attributes, where `shutil.copystat` does not."""

    def watch_file(self, path: str) -> io.FileIO | None:
        """A file that becomes readable once `path` may hold something else. None if the path cannot be watched."""
        import ctypes
        import io
        import pathlib

        libc = ctypes.CDLL(None)
        if (descriptor := libc.inotify_init1(os.O_CLOEXEC)) < 0:
            return None
        changes = io.FileIO(descriptor)
        replaced = self.IN_DELETE_SELF | self.IN_MOVE_SELF | self.IN_DONT_FOLLOW
        file = pathlib.Path(path)
        target = file.resolve()
        watches = [(each, replaced) for each in (*file.parents, file, *target.parents)]
        watches.append((target, replaced | self.IN_MODIFY | self.IN_ATTRIB))
        if any(libc.inotify_add_watch(descriptor, bytes(each), mask) < 0 for each, mask in watches):
            changes.close()
            return None
        return changes

    def limit_kept_memory(self) -> None:
        """glibc raises both thresholds to fit the largest block yet freed, and then keeps that much for each thread."""
        import ctypes

        if mallopt := getattr(ctypes.CDLL(None), "mallopt", None):  # musl lacks it, and keeps little.
            mallopt(self.M_MMAP_THRESHOLD, 2 << 20)
            mallopt(self.M_TRIM_THRESHOLD, 4 << 20)
            mallopt(self.M_ARENA_MAX, 1)  # What one worker thread frees, the others can then use.

    def return_free_memory(self) -> None:
        """Gives the system the free pages that lie between blocks in use."""
        import ctypes

        if malloc_trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
            malloc_trim(0)

    def has_desktop(self) -> bool:
        return "DISPLAY" in os.environ or "WAYLAND_DISPLAY" in os.environ

    def hardware_id(self) -> str:
        return _read("/etc/machine-id") or _read("/var/lib/dbus/machine-id")

    def mac_addresses(self) -> list[str]:
        import socket

        return [_read(f"/sys/class/net/{name}/address") for _, name in socket.if_nameindex()]

    def proxy_variables(self) -> Mapping[str, str]:
        """The system's own proxy settings, as the variables that would say the same."""
        return {}


class MacOS:
    """macOS. The tests run it on Linux, against the stand-ins in tests/support/macos."""

    supervisor = "launchd"
    config_home = state_home = "Library/Application Support"
    longest_socket_path = 103
    has_keychain = True
    has_proc = False

    # From sys/un.h and sys/ucred.h.
    SOL_LOCAL = 0
    LOCAL_PEERCRED = 1
    XUCRED_BYTES = 76
    # From copyfile.h.
    COPYFILE_ACL = 1
    COPYFILE_XATTR = 4

    def peer_uid(self, connection: socket.socket) -> int:
        import struct

        credentials = connection.getsockopt(self.SOL_LOCAL, self.LOCAL_PEERCRED, self.XUCRED_BYTES)
        _version, uid = struct.unpack_from("II", credentials)
        return int(uid)

    def pid_namespace(self) -> str:
        return ""

    def is_suspended(self, pid: int) -> bool:
        return _output("/bin/ps", "-o", "stat=", "-p", str(pid)).lstrip().startswith("T")

    def ancestor_has(self, variable: str) -> bool:
        return False

    def birth_time(self, path: str) -> int:
        return int(getattr(os.lstat(path), "st_birthtime", 0) * 1_000_000_000)

    def copy_attributes(self, source: str, target: str) -> None:
        import ctypes

        # As in copystat, attributes that the system keeps to itself do not stand in the way of the change.
        flags = self.COPYFILE_ACL | self.COPYFILE_XATTR
        ctypes.CDLL(None).copyfile(os.fsencode(source), os.fsencode(target), None, flags)

    def watch_file(self, path: str) -> io.FileIO | None:
        return None

    def limit_kept_memory(self) -> None:
        """The allocator is left to its own settings."""

    def return_free_memory(self) -> None:
        """The allocator gives up free pages when the system runs short."""

    def has_desktop(self) -> bool:
        return True

    def hardware_id(self) -> str:
        import re

        listing = _output("/usr/sbin/ioreg", "-rd1", "-c", "IOPlatformExpertDevice")
        found = re.search(r'"IOPlatformUUID" = "(.+)"', listing)
        return found[1] if found else ""

    def mac_addresses(self) -> list[str]:
        import re

        return re.findall(r"\bether (\S+)", _output("/sbin/ifconfig"))

    def proxy_variables(self) -> Mapping[str, str]:
        """From System Settings. urllib reads the same module, but does not give the exceptions."""
        import importlib

        settings = importlib.import_module("_scproxy")
        proxies = settings._get_proxies()
        variables = {f"{scheme}_proxy": proxies[scheme] for scheme in ("http", "https") if scheme in proxies}
        if "socks" in proxies:  # It comes with the wrong scheme.
            variables["all_proxy"] = proxies["socks"].replace("http://", "socks5://")
        exceptions = settings._get_proxy_settings().get("exceptions", ())
        return {**variables, "no_proxy": ",".join(map(_whole_range, exceptions))}


local: Linux | MacOS = MacOS() if sys.platform == "darwin" else Linux()


def _whole_range(exception: str) -> str:
    """macOS writes 169.254/16 for 169.254.0.0/16."""
    start, slash, bits = exception.partition("/")
    is_short = slash and start.replace(".", "").isdecimal()
    return f"{start}{'.0' * (3 - start.count('.'))}/{bits}" if is_short else exception


def _read(path: str) -> str:
    try:
        with open(path, errors="replace") as file:
            return file.read().strip()
    except OSError:
        return ""


def _output(*command: str) -> str:
    import subprocess

    try:
        return subprocess.run(command, capture_output=True, errors="replace", timeout=5).stdout
    except (OSError, subprocess.TimeoutExpired):
        return ""
