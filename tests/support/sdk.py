"""Cursor's own client, `@cursor/sdk`, run as a black box against a simulator."""

import json
import shutil
from pathlib import Path

import trio

from tests.support.interop import MODULES, package, program, program_env
from tests.support.sim import ca_file

DRIVER = Path(__file__).parents[1] / "interop/sdk.mjs"
ZONE = "Europe/Oslo"
PNG = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="


async def run_sdk(sim, home, workspace, **job):
    """Run one job of `sdk.mjs` in `workspace`, and return its outcomes."""
    package("@cursor/sdk")
    driver = home / "driver"
    if not driver.exists():
        driver.mkdir(parents=True)
        shutil.copy(DRIVER, driver)
        (driver / "node_modules").symlink_to(MODULES)
    env = program_env(home, CURSOR_BACKEND_URL=sim.url, CURSOR_WEBSITE_URL=sim.url, CURSOR_API_KEY=sim.auth.api_key())
    env |= {"NODE_EXTRA_CA_CERTS": str(ca_file(driver)), "TZ": ZONE}
    env["SHELL"] = "/bin/bash"  # With none named, the SDK takes zsh wherever that is installed.
    command = [program("node"), driver / DRIVER.name, json.dumps(job)]
    done = await trio.run_process(command, cwd=workspace, env=env, capture_stdout=True)
    return [json.loads(line[2:]) for line in done.stdout.splitlines() if line.startswith(b"> ")]
