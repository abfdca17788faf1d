"""Give Hermes' TUI or its gateway one task, and stop it when the hook has seen the answer.

Usage: hermes_driver.py tui|gateway HERMES TASK HUB. It is started beside the scripted model, in its network namespace.
"""

import json
import os
import pty
import signal
import subprocess
import sys
import threading
import time
import urllib.request
from contextlib import suppress
from pathlib import Path

PORT, KEY = 8650, "made-up-key-0123456789abcdef0123456789"


def tui(hermes, task):
    screen, terminal = pty.openpty()
    command = [hermes, "chat", "--tui", "-q", task]
    env = {**os.environ, "TERM": "xterm"}
    process = subprocess.Popen(command, stdin=terminal, stdout=terminal, env=env, start_new_session=True)

    def drain():
        while os.read(screen, 1 << 16):
            pass

    threading.Thread(target=drain, daemon=True).start()
    return process


def gateway(hermes, task):
    server = {"ENABLED": "true", "HOST": "127.0.0.1", "KEY": KEY, "PORT": str(PORT)}
    env = {**os.environ, **{f"API_SERVER_{name}": value for name, value in server.items()}}
    process = subprocess.Popen([hermes, "gateway", "run"], env=env, start_new_session=True)
    body = json.dumps({"model": "hermes-agent", "messages": [{"role": "user", "content": task}]}).encode()
    headers = {"authorization": f"Bearer {KEY}", "content-type": "application/json"}
    request = urllib.request.Request(f"http://127.0.0.1:{PORT}/v1/chat/completions", body, headers)
    for _ in range(600):
        with suppress(OSError), urllib.request.urlopen(request):
            break
        time.sleep(0.2)
    return process


def main(way, hermes, task, hub):
    process = {"tui": tui, "gateway": gateway}[way](hermes, task)
    try:
        for _ in range(750):
            if any(b"\na\t" in log.read_bytes() for log in Path(hub).glob(".git/hugskill/sessions/*/log")):
                return 0
            time.sleep(0.2)
        return 1
    finally:
        os.killpg(process.pid, signal.SIGKILL)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
