"""The [sdk] section."""

import msgspec


class SdkConfig(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    dir: str = ""
    """A folder whose node_modules holds @cursor/sdk. Empty means `sdk` in the state folder."""
    node: str = ""
    """The Node that runs it, 22.13 or later. Empty means the first `node` on the daemon's PATH."""
