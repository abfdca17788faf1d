export const Hugskill = async ({ client, directory }) => {
  const answers = new Map();
  const roots = new Map();
  let servers = [];

  // An MCP server's tool is SERVER_TOOL, and either name can have underscores of its own.
  function nameOf(tool) {
    const server = servers.find((name) => tool.startsWith(`${name}_`));
    return server ? `mcp__${server}__${tool.slice(server.length + 1)}` : tool;
  }

  // A sub-agent has a session of its own. It shares the history of the one that a person began.
  async function rootOf(id) {
    if (!roots.has(id)) {
      const parent = (await client.session.get({ path: { id } })).data?.parentID;
      roots.set(id, parent ? await rootOf(parent) : id);
    }
    return roots.get(id);
  }

  async function send(name, id, fields) {
    const root = await rootOf(id);
    const who = { session_id: root, agent_id: root === id ? "" : id, cwd: directory };
    const reply = await ask({ hook_event_name: name, ...who, ...fields });
    if (reply.systemMessage) client.tui.showToast({ body: { message: reply.systemMessage, variant: "info" } });
    return reply;
  }

  return {
    config: async ({ mcp }) => void (servers = Object.keys(mcp ?? {}).sort((a, b) => b.length - a.length)),

    "chat.message": async ({ sessionID }, { message, parts }) => {
      const prompt = textOf(parts.filter((part) => !part.synthetic));
      const earlier = await client.session.messages({ path: { id: sessionID }, query: { limit: 1 } });
      const { context } = await send("chat.message", sessionID, { prompt, source: earlier.data?.length ? "resume" : "" });
      // Parts are kept in the order of their ids.
      const id = `${parts.at(-1)?.id ?? message.id.replace("msg", "prt")}h`;
      if (context) parts.push({ id, sessionID, messageID: message.id, type: "text", text: context, synthetic: true });
    },

    "tool.execute.before": async ({ tool, sessionID, callID }, { args }) => {
      const call = { tool_name: nameOf(tool), tool_input: args, tool_use_id: callID };
      const reply = await send("tool.execute.before", sessionID, call);
      if (reply.decision === "block") throw new Error(reply.reason);
    },

    // An MCP server's result comes as `content`, and any other as `output`.
    "tool.execute.after": async ({ tool, sessionID, callID, args }, output) => {
      const failed = output?.isError || (tool === "bash" && output?.metadata?.exit !== 0);
      const { context } = await send("tool.execute.after", sessionID, {
        tool_name: nameOf(tool),
        tool_input: args,
        tool_use_id: callID,
        result: output?.output ?? textOf(output?.content),
        status: failed ? "error" : "ok",
      });
      if (context && output?.content) output.content.push({ type: "text", text: context });
      else if (context && output) output.output += `\n\n${context}`;
    },

    "experimental.text.complete": async ({ sessionID }, { text }) => void answers.set(sessionID, text),

    event: async ({ event: { type, properties } }) => {
      const { part, sessionID } = properties ?? {};
      if (type === "message.part.updated" && part.state?.status === "error" && !part.state.error.includes("[hugskill]")) {
        const call = { tool_name: nameOf(part.tool), tool_input: part.state.input, tool_use_id: part.callID };
        await send("tool.error", part.sessionID, { ...call, result: part.state.error, status: "error" });
      } else if (type === "session.compacted") {
        await send(type, sessionID);
      } else if (type === "session.idle") {
        const answer = answers.get(sessionID);
        if (answers.delete(sessionID)) await send(type, sessionID, { last_assistant_message: answer });
      }
    },
  };
};
