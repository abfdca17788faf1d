"""Serve a scripted model on loopback, and run a command beside it. It is started in a new network namespace.

Usage: scripted_model.py SCRIPT LOG COMMAND... A script is a list of turns. A turn is a final answer, a call as
{"shell": …}, {"mcp": tool, "args": …} or {"tool": name, "args": …}, or {"if": text, "then": turns, "else": turns}, on
what the request holds. An MCP tool is hugskill's, unless the turn names a "server".
A script that begins with {"status": …, "error": …} or {"sleep": seconds} answers every request that way.
"""

import fcntl
import json
import re
import socket
import struct
import subprocess
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

PORT = 8641
USAGE = {"input_tokens": 100, "output_tokens": 10}


def next_turn(script, text, done):
    turns = []
    for turn in script:
        turns += turn["then" if turn["if"] in text else "else"] if isinstance(turn, dict) and "if" in turn else [turn]
    return turns[done] if done < len(turns) else "Done."


def server_of(turn):
    return turn.get("server", "hugskill")


def call_for(turn, tools):
    """The name and the arguments of a turn's call, in a host that offers these tools."""
    if "shell" in turn:
        name = next(name for name in ("terminal", "exec", "bash", "run_shell_command") if name in tools)
        return name, {"command": turn["shell"], **({"description": "Run it"} if name == "bash" else {})}
    if "tool" in turn:
        return turn["tool"], turn["args"]
    found = [name for name in tools if name.endswith(turn["mcp"]) and server_of(turn) in name]
    if found:
        return found[0], turn["args"]
    return "tool_call", {"id": f"{server_of(turn)}__{turn['mcp']}", "args": turn["args"]}


def chat(request, text, script):
    done = sum(message["role"] == "assistant" for message in request["messages"])
    tools = [tool.get("function", tool.get("custom"))["name"] for tool in request.get("tools") or ()]
    turn = next_turn(script, text, done) if tools else "A title"
    if isinstance(turn, str):
        message, reason = {"role": "assistant", "content": turn}, "stop"
    else:
        name, args = call_for(turn, tools)
        function = {"name": name, "arguments": json.dumps(args)}
        call = {"index": 0, "id": f"call_{time.time_ns()}", "type": "function", "function": function}
        message, reason = {"role": "assistant", "content": None, "tool_calls": [call]}, "tool_calls"
    head = {"id": f"chat_{time.time_ns()}", "created": int(time.time()), "model": request["model"]}
    usage = {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110}
    if not request.get("stream"):
        choice = {"index": 0, "message": message, "finish_reason": reason}
        yield {**head, "object": "chat.completion", "choices": [choice], "usage": usage}
        return
    head["object"] = "chat.completion.chunk"
    yield {**head, "choices": [{"index": 0, "delta": message, "finish_reason": None}]}
    yield {**head, "choices": [{"index": 0, "delta": {}, "finish_reason": reason}], "usage": usage}


def gemini(request, text, script):
    done = sum(content["role"] == "model" for content in request["contents"])
    tools = [tool["name"] for group in request.get("tools") or () for tool in group.get("functionDeclarations", ())]
    part = {"text": (turn := next_turn(script, text, done) if tools else "A title")}
    if not isinstance(turn, str):
        part = {"functionCall": dict(zip(("name", "args"), call_for(turn, tools), strict=True))}
    candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
    usage = {"promptTokenCount": 100, "candidatesTokenCount": 10, "totalTokenCount": 110}
    yield {"candidates": [candidate], "usageMetadata": usage}


def anthropic(request, text, script):
    done = sum(message["role"] == "assistant" for message in request["messages"])
    is_asked = request.get("tools") or "# Draft lessons" in text
    turn = next_turn(script, text, done) if is_asked else "A title"
    if isinstance(turn, str):
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": turn}
    else:
        name = "Bash" if "shell" in turn else turn.get("tool") or f"mcp__{server_of(turn)}__{turn['mcp']}"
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


PROTOCOLS = {
    "messages": anthropic,
    "responses": responses,
    "completions": chat,
    "streamGenerateContent": gemini,
    "generateContent": gemini,
}


def main(script, log, *command):
    class Model(BaseHTTPRequestHandler):
        def do_POST(self):
            text = self.rfile.read(int(self.headers["content-length"])).decode()
            protocol = PROTOCOLS.get(re.split("[/:]", self.path.partition("?")[0])[-1])
            fault = next((turn for turn in json.loads(Path(script).read_text())[:1] if isinstance(turn, dict)), {})
            time.sleep(fault.get("sleep", 0))
            if "status" in fault:
                self.send_response(fault["status"])
                self.send_header("content-type", "application/json")
                self.end_headers()
                self.wfile.write(json.dumps({"error": {"type": "error", "message": fault["error"]}}).encode())
                return
            self.send_response(200 if protocol else 404)
            is_whole = ":generateContent" in self.path or (protocol is chat and not json.loads(text).get("stream"))
            self.send_header("content-type", "application/json" if is_whole else "text/event-stream")
            self.end_headers()
            if protocol:
                with open(log, "a") as file:
                    print(text.replace("\n", " "), file=file)
                for event in protocol(json.loads(text), text, json.loads(Path(script).read_text())):
                    name = f"event: {event['type']}\n" if "type" in event else ""
                    data = json.dumps(event)
                    self.wfile.write((data if is_whole else f"{name}data: {data}\n\n").encode())
                if protocol is chat and not is_whole:
                    self.wfile.write(b"data: [DONE]\n\n")

        def log_message(self, *_):
            pass

    assert [name for _, name in socket.if_nameindex() if name.startswith(("eth", "en", "wl"))] == []
    # Bring loopback up, as `ip link set lo up` does.
    fcntl.ioctl(socket.socket(), 0x8914, struct.pack("16sH22x", b"lo", 0x49))
    threading.Thread(target=ThreadingHTTPServer(("127.0.0.1", PORT), Model).serve_forever, daemon=True).start()
    return subprocess.run(command, stdin=subprocess.DEVNULL).returncode


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
