"""What both sides know of Cursor's SDK: `cursord setup sdk` installs what the daemon's channel runs."""

CHANNEL = "sdk"
PACKAGE = "@cursor/sdk"
VERSION = "1.5.3"
OLDEST_NODE = (22, 13)
