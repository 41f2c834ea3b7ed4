// Servers that misbehave in ways that a healthy Gitea cannot be made to.
import { once } from "node:events";
import { createServer } from "node:http";
import { inspect } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { chooseForge } from "../../../src/forge/choose.ts";
import { scratchDir } from "../../support/scratch.ts";

const TOKEN = "cd34".repeat(10);
const failure = (promise) =>
  promise.then(
    () => expect.unreachable(),
    (error) => error,
  );

/** `answer` returns a status, a body and headers, or nothing to hang. */
async function serve(answer) {
  const requests = [];
  const server = createServer((request, response) => {
    requests.push({ url: request.url, authorization: request.headers.authorization });
    const [status, body, headers] = answer(request) ?? [];
    if (status) response.writeHead(status, headers).end(typeof body === "string" ? body : JSON.stringify(body));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  const url = `http://127.0.0.1:${server.address().port}`;
  const choose = ({ token = TOKEN, ...options } = {}) => {
    const env = { PATH: scratchDir(), GITEA_TOKEN: token };
    return chooseForge({ url: `${url}/sub/o/r.git`, forges: { "127.0.0.1": { type: "gitea" } }, env, ...options });
  };
  return { url, requests, choose, forge: async (options) => (await choose(options)).forge };
}

test.each([
  ["gitea", [200, { version: "1.25.5" }]],
  ["gitea", [403, { message: "Only signed in user is allowed to call APIs." }]],
  [undefined, [404, "Not found"]],
])("a server on this machine is asked what it is, with no token: %s for %j", async (type, answer) => {
  const { forge, requests } = await serve(() => answer);
  expect((await forge({ forges: {} }))?.type).toBe(type);
  expect(requests).toEqual([{ url: "/sub/api/v1/version", authorization: undefined }]);
});

test.each([
  ["forge-login", [401, { message: `no such token: ${TOKEN}` }]],
  ["forge-permission", [403, { message: "token does not have the scope \u001b[2J" }]],
  ["forge-not-found", [404, "<html>"]],
  ["forge-rate-limit", [429, "", { "retry-after": "30" }]],
  ["forge-down", [503, "<html>"]],
  ["forge-answer", [200, "<html>"]],
  ["forge-answer", [200, { login: { token: TOKEN } }]],
  ["forge-answer", [302, "", { location: "/sub/api/v1/user" }]],
])("%s is reported, with a hint and no token (%#)", async (code, answer) => {
  const { forge } = await serve(() => answer);
  const error = await failure((await forge()).whoAmI());
  expect(error).toMatchObject({ code, hint: expect.any(String) });
  expect(inspect(error)).not.toContain(TOKEN);
  expect(error.message).not.toContain("\u001b");
});

test("a missing or mangled token is not sent or shown, and a pasted line break is forgiven", async () => {
  const { forge, requests } = await serve(() => [200, { login: "me" }]);
  for (const token of ["", `${TOKEN}\nmore`]) {
    const error = await failure((await forge({ token })).whoAmI());
    expect(error.code).toBe("forge-login");
    expect(inspect(error)).not.toContain(TOKEN);
  }
  expect(await (await forge({ token: `${TOKEN}\r\n` })).whoAmI()).toBe("me");
  expect(requests).toEqual([{ url: "/sub/api/v1/user", authorization: `token ${TOKEN}` }]);
});

test("a redirect to another origin is not followed", async () => {
  const other = await serve(() => [200, { login: "other" }]);
  const { forge } = await serve(() => [307, "", { location: other.url }]);
  expect((await failure((await forge()).whoAmI())).code).toBe("forge-answer");
  expect(other.requests).toEqual([]);
});

test("a server that hangs or hangs up is down, and an interruption is not", async () => {
  const hanging = await serve(() => undefined);
  expect((await failure((await hanging.forge({ timeout: 50 })).whoAmI())).message).toContain("no answer in 0.05 s");
  const rude = await serve((request) => void request.destroy());
  expect((await failure((await rude.forge()).whoAmI())).code).toBe("forge-down");
  expect(await failure((await hanging.forge({ signal: AbortSignal.abort("stop") })).whoAmI())).toBe("stop");
});

test("a 404 just after a push is waited out, but not for ever", async () => {
  const repo = { full_name: "o/r", default_branch: "main" };
  const sides = { head: { label: "b", sha: "c", repo }, base: { ref: "main", repo } };
  const pull = {
    id: 1,
    number: 7,
    html_url: "",
    state: "open",
    title: "T",
    created_at: "2025-01-01T00:00:00Z",
    ...sides,
  };
  const answers = [
    [404, {}],
    [404, {}],
    [201, pull],
  ];
  const server = await serve(({ method }) => (method === "GET" ? [200, repo] : (answers.shift() ?? [404, {}])));
  const forge = await server.forge({ sleep: async () => {} });
  const create = () => forge.createPull({ into: "o/r", branch: "b", base: "main", title: "T", body: "", draft: false });
  expect((await create()).number).toBe(7);
  expect((await failure(create())).code).toBe("forge-not-found");
});
