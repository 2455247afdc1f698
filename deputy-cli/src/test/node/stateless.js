// A server that speaks only the revision 2026-07-28. With the argument "http", it prints its address.
import { createServer } from "node:http";
import { toNodeHandler } from "@modelcontextprotocol/node";
import { createMcpHandler, fromJsonSchema, McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";

function build() {
  const server = new McpServer({ name: "new", version: "1" });
  const inputSchema = fromJsonSchema({ type: "object", properties: { city: { type: "string", "x-mcp-header": "City" } } });
  server.registerTool("visit", { inputSchema }, ({ city }) => ({
    content: [{ type: "text", text: "One visit." }],
    structuredContent: { city },
  }));
  server.registerTool("die", {}, () => process.exit(3));
  const argsSchema = fromJsonSchema({ type: "object", properties: { who: { type: "string" }, about: { type: "string" } }, required: ["who"] });
  server.registerPrompt("letter", { argsSchema }, ({ who, about }) => ({
    messages: [{ role: "user", content: { type: "text", text: `Write to ${who} about ${about}.` } }],
  }));
  return server;
}

if (process.argv[2] === "http") {
  const listener = createServer(toNodeHandler(createMcpHandler(build, { legacy: "reject" })));
  listener.listen(0, "127.0.0.1", () => console.log(`http://127.0.0.1:${listener.address().port}/mcp`));
} else {
  serveStdio(build, { legacy: "reject" });
}
