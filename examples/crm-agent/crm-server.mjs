// A small MCP server with made-up customers. It stands where your CRM's own server would.
import { createInterface } from "node:readline";

const customers = [
  { id: 7, name: "Piekarnia Żytko", openDeal: "Second oven, 48,000 zł" },
  { id: 8, name: "青山茶行", openDeal: null },
];
const methods = {
  initialize: ({ protocolVersion }) => ({ protocolVersion, capabilities: { tools: {} }, serverInfo: { name: "crm", version: "1" } }),
  "tools/list": () => ({
    tools: [{
      name: "find_customer",
      description: "Finds customers by part of their name.",
      inputSchema: { type: "object", properties: { name: { type: "string" } }, required: ["name"] },
      annotations: { readOnlyHint: true },
    }],
  }),
  "tools/call": ({ arguments: { name } }) => ({
    content: [{ type: "text", text: JSON.stringify(customers.filter((customer) => customer.name.includes(name))) }],
  }),
};

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  const answer = methods[method] ? { result: methods[method](params) } : { error: { code: -32601, message: "Unknown method" } };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, ...answer }));
}
