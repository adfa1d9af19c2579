"""What both sides know of Cursor's SDK: `cursord setup sdk` installs what the daemon's channel runs."""

CHANNEL = "sdk"
PACKAGE = "@cursor/sdk"
VERSION = "1.5.3"
OLDEST_NODE = (22, 13)
HOME = "sdk-home"  # The SDK's private home, in the state folder.
PRIVACY = (
    "Through Cursor's SDK, privacy mode follows your Cursor account, and `privacy_mode` in config.toml has no effect. "
    "Check the setting at cursor.com/dashboard."
)
NO_ON_DEMAND_GUARD = (
    "Cursor's SDK cannot tell whether a turn would be billed on demand, so none is sent. Switch on-demand usage off "
    'at cursor.com/dashboard instead, and remove `on_demand = "refuse"` from config.toml.'
)
