"""A simulated model that follows the checks' instructions, and knows only what its prompt holds."""

import base64
import itertools
import re
import struct
import zlib

from cursord.sim import Edit, Mcp, Read, Shell, Wait

# What a channel offers in place of Cursor's own tools.
FUNCTIONS = (
    lambda path: Mcp("read", {"path": path}),
    lambda path, old, new: Mcp("edit", {"path": path, "oldText": old, "newText": new}),
    lambda command: Mcp("shell", {"command": command}),
)


def obedient(prompt):
    request, done = prompt.request, prompt.step + prompt.request.count("<tool_observation")
    done += sum(text.count("<tool_observation") for text in prompt.texts("history"))
    offered = [tool.name for tool in prompt.tools]
    calls = [Mcp(name) for name in re.findall(r"[Cc]all the tool (\w+)", request) if name in offered]
    if prompt.native_tools or {"read", "shell"} & set(offered):
        read, edit, shell = (Read, Edit, Shell) if prompt.native_tools else FUNCTIONS
        calls += map(read, re.findall(r"Read the file ([\w.]+)", request))
        calls += [edit(*found) for found in re.findall(r"Edit the file (\S+): replace (\S+) with ([\w-]+)", request)]
        calls += map(shell, re.findall(r"Run exactly `(.+?)`", request))
        for first, second, new in re.findall(r"the two lines (\S+) and (\S+) with the one line ([\w-]+)", request):
            calls.append(edit("note.txt", f"{first}\n{second}", new))
        for command in re.findall(r"Start `(.+?)` in the background", request):
            calls += [Shell(command, wait=0.01), Wait()]
    if done < len(calls):
        return calls[done]
    if "Say only: Noted." in request:
        return "Noted."
    known = [*re.findall(r"item-\d+", prompt.text), *(colour for url in prompt.images for colour in colours_in(url))]
    return " ".join(known) or "I cannot tell."


def colours_in(url):
    png = base64.b64decode(url.partition(",")[2])
    width, height = struct.unpack(">II", png[16:24])
    pixels = zlib.decompressobj().decompress(png[png.index(b"IDAT") + 4 :])
    row = pixels[(3 * width + 1) * (height // 2) + 1 :][: 3 * width]
    lit = (
        "".join(name for name, level in zip("rgb", row[x : x + 3], strict=True) if level > 127)
        for x in range(0, len(row), 3)
    )
    names = {"r": "red", "g": "green", "b": "blue", "rg": "yellow", "": "black", "rb": "purple"}
    return [names[channels] for channels, _ in itertools.groupby(lit) if channels != "rgb"]
