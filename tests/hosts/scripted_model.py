"""Serve a scripted model on loopback, and run a command beside it. It is started in a new network namespace.

Usage: scripted_model.py SCRIPT LOG COMMAND... A script is a list of turns. A turn is a final answer, a call as
{"shell": …} or {"mcp": tool, "args": …}, or {"if": text, "then": turns, "else": turns}, on what the request holds.
A script that begins with {"status": …, "error": …} or {"sleep": seconds} answers every request that way.
"""

import fcntl
import json
import socket
import struct
import subprocess
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

PORT = 8642
USAGE = {"input_tokens": 100, "output_tokens": 10}


def next_turn(script, text, done):
    turns = []
    for turn in script:
        turns += turn["then" if turn["if"] in text else "else"] if isinstance(turn, dict) and "if" in turn else [turn]
    return turns[done] if done < len(turns) else "Done."


def anthropic(request, text, script):
    done = sum(message["role"] == "assistant" for message in request["messages"])
    is_asked = request.get("tools") or "# Draft lessons" in text
    turn = next_turn(script, text, done) if is_asked else "A title"
    if isinstance(turn, str):
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": turn}
    else:
        name = "Bash" if "shell" in turn else turn.get("tool") or f"mcp__hugskill__{turn['mcp']}"
        block = {"type": "tool_use", "id": f"toolu_{done}", "name": name, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(turn.get("args") or {"command": turn["shell"]})}
    message = {"id": f"msg_{done}", "type": "message", "role": "assistant", "model": request["model"], "content": []}
    yield {"type": "message_start", "message": {**message, "usage": USAGE}}
    yield {"type": "content_block_start", "index": 0, "content_block": block}
    yield {"type": "content_block_delta", "index": 0, "delta": delta}
    yield {"type": "content_block_stop", "index": 0}
    reason = "end_turn" if isinstance(turn, str) else "tool_use"
    yield {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": USAGE}
    yield {"type": "message_stop"}


def responses(request, text, script):
    done = sum(item.get("type") == "function_call" or item.get("role") == "assistant" for item in request["input"])
    turn = next_turn(script, text, done)
    if isinstance(turn, str):
        item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": turn}]}
    else:
        tool = {"name": "exec_command"} if "shell" in turn else {"name": turn["mcp"], "namespace": "mcp__hugskill"}
        arguments = json.dumps(turn.get("args") or {"cmd": turn["shell"], "login": False})
        item = {"type": "function_call", "call_id": f"call_{done}", "arguments": arguments, **tool}
    yield {"type": "response.created", "response": {"id": f"resp_{done}"}}
    yield {"type": "response.output_item.done", "item": item}
    yield {"type": "response.completed", "response": {"id": f"resp_{done}", "usage": {**USAGE, "total_tokens": 110}}}


def main(script, log, *command):
    class Model(BaseHTTPRequestHandler):
        def do_POST(self):
            text = self.rfile.read(int(self.headers["content-length"])).decode()
            protocol = {"/v1/messages": anthropic, "/v1/responses": responses}.get(self.path.partition("?")[0])
            fault = next((turn for turn in json.loads(Path(script).read_text())[:1] if isinstance(turn, dict)), {})
            time.sleep(fault.get("sleep", 0))
            if "status" in fault:
                self.send_response(fault["status"])
                self.send_header("content-type", "application/json")
                self.end_headers()
                self.wfile.write(json.dumps({"error": {"type": "error", "message": fault["error"]}}).encode())
                return
            self.send_response(200 if protocol else 404)
            self.send_header("content-type", "text/event-stream")
            self.end_headers()
            if protocol:
                with open(log, "a") as file:
                    print(text.replace("\n", " "), file=file)
                for event in protocol(json.loads(text), text, json.loads(Path(script).read_text())):
                    self.wfile.write(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n".encode())

        def log_message(self, *_):
            pass

    assert [name for _, name in socket.if_nameindex() if name.startswith(("eth", "en", "wl"))] == []
    # Bring loopback up, as `ip link set lo up` does.
    fcntl.ioctl(socket.socket(), 0x8914, struct.pack("16sH22x", b"lo", 0x49))
    threading.Thread(target=ThreadingHTTPServer(("127.0.0.1", PORT), Model).serve_forever, daemon=True).start()
    return subprocess.run(command, stdin=subprocess.DEVNULL).returncode


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
