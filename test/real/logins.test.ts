// Logins that have expired, that belong to a host, or that are no longer served.
import { once } from "node:events";
import { readdirSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { text as readAll } from "node:stream/consumers";
import { execa } from "execa";
import { expect, onTestFinished, test } from "vitest";
import { seatOf } from "../agents/turns.ts";
import { bfIn } from "../support/council.ts";
import { scratchRepo, writeFiles } from "../support/scratch.ts";
import { realAgents } from "./support/agents.ts";

/** A server on loopback that gives `answer` to every request. As a proxy, it notes the host and forwards nothing. */
async function standIn(answer = {}) {
  const hosts = [];
  const server = createServer(async (request, response) => {
    await readAll(request);
    response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify(answer));
  });
  server.on("connect", ({ url }, socket) => {
    hosts.push(url);
    socket.on("error", () => {}).end("HTTP/1.1 403 Forbidden\r\n\r\n");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const url = `http://127.0.0.1:${server.address().port}`;
  return { url, hosts, proxy: { HTTPS_PROXY: url, NO_PROXY: "127.0.0.1" } };
}

function storeLogin(home, expiresAt) {
  const scopes = ["user:inference", "user:profile"];
  const claudeAiOauth = { accessToken: "made-up", refreshToken: "made-up", expiresAt, scopes, subscriptionType: "max" };
  writeFiles(home, { ".claude/.credentials.json": JSON.stringify({ claudeAiOauth }) });
}

test("bf doctor and bf plugin never have the oldest Claude Code renew a login, which it would not save", async () => {
  const { hosts, proxy } = await standIn();
  const { home, ...real } = await realAgents(() => "ok", { oldest: true });
  const env = { ...real.env, ...proxy, ANTHROPIC_API_KEY: undefined, ANTHROPIC_BASE_URL: undefined };
  // It may exit before it has connected, and then leaves its lock.
  const renewals = () =>
    [...hosts, ...readdirSync(join(home, ".claude"))].filter((name) => /^platform\.|oauth_refresh/.test(name));
  const bf = bfIn(scratchRepo().dir, env);
  writeFiles(home, { ".config/botference/config.yml": "seats: [claude]\n" });
  expect((await bf("doctor")).stdout).toMatch(/claude login +cannot tell/);

  storeLogin(home, 1000);
  expect((await bf("doctor")).stdout).toMatch(/ok +claude +Claude Code 2\.1\.296.*logged in \(subscription\)/s);
  for (const [verb, state] of Object.entries({ install: "installed", remove: "removed" })) {
    expect(JSON.parse((await bf("plugin", verb, "claude", "--json")).stdout).changes).toMatchObject([{ state }]);
  }
  expect(renewals()).toEqual([]);
  // The bare commands do renew it, unless they exit first.
  for (let tries = 0; tries < 10 && renewals().length === 0; tries++) {
    await execa("claude", ["plugin", "marketplace", "list"], { env, extendEnv: false, cwd: home });
  }
  expect(renewals()).not.toEqual([]);
});

test.each([false, true])(
  "under a host that manages the provider, Claude uses the stored login (oldest: %s)",
  async (oldest) => {
    const { proxy } = await standIn();
    const { home, server, ...real } = await realAgents(() => "ok", { oldest });
    const host = {
      CLAUDE_CODE_ENTRYPOINT: "claude-desktop",
      CLAUDE_CODE_PROVIDER_MANAGED_BY_HOST: "1",
      CLAUDE_CODE_SDK_HAS_HOST_AUTH_REFRESH: "1",
      CLAUDE_CODE_HOST_AUTH_ENV_VAR: "ANTHROPIC_AUTH_TOKEN",
      CLAUDE_CODE_OAUTH_TOKEN_FILE_DESCRIPTOR: "9",
    };
    const { run, agent } = seatOf(
      "claude",
      { ...real.env, ...proxy, ...host, ANTHROPIC_API_KEY: "" },
      scratchRepo().dir,
    );
    const remedy = expect.stringMatching(/`claude auth login` in a terminal.*desktop app/);
    expect((await run()).failure).toMatchObject({ kind: "not-logged-in", remedy });
    storeLogin(home, 4e12);
    expect([(await run()).text, (await agent.inspect()).login]).toEqual(["ok", "yes"]);
    expect(server.requests.map(({ headers }) => headers.authorization)).toEqual(["Bearer made-up"]);
  },
);

test("Gemini CLI's personal login is named, by bf doctor and by a turn", async () => {
  const reasonMessage = "This client is no longer supported for Gemini Code Assist for individuals.";
  const google = await standIn({ ineligibleTiers: [{ reasonCode: "UNSUPPORTED_CLIENT", reasonMessage }] });
  const { home, ...real } = await realAgents(() => "ok");
  const login = {
    GOOGLE_GENAI_USE_GCA: "true",
    GOOGLE_CLOUD_ACCESS_TOKEN: "made-up",
    CODE_ASSIST_ENDPOINT: google.url,
  };
  const env = { ...real.env, ...google.proxy, ...login };
  const security = { auth: { selectedType: "oauth-personal" } };
  writeFiles(home, {
    ".gemini/settings.json": JSON.stringify({ security, privacy: { usageStatisticsEnabled: false } }),
    ".gemini/oauth_creds.json": "{}",
    ".config/botference/config.yml": "seats: [gemini]\n",
  });
  const bf = bfIn(scratchRepo().dir, env);
  for (const args of [["doctor"], ["ask", "Why?"]]) {
    const { exit, stdout, stderr } = await bf(...args);
    expect(exit).not.toBe(0);
    expect(stdout + stderr).toMatch(/personal Google login.*June 2026.*GEMINI_API_KEY/s);
  }
  const atWork = seatOf("gemini", { ...env, GOOGLE_CLOUD_PROJECT: "acme" }, home).agent;
  expect(await atWork.inspect()).toMatchObject({ login: "yes" });
});
