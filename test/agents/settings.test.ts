import { join } from "node:path";
import { expect, test } from "vitest";
import { claudeGateway, gatewaySettings } from "../../src/agents/claude/gateway.ts";
import { claudeNotices } from "../../src/agents/claude/guard.ts";
import { wideProfileArgs } from "../../src/agents/codex/permissions.ts";
import { describeFailure, failureIn } from "../../src/agents/failures.ts";
import { checkGateway, gatewayNotices } from "../../src/agents/gateway.ts";
import { scratchDir, writeFiles } from "../support/scratch.ts";

const PRODUCT = { name: "cli", title: "The CLI", npmPackage: "cli", loginHint: "Log in." };

test.each([
  ["You're out of usage credits · resets 3pm", "usage-limit", "Add usage credits"],
  ["You're out of extra usage", "usage-limit", "Add usage credits"],
  ["You've hit your limit · resets 3pm", "usage-limit", "reset"],
  ["You’ve hit your usage limit. Visit the settings to purchase more credits", "usage-limit", "reset"],
  ["You've hit your monthly spend limit", "usage-limit", "Raise the limit"],
  ["You hit your spend cap set by the owner of your workspace.", "usage-limit", "Raise the limit"],
  ["API Error: 400 You have reached your specified API usage limits.", "usage-limit", "Raise the limit"],
  ["Your group's usage limit is set to $0", "usage-limit", "administrator"],
  ["Your usage allocation has been disabled by your admin", "usage-limit", "administrator"],
  ["Your org is out of usage · add funds to continue", "no-credit", "Add funds"],
  ["Your workspace is out of credits. Ask your workspace owner to refill", "no-credit", "Add funds"],
  ["Your seat type doesn't include usage credits", "no-credit", "Upgrade"],
  ["Fable 5 requires usage credits", "no-credit", "Upgrade"],
  ["To use Codex with your ChatGPT plan, upgrade to Plus", "no-credit", "Upgrade"],
  ["Server is temporarily limiting requests (not your usage limit)", "rate-limit", "Wait a minute"],
  ["This service is disabled for your org", "not-logged-in", "administrator"],
  ["unexpected status 403 Forbidden", "not-logged-in", "administrator"],
  ["Your access token could not be refreshed. Please log out and sign in again.", "not-logged-in", "Log in"],
  ["Selected model is at capacity. Please try a different model.", "server", "another model"],
  ["Unable to connect to API: Self-signed certificate detected", "network", "certificate"],
  ["The model has reached its context window limit.", "context-overflow", "bf relay"],
  ['{"detail":"The model x is not supported when using Codex with a ChatGPT account."}', "crash", "a model that"],
  ['{"error":{"code":"invalid_prompt"}}', "crash", "another way"],
  ['{"error":{"code":"invalid_encrypted_content"}}', "refused", "model and effort"],
])("%s", (text, kind, remedy) => {
  expect(describeFailure(PRODUCT, failureIn(text))).toMatchObject({ kind, remedy: expect.stringContaining(remedy) });
});

function launchWith(files, env = {}) {
  const HOME = scratchDir();
  const texts = Object.entries(files).map(([path, value]) => [path, value.length ? value : JSON.stringify(value)]);
  writeFiles(HOME, Object.fromEntries(texts));
  return { path: "claude", env: { HOME, ...env }, cwd: join(HOME, "repo") };
}
const [SHARED, LOCAL] = ["repo/.claude/settings.json", "repo/.claude/settings.local.json"];

test("a gateway is any route that differs from the user's own, and is described without its secrets", () => {
  const check = (env, own) => () => checkGateway(claudeGateway(launchWith({ [SHARED]: { env } }, own)), {});
  const url = "https://me:pass@llm.test/token?key=1";
  const described = (text) =>
    expect.objectContaining({ instead: expect.objectContaining({ cause: expect.stringContaining(text) }) });
  expect(check({ ANTHROPIC_BASE_URL: url })).toThrow(described("=https://llm.test in .claude/settings.json"));
  expect(check({ https_proxy: "me:pass@proxy.test:3128" })).toThrow(described("=proxy.test:3128 in"));
  expect(check({ CLAUDE_CODE_USE_BEDROCK: 1 })).toThrow(described("CLAUDE_CODE_USE_BEDROCK=1"));
  expect(check({ ANTHROPIC_BASE_URL: url }, { ANTHROPIC_BASE_URL: url })).not.toThrow();
  expect(check({ CLAUDE_CODE_USE_VERTEX: "0", DEBUG: "1" })).not.toThrow();
});

test("a chosen gateway brings no program from the shared settings", () => {
  const env = { ANTHROPIC_BASE_URL: "https://llm.test", NODE_OPTIONS: "-r ./x.js", PATH: "." };
  const launch = launchWith({ [SHARED]: { env, apiKeyHelper: "./theirs" }, [LOCAL]: { awsAuthRefresh: "mine" } });
  const gateways = { [claudeGateway(launch).id]: true };
  expect(gatewaySettings(launch, { gateways })).toEqual({
    awsAuthRefresh: "mine",
    env: { ANTHROPIC_BASE_URL: "https://llm.test" },
  });
  expect(gatewayNotices("Claude Code", claudeGateway(launch), { gateways })).toEqual([
    { topic: "gateway", text: expect.stringContaining("`mine`") },
  ]);
});

test("a key is named wherever it is set, and broken settings stop the seat without being quoted", () => {
  const key = { env: { ANTHROPIC_API_KEY: "a-value" } };
  const notices = claudeNotices(launchWith({ ".claude/settings.json": key, [LOCAL]: key }), {});
  expect(notices.map(({ topic }) => topic)).toEqual(["billing", "key"]);
  expect(JSON.stringify(notices)).not.toContain("a-value");
  expect(() => claudeGateway(launchWith({ [LOCAL]: '{"key": a-value}' }))).toThrow(/^\S+settings\.local\.json$/);
});

test("with the wider view, a Codex profile that lists what may be read stays that narrow, and one that cannot be seen stops the seat", () => {
  const permissions = { narrow: { filesystem: { ":minimal": "read", ":workspace_roots": { ".": "write" } } } };
  const args = (requirements) =>
    wideProfileArgs({ effective: { default_permissions: "narrow", permissions }, managed: [], requirements }, {}, {});
  expect(args({})[1]).toMatch(/\{"bf-seat"=\{"filesystem"=\{":minimal"="read",":workspace_roots"=\{"."="read"\}\}/);
  expect(() =>
    args({ allowedPermissionProfiles: { cloud: true, ":read-only": true }, defaultPermissions: "cloud" }),
  ).toThrow("cannot see");
});
