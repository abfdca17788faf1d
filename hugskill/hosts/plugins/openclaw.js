// OpenClaw may load the plugin more than once in a process, and the events of one session go to different copies.
const state = (globalThis[Symbol.for("hugskill")] ??= { sessions: new Map(), parents: new Map(), judged: new Set() });
const PATIENCE = { timeoutMs: OPTIONS.timeout + 5000 };
const keyOf = (ctx) => ctx.sessionKey ?? ctx.sessionId;

// The model reaches most tools through this one, and the events come again for the tool inside.
const isWrapper = (event) => event.toolName === "tool_call" || event.toolKind === "code_mode_exec";

// A command that still runs has not worked yet.
function outcomeOf(result, isError) {
  const { exitCode, status, structuredContent } = result?.details ?? {};
  const failed = isError || result?.isError || exitCode || ["running", "error", "failed", "approval-pending"].includes(status);
  const text = textOf(result?.content).replace(/\s*\(Command exited with code -?\d+\)$/, "");
  return { result: structuredContent ?? text, status: status === "blocked" ? status : failed ? "error" : "ok" };
}

export default {
  id: "hugskill",
  register(api) {
    // Only a prompt's event names the workspace. A sub-agent shares the history of the session that a person began.
    function placeOf(ctx) {
      let key = keyOf(ctx);
      while (state.parents.has(key)) key = state.parents.get(key);
      const own = state.sessions.get(keyOf(ctx)) ?? ctx;
      const root = state.sessions.get(key) ?? own;
      const cwd = own.workspaceDir ?? api.runtime.agent.resolveAgentWorkspaceDir(api.config, ctx.agentId ?? "main");
      return { session_id: root.sessionId, owner: root.agentId, agent_id: root === own ? "" : own.sessionId, cwd };
    }

    async function send(name, ctx, fields) {
      const reply = await ask({ hook_event_name: name, ...placeOf(ctx), ...fields });
      if (reply.systemMessage) api.logger.warn(reply.systemMessage);
      return reply;
    }

    const callOf = (event) => ({
      tool_name: event.toolName,
      tool_input: event.params ?? event.args,
      tool_use_id: event.toolCallId,
    });

    api.on("before_prompt_build", async (event, ctx) => {
      const { sessionId, agentId, workspaceDir } = ctx;
      state.sessions.set(keyOf(ctx), { sessionId, agentId, workspaceDir });
      const origin = ctx.inputProvenance?.kind ?? "external_user";
      const { context } = await send("before_prompt_build", ctx, {
        prompt: event.currentUserMessage ?? event.prompt,
        is_relayed: origin !== "external_user" || (ctx.trigger ?? "user") !== "user",
        source: event.messages?.length ? "resume" : "",
      });
      return context ? { prependContext: context } : undefined;
    }, PATIENCE);

    api.on("before_tool_call", async (event, ctx) => {
      const reply = isWrapper(event) ? {} : await send("before_tool_call", ctx, callOf(event));
      return reply.decision === "block" ? { block: true, blockReason: reply.reason } : undefined;
    }, PATIENCE);

    // Only this can add to a result. It does not see every call, so `after_tool_call` reports the others.
    api.registerAgentToolResultMiddleware(async (event, ctx) => {
      if (isWrapper(event)) return;
      state.judged.add(event.toolCallId);
      const { context } = await send("tool_result", ctx, { ...callOf(event), ...outcomeOf(event.result, event.isError) });
      if (context) return { result: { ...event.result, content: [...event.result.content, { type: "text", text: context }] } };
    }, { runtimes: ["openclaw"] });

    api.on("after_tool_call", async (event, ctx) => {
      if (state.judged.delete(event.toolCallId) || isWrapper(event)) return;
      await send("after_tool_call", ctx, { ...callOf(event), ...outcomeOf(event.result, event.error) });
    });

    api.on("before_agent_finalize", async (event, ctx) => {
      const reply = await send("before_agent_finalize", ctx, { last_assistant_message: event.lastAssistantMessage });
      return reply.decision === "block" ? { action: "revise", reason: reply.reason } : undefined;
    }, PATIENCE);

    api.on("after_compaction", async (event, ctx) => {
      if (event.compactedCount) await send("after_compaction", ctx);
    });

    api.on("subagent_spawned", (event, ctx) => {
      if (ctx.requesterSessionKey) state.parents.set(event.childSessionKey, ctx.requesterSessionKey);
    });
  },
};
