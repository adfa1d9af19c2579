"""What a user does, through the control API."""

import contextlib
import json
import sqlite3

import pytest

from tests.support.rpc import RpcError

HOUR, DAY = 3600, 86_400


async def turn(daemon, text="hi", **params):
    """The end of a turn, with its notices' texts by code under `notices`."""
    with contextlib.closing(await daemon.connect()) as client:
        events = await client.turn(text, **params)
    notices = {event["notice"]["code"]: event["notice"]["text"] for event in events if "notice" in event}
    return events[-1]["turnEnded"] | {"notices": notices}


async def completes(daemon, text="hi", **params):
    ended = await turn(daemon, text, **params)
    assert ended["status"] == "COMPLETED", ended
    return ended


async def refused(call):
    with pytest.raises(RpcError) as caught:
        await call
    return caught.value


async def sign_in(daemon, sim, account="sim"):
    pending = await daemon.call("StartLogin", noticeAccepted=True)
    sim.auth.approve(pending["url"], account)
    return await daemon.call("Login", loginId=pending["loginId"])


async def account_status(daemon):
    return (await daemon.call("GetStatus"))["account"]


def stored_login(daemon):
    return json.loads((daemon.home / "credentials.json").read_text()).get("login")


def write_cli_login(folder, token):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "auth.json").write_text(json.dumps({"accessToken": token, "refreshToken": token}), encoding="utf-8-sig")


def open_ide_login(folder, token):
    """Returns the IDE's own connection. While that is open, the token is only in the write-ahead log."""
    (folder / "User/globalStorage").mkdir(parents=True)
    db = sqlite3.connect(folder / "User/globalStorage/state.vscdb", isolation_level=None)
    db.executescript("PRAGMA journal_mode = WAL; CREATE TABLE ItemTable (key TEXT UNIQUE, value BLOB)")
    db.execute("INSERT INTO ItemTable VALUES ('cursorAuth/accessToken', ?)", (token,))
    return contextlib.closing(db)
