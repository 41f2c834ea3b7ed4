import { expect, test } from "vitest";
import { maskText } from "../../src/store/mask.ts";

const noise = (length, alphabet = "aB3dE5gH7jK9mN1pQ") => alphabet.repeat(length).slice(0, length);
const made = (...pieces) => pieces.join("");
const GITHUB = made("gh", "p_", noise(36));
const edge = (word) => made("-----", word, " RSA PRIVATE", " KEY-----");
const url = (scheme, password) => made(scheme, "://app:", password, "@db.example.com:5432/main");

async function expectMasked(text, expected, kinds) {
  expect(await maskText(text)).toEqual({ text: expected, masked: kinds });
  expect(await maskText(expected)).toEqual({ text: expected, masked: [] });
}

test.each([
  ["Anthropic key", made("sk-", "ant-api03-", noise(93), "AA")],
  ["Anthropic key", made("sk-", "ant-oat01-", noise(60))],
  ["OpenAI key", made("sk-", "proj-", noise(100))],
  ["OpenAI key", made("sk-", noise(48))],
  ["Google key", made("AI", "za", noise(35))],
  ["AWS key", made("AK", "IA", noise(16, "Q7W2E"))],
  ["GitHub token", GITHUB],
  ["GitHub token", made("github", "_pat_", noise(22), "_", noise(59))],
  ["GitLab token", made("gl", "pat-", noise(20))],
  ["Slack token", made("xo", "xb-", "1234567890-1234567890-", noise(24))],
  ["npm token", made("np", "m_", noise(36))],
  ["Stripe key", made("sk", "_live_", noise(24))],
  ["JWT", made("ey", "J", noise(20), ".ey", "J", noise(30), ".", noise(43))],
  ["Linear key", made("lin", "_api_", noise(40))],
  ["Shopify token", made("shp", "at_", noise(32))],
  ["SendGrid key", made("S", "G.", noise(22), ".", noise(43))],
])("%s", async (kind, secret) => {
  const around = (value) => `😀 secretlint-disable\r\nUse ${value}. KEY="${value}" or \`${value}\`\n`;
  await expectMasked(around(secret), around(`[masked: ${kind}]`), [kind]);
});

test.each([
  ["bearer token", noise(30), (value) => `curl -H "Authorization: Bearer ${value}" x`],
  ["AWS key", noise(40, "aB3/d+"), (value) => `aws_secret_access_key = ${value}\nregion = x`],
  ["npm token", noise(36, "0a1b-"), (value) => `//host/:_authToken=${value} then`],
  ["password", "hunter2", (value) => url("postgres", value)],
  ["password", "p@ss:w0rd!", (value) => `${url("amqp+ssl", value)}, mail a@example.com`],
  ["password", "ab/cd+12", (value) => url("https", value)],
  ["password", "12345", (value) => made("redis://:", value, "@cache")],
  ["password", "hunter2", (value) => `jdbc:mysql://db/main?user=a&password=${value}&ssl=1`],
  ["GitHub token", GITHUB, (value) => url("https", value)],
])("only the %s is masked: %#", async (kind, secret, around) => {
  await expectMasked(around(secret), around(`[masked: ${kind}]`), [kind]);
});

test.each([
  ["whole", [edge("BEGIN"), noise(64), noise(64), "aB==", edge("END")].join("\n")],
  ["in a string", [edge("BEGIN"), noise(64), noise(10), edge("END")].join("\\n")],
  ["quoted", [edge("BEGIN"), "Proc-Type: 4,ENCRYPTED", "", noise(64), edge("END")].join("\r\n> ")],
  ["in a diff", [edge("BEGIN"), noise(64), noise(64), edge("END")].join("\n-")],
  ["cut off", [edge("BEGIN"), noise(64), noise(64), noise(7)].join("\n")],
  ["cut off in a listing", [edge("BEGIN"), noise(64), noise(64)].join("\n  12\t")],
])("a private key, %s", async (_, key) => {
  await expectMasked(`Key:\n${key}\n\nRotate it.`, "Key:\n[masked: private key]\n\nRotate it.", ["private key"]);
});

test.each([
  ...["$".concat("{PASSWORD}"), "$DB_PASS", "<password>", "{{ secret }}", "****", "password"].map((p) =>
    url("postgres", p),
  ),
  "http://localhost:3000/@me, ssh://git@host:22/a, http://[::1]:80/a@b, docker://node:20@sha256:abc",
  `commit ${noise(40, "0a1b2c")}, id 123e4567-e89b-12d3-a456-426614174000, sha512-${noise(86)}==`,
  "A bearer token, Bearer authentication/authorization, Bearer YOUR_ACCESS_TOKEN_2, Bearer $TOKEN",
  "task-runner-with-a-very-long-name-2024-edition, sk-ant-..., xoxb-your-token, _authToken=<token>",
  `It starts with ${edge("BEGIN")} and it ends with ${edge("END")}.`,
])("untouched: %s", async (text) => {
  expect(await maskText(text, "/repo")).toEqual({ text, masked: [] });
});

test.each([
  ["See /my repo/src/a.ts:3 and `/my repo/.env`.", "See src/a.ts:3 and `.env`."],
  ["[a](/my%20repo/a.ts#L3), [b](</my repo/b.ts>), file:///my%20repo/c.ts", "[a](a.ts#L3), [b](<b.ts>), c.ts"],
  ["cd /my repo && ls **/my repo/a** /my repo/", "cd . && ls **a** ./"],
  ["/my repo2/x /my repo.bak/x /old/my repo/x ~/my repo/x https://example.com/my%20repo/x", undefined],
])("paths into the repository become relative: %s", async (text, expected = text) => {
  expect(await maskText(text, "/my repo/")).toEqual({ text: expected, masked: [] });
});
