// The official MCP client, calling `deputy mcp serve`. Its last line of output is what it saw.
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { readdirSync } from "node:fs";

const client = new Client({ name: "test", version: "1" });
const env = { ...process.env, CLAUDE_CODE_MAX_CONCURRENT_SUBAGENTS: "1" };
await client.connect(new StdioClientTransport({ command: process.argv[2], args: ["mcp", "serve", "--dangerously-skip-permissions"], env }));
const seen = { tools: (await client.listTools()).tools.map((tool) => tool.name), progress: [] };

// With one slot, the second call can run only if cancelling really ended the first.
const cancel = new AbortController();
await client.callTool({ name: "slow", arguments: { task: "Work" } }, undefined, { signal: cancel.signal, onprogress: () => cancel.abort() }).catch(() => {});
[seen.cancelled] = readdirSync(`${process.env.HOME}/.deputy/sessions`);
seen.result = await client.callTool({ name: "w", arguments: { task: "Work" } }, undefined, { onprogress: ({ message }) => seen.progress.push(message) });

await client.close();
console.log(JSON.stringify(seen));
