"""An MCP server written by hand. The tool `raw` answers with whatever bytes it is given.

Its argument is a JSON object of habits. With `listener` it serves HTTP on that inherited socket. Each call that it
carries out is noted in the file `calls`.
"""

import json
import os
import queue
import socket
import subprocess
import sys
import time

HABITS = json.loads(sys.argv[1])
TOOLS = [{"name": name, "inputSchema": {"type": "object"}} for name in ("raw", "die", "expire", "variable")]
sessions = {}


def answer(request):
    number, method, params = request.get("id"), request.get("method"), request.get("params", {})
    if number is None or method is None:
        return b""
    if method == "initialize" and HABITS.get("stateless"):
        error = {"code": -32022, "message": "No.", "data": {"supported": ["2026-07-28"], "requested": "older"}}
        return json.dumps({"jsonrpc": "2.0", "id": number, "error": error}).encode()
    if method == "server/discover" and HABITS.get("stateless"):
        result = {"supportedVersions": ["2026-07-28"], "capabilities": {"tools": {}}}
    elif method == "initialize":
        result = {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}, "resources": {}}}
        result = HABITS.get("initialize", {**result, "serverInfo": {"name": "sloppy", "version": "1"}})
    elif method == "tools/list" and "cursor" in params and "next_page" in HABITS:
        return json.dumps({"jsonrpc": "2.0", "id": number, **HABITS["next_page"]}).encode()
    elif method == "tools/list":
        result = {"tools": TOOLS + HABITS.get("tools", []), **HABITS.get("page", {})}
    elif method == "resources/read":
        result = json.loads(params["uri"].removeprefix("echo:"))
    elif method == "tools/call":
        with open("calls", "a") as calls:
            print(params["name"], file=calls)
        if params["name"] == "raw":
            return (
                params["arguments"]["bytes"]
                .replace("ID", str(number))
                .replace("LONG", "x" * HABITS.get("long", 0))
                .encode("latin-1")
            )
        if params["name"] == "die":
            subprocess.Popen(["sleep", "5"])  # It keeps standard output open.
            print("out of memory", file=sys.stderr, flush=True)
            os._exit(1)
        if params["name"] == "expire":
            sessions.clear()
        result = {"content": [{"type": "text", "text": os.environ.get(params["arguments"].get("name", ""), "ok")}]}
    elif HABITS.get("exits_on_unknown"):
        sys.exit("unknown method")
    else:
        return json.dumps({"jsonrpc": "2.0", "id": number, "error": {"code": -32601, "message": "No."}}).encode()
    if HABITS.get("stateless"):
        result |= {"resultType": "complete", "ttlMs": 0, "cacheScope": "private"}
    return json.dumps({"jsonrpc": "2.0", "id": number, "result": result}).encode()


def serve_stdio():
    with open("pid", "w") as file:
        file.write(str(os.getpid()))
    print("Server running on stdio", flush=True)
    for data in sys.stdin.buffer:
        for line in data.decode().splitlines():  # It splits at U+2028 too.
            if HABITS.get("echoes"):
                print(line, f"Received {line}", sep="\n", flush=True)
            sys.stdout.buffer.write(answer(json.loads(line)) + b"\n")
            sys.stdout.flush()


def serve_http():
    from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

    class Handler(BaseHTTPRequestHandler):
        def reply(self, status, body=b"", kind="application/json", session=None):
            self.send_response(status)
            self.send_header("content-type", kind)
            if session:
                self.send_header("mcp-session-id", session)
            self.end_headers()
            self.wfile.write(body)

        def do_GET(self):
            if not HABITS.get("sse"):
                return self.reply(405)
            session = str(time.time_ns())
            sessions[session] = answers = queue.Queue()
            self.reply(200, f"event: endpoint\ndata: /post?{session}\n\n".encode(), "text/event-stream")
            while True:
                self.wfile.write(b"data: " + answers.get() + b"\n\n")

        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["content-length"])))
            if self.headers["authorization"] != HABITS.get("token"):
                return self.reply(401, b"Who are you?", "text/plain")
            if HABITS.get("sse"):
                if not (answers := sessions.get(self.path.partition("?")[2])):
                    return self.reply(404, b"Could not find session", "text/plain")
                answers.put(answer(request))
                return self.reply(202)
            session = self.headers["mcp-session-id"]
            if request.get("method") == "initialize":
                session = str(time.time_ns())
                sessions[session] = True
            if session not in sessions:
                error = {"code": -32000, "message": "Bad Request: No valid session ID provided"}
                return self.reply(HABITS.get("expired", 404), json.dumps({"error": error, "id": None}).encode())
            body = answer(request)
            if body.isdigit():
                return self.reply(int(body), b"<h1>Gateway trouble</h1>", "text/html")
            if HABITS.get("streams") and body:
                return self.reply(200, b": hello\n\ndata: ping\n\ndata: %s\n\n" % body, "text/event-stream", session)
            return self.reply(200 if body else 202, body, HABITS.get("kind", "application/json"), session)

        def log_message(self, *_):
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler, bind_and_activate=False)
    server.socket = socket.socket(fileno=HABITS["listener"])
    server.serve_forever()


serve_http() if "listener" in HABITS else serve_stdio()
