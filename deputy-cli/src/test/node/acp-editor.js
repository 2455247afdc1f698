// An editor made of the official SDK: acp-editor.js DEPUTY STEPS. It prints all that it hears, a line each.
// A step is a request's method and parameters, with the option to pick if Deputy asks, or "cancel".
import { spawn } from "node:child_process";
import { Readable, Writable } from "node:stream";
import { client, ndJsonStream } from "@agentclientprotocol/sdk";

const deputy = spawn(process.argv[2], ["acp"], { stdio: ["pipe", "pipe", "inherit"] });
const print = (heard) => console.log(JSON.stringify(heard));
let answering;

await client({ name: "test-editor" })
  .onNotification("session/update", ({ params }) => print(params.update))
  .onRequest("session/request_permission", ({ params }) => {
    print(params);
    return answering(params);
  })
  .connectWith(ndJsonStream(Writable.toWeb(deputy.stdin), Readable.toWeb(deputy.stdout)), async (agent) => {
    await agent.request("initialize", { protocolVersion: 1, clientCapabilities: {} });
    let sessionId;
    for (const { method, answer, ...params } of JSON.parse(process.argv[3])) {
      answering = async () => {
        if (answer !== "cancel") return { outcome: { outcome: "selected", optionId: answer } };
        await agent.notify("session/cancel", { sessionId });
        return { outcome: { outcome: "cancelled" } };
      };
      const result = await agent
        .request(method, { sessionId, cwd: process.cwd(), ...params })
        .catch((fault) => ({ error: fault.message }));
      sessionId = result.sessionId ?? params.sessionId ?? sessionId;
      await new Promise(setImmediate);
      print(result);
    }
  });
deputy.stdin.end();
