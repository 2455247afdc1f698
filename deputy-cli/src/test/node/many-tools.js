// A server with a given number of tools, in pages of 100. Calling the first adds one more.
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { CallToolRequestSchema, ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";

let count = Number(process.argv[2]);
const server = new Server({ name: "many", version: "1" }, { capabilities: { tools: { listChanged: true } } });

server.setRequestHandler(ListToolsRequestSchema, ({ params }) => {
  const from = Number(params?.cursor ?? 0);
  const tools = Array.from({ length: Math.min(100, count - from) }, (_, n) => ({
    name: `tool_${from + n}`,
    description: "Looks up one record by its id, and gives all of its fields.",
    inputSchema: { type: "object", properties: { id: { type: "string" } } },
  }));
  return { tools, nextCursor: from + 100 < count ? String(from + 100) : undefined };
});
server.setRequestHandler(CallToolRequestSchema, async ({ params }) => {
  if (params.name === "tool_0") {
    count++;
    await server.sendToolListChanged();
  }
  return { content: [{ type: "text", text: `ran ${params.name}` }] };
});
await server.connect(new StdioServerTransport());
