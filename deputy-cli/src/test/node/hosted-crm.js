// A hosted server behind the official SDK's authorisation server, with refresh tokens that work once.
// It prints its address. POST /expire ends every access token, and POST /forget every session.
import { randomUUID } from "node:crypto";
import express from "express";
import { DemoInMemoryAuthProvider } from "@modelcontextprotocol/sdk/examples/server/demoInMemoryOAuthProvider.js";
import { InvalidGrantError, InvalidTokenError } from "@modelcontextprotocol/sdk/server/auth/errors.js";
import { requireBearerAuth } from "@modelcontextprotocol/sdk/server/auth/middleware/bearerAuth.js";
import { getOAuthProtectedResourceMetadataUrl, mcpAuthRouter } from "@modelcontextprotocol/sdk/server/auth/router.js";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";

class Rotating extends DemoInMemoryAuthProvider {
  refreshTokens = new Map();

  withRefresh(tokens) {
    const refresh_token = randomUUID();
    this.refreshTokens.set(refresh_token, this.tokens.get(tokens.access_token));
    return { ...tokens, refresh_token };
  }

  async exchangeAuthorizationCode(...given) {
    return this.withRefresh(await super.exchangeAuthorizationCode(...given));
  }

  async exchangeRefreshToken(_client, refreshToken) {
    const old = this.refreshTokens.get(refreshToken);
    if (!this.refreshTokens.delete(refreshToken)) throw new InvalidGrantError("used already");
    const token = randomUUID();
    this.tokens.set(token, { ...old, token });
    return this.withRefresh({ access_token: token, token_type: "bearer", expires_in: 3600 });
  }

  async verifyAccessToken(token) {
    if (token === "from-the-helper") return { token, clientId: "helper", scopes: [], expiresAt: Date.now() };
    return super.verifyAccessToken(token).catch(() => Promise.reject(new InvalidTokenError("unknown")));
  }
}

const app = express();
const listener = app.listen(0, "127.0.0.1", () => {
  const base = new URL(`http://127.0.0.1:${listener.address().port}`);
  const address = new URL("/mcp", base);
  const provider = new Rotating((resource) => resource?.href === address.href);
  const sessions = new Map();
  app.use(mcpAuthRouter({ provider, issuerUrl: base, resourceServerUrl: address, scopesSupported: ["crm"] }));
  app.post("/expire", (_, reply) => reply.json(provider.tokens.clear()));
  app.post("/forget", (_, reply) => reply.json(sessions.clear()));
  app.all("/old", (_, reply) => reply.redirect(307, "/mcp"));
  app.all("/away", (_, reply) => reply.redirect(307, `http://localhost:${base.port}/mcp`));
  const bearer = requireBearerAuth({ verifier: provider, resourceMetadataUrl: getOAuthProtectedResourceMetadataUrl(address) });
  app.all("/mcp", bearer, async (request, reply) => {
    const id = request.headers["mcp-session-id"];
    if (id) return sessions.has(id) ? sessions.get(id).handleRequest(request, reply) : reply.sendStatus(404);
    const transport = new StreamableHTTPServerTransport({
      sessionIdGenerator: randomUUID,
      onsessioninitialized: (fresh) => sessions.set(fresh, transport),
    });
    const server = new McpServer({ name: "crm", version: "1" });
    server.registerTool("find", {}, () => ({ content: [{ type: "text", text: "FOUND" }] }));
    server.registerTool("hang", {}, ({ signal }) => {
      console.log("began");
      return new Promise(() => signal.addEventListener("abort", () => console.log("cancelled")));
    });
    await server.connect(transport);
    await transport.handleRequest(request, reply);
  });
  console.log(address.href);
});
