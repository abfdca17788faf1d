// hugskill's plugin. `hugskill connect` writes this file, and `hugskill disconnect` removes it.
import { execFile } from "node:child_process";

const COMMAND = ["hugskill", "hook"];
const OPTIONS = { timeout: 60_000, windowsHide: true };

// Send one event to the hook, and return its reply. If the hook cannot run, the reply only tells the user so.
function ask(event) {
  return new Promise((resolve) => {
    const hook = execFile(COMMAND[0], COMMAND.slice(1), OPTIONS, (error, output) => {
      try {
        if (error) throw error;
        resolve(JSON.parse(output || "{}"));
      } catch {
        resolve({ systemMessage: "hugskill: its hook does not run, so no Rule holds. Run `hugskill doctor`." });
      }
    });
    hook.stdin.on("error", () => {});
    hook.stdin.end(JSON.stringify(event));
  });
}

// The text in a list of content blocks.
function textOf(blocks) {
  return (blocks ?? []).flatMap((block) => (block.type === "text" ? [block.text] : [])).join("\n");
}
