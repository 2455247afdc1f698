// A program on the Agent SDK, pointed at Deputy. Its last line of output is what it saw.
import { createSdkMcpServer, query, tool } from "@anthropic-ai/claude-agent-sdk";
import { PassThrough } from "node:stream";
import { z } from "zod";

const [deputy, scenario] = process.argv.slice(2);
const common = {
  pathToClaudeCodeExecutable: deputy,
  agents: { clerk: { description: "Works", prompt: "[[clerk]]" } },
  stderr: (text) => console.error(text),
};

async function features() {
  const add = tool("add", "Adds", { a: z.number(), b: z.number() }, async ({ a, b }) => ({ content: [{ type: "text", text: String(a + b) }] }));
  const noShell = async () => ({ hookSpecificOutput: { hookEventName: "PreToolUse", permissionDecision: "deny", permissionDecisionReason: "No shell here" } });
  const seen = { kinds: [] };
  const options = {
    ...common,
    includePartialMessages: true,
    settingsDelivery: "initialize",
    settings: { permissions: { deny: ["WebFetch"] } },
    mcpServers: { shop: createSdkMcpServer({ name: "shop", tools: [add] }) },
    hooks: { PreToolUse: [{ matcher: "Bash", hooks: [noShell] }] },
    canUseTool: async (name, input) => ({ behavior: "allow", updatedInput: name === "Write" ? { ...input, content: "host" } : input }),
  };
  for await (const message of query({ prompt: "Go", options })) {
    seen.kinds.push(message.subtype ?? message.type);
    seen.result = message.result;
  }
  return seen;
}

// The first prompt's subagent is stopped, the second prompt is interrupted, and the third runs on new settings.
async function controls() {
  const prompts = new PassThrough({ objectMode: true });
  const say = (content) => prompts.write({ type: "user", message: { role: "user", content }, parent_tool_use_id: null });
  const session = query({ prompt: prompts, options: common });
  const seen = { results: [] };
  let task;
  say("One");
  for await (const message of session) {
    if (message.subtype === "init") seen.mode = message.permissionMode;
    if (message.subtype === "task_started") task = message.task_id;
    if (message.subtype === "task_started" && seen.results.length === 1) await session.interrupt();
    if (message.message?.content[0].text === "waiting") await session.stopTask(task);
    if (message.type !== "result") continue;
    if (seen.results.push(message.terminal_reason) === 2) {
      await session.setModel("haiku");
      await session.setPermissionMode("acceptEdits");
    }
    if (seen.results.length < 3) say("Next");
    else prompts.end();
  }
  return seen;
}

console.log(JSON.stringify(await { features, controls }[scenario]()));
