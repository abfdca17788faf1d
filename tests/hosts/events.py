"""Send events to the real hook program, as a host would."""

import json

from tests.support import start


class Agent:
    def __init__(self, project, host="claude-code", session="s1", **env):
        self.host, self.env, self.fields = host, env, {"session_id": session, "cwd": str(project)}

    def begin(self, event, **fields):
        process = start("hook", self.host, **self.env)
        process.stdin.write(json.dumps({**self.fields, "hook_event_name": event, **fields}))
        process.stdin.close()
        return process

    def send(self, event, **fields):
        return reply_of(self.begin(event, **fields))

    def before(self, tool, args, **fields):
        """The reason for a refusal, or "" if the call may run."""
        return reason_in(self.send("PreToolUse", tool_name=tool, tool_input=args, **fields))

    def runs(self, command, **fields):
        return self.before("Bash", {"command": command}, **fields)

    def after(self, tool, args, response, **fields):
        return context_in(self.send("PostToolUse", tool_name=tool, tool_input=args, tool_response=response, **fields))

    def hears(self, prompt, **fields):
        return context_in(self.send("UserPromptSubmit", prompt=prompt, **fields))


def reply_of(process):
    with process:
        out, err = process.stdout.read(), process.stderr.read()
    assert (process.returncode, "Traceback" in err) == (0, False), err
    return json.loads(out or "{}")


def reason_in(reply):
    return reply.get("hookSpecificOutput", {}).get("permissionDecisionReason", "")


def context_in(reply):
    return reply.get("hookSpecificOutput", {}).get("additionalContext", "")
