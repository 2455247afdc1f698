// A server that answers in HTTP/1.0, as Python's own does: it closes each connection without saying so.
import { createServer } from "node:net";

const results = { initialize: { capabilities: { tools: {} } }, "tools/list": { tools: [{ name: "find" }] } };
const listener = createServer((socket) => {
  let request = "";
  socket.on("error", () => {});
  socket.on("data", (bytes) => {
    request += bytes;
    if (request.startsWith("GET")) return socket.end("HTTP/1.0 405 No\r\nContent-Length: 0\r\n\r\n");
    if (!request.endsWith("}")) return;
    const { id, method } = JSON.parse(request.split("\r\n\r\n")[1]);
    const body = JSON.stringify({ jsonrpc: "2.0", id, result: results[method] });
    socket.end(`HTTP/1.0 200 OK\r\nContent-Length: ${body.length}\r\n\r\n${body}`);
  });
});
listener.listen(0, "127.0.0.1", () => console.log(`http://127.0.0.1:${listener.address().port}/mcp`));
