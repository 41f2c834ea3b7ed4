// What is decided about Gemini CLI and opencode before either is started.
import { chmodSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { withoutFileMentions } from "../../src/agents/gemini/gemini.ts";
import { nativeAgents } from "../../src/agents/registry.ts";
import { bfIn, council } from "../support/council.ts";
import { fakeClis } from "../support/fake-cli.ts";
import { scratchDir, scratchRepo, writeFiles } from "../support/scratch.ts";
import { PNG, seatOf } from "./turns.ts";

/** An environment in which they are installed, and fail if they are started. */
function installed() {
  const home = scratchDir();
  for (const name of ["claude", "gemini", "opencode"]) {
    writeFiles(home, { [`bin/${name}`]: "#!/bin/sh\nexit 9\n" });
    chmodSync(join(home, "bin", name), 0o755);
  }
  return { HOME: home, PATH: `${join(home, "bin")}:${process.env.PATH}` };
}

test("Gemini's prompt keeps seats, packages and diffs as they are, and escapes paths that lead elsewhere", () => {
  const plain = '{"next":"@codex","summary":"wait..."} @types/node a@b.example\n@@ -1 +1 @@ \\@/etc';
  expect(withoutFileMentions(plain)).toBe(plain);
  expect(withoutFileMentions('/x @/a @../b @"c" @d/../../e @f%2e @g@/../h')).toBe(
    ' /x \\@/a \\@../b \\@"c" \\@d/../../e \\@f%2e \\@g\\@/../h',
  );
});

test.each([
  ["claude", { ".claude/settings.json": '{"permissions":{"deny":["Read(~/.*/**)"]}}' }, /deny the copy/],
  ["gemini", { ".gemini/settings.json": "{ key: secret" }, /cannot be read: .*settings\.json\.$/],
  ["gemini", { ".gemini/settings.json": '{"tools":{"core":["glob"]}}' }, /read no file/],
  ["opencode", { "opencode.json": '{"tools":{"read":false}}' }, /read no file/],
  ["gemini", { ".gemini/.env": "GOOGLE_GEMINI_BASE_URL=https://secret.example" }, /BASE_URL in \.gemini\/\.env/],
  ["opencode", { "opencode.json": '{"model":"local/secret"}' }, /model in opencode\.json/],
])("%s does not start with %j", async (name, files, cause) => {
  const cwd = scratchDir();
  writeFiles(cwd, files);
  const { agent, run } = seatOf(name, installed(), cwd);
  const { failure } = await run();
  expect(failure).toMatchObject({ kind: "blocked", message: expect.stringMatching(cause) });
  expect(failure.message).not.toContain("secret");
  const { gateway, rehearse } = agent.preflight({ cwd });
  expect((await rehearse()).obstacle).toEqual(failure);
  if (gateway)
    expect((await agent.preflight({ cwd, gateways: { [gateway]: false } }).rehearse()).obstacle).toBeUndefined();
});

test("neither starts in a folder of the repository, or with a fork or an image", async () => {
  const cwd = scratchDir();
  for (const name of ["gemini", "opencode"]) {
    const inside = seatOf(name, { ...installed(), XDG_CACHE_HOME: join(cwd, "cache") }, cwd);
    expect((await inside.run()).failure.message).toContain("must be started outside the repository");
    const { run } = seatOf(name, installed(), cwd);
    const id = name === "gemini" ? "11111111-1111-4111-8111-111111111111" : "ses_1";
    expect((await run({ chat: { mode: "fork", id } })).failure.message).toContain("cannot fork a chat");
    expect((await run({ images: ["/shot.png"] })).failure.message).toContain("cannot be shown images");
  }
});

test.each([
  ["gemini", "@google/gemini-cli"],
  ["opencode", "opencode-ai"],
])("%s takes no turn if it is too old, by its package or by its own word", async (name, npmPackage) => {
  const [packaged, native] = [installed(), installed()];
  writeFiles(packaged.HOME, { "package.json": JSON.stringify({ name: npmPackage, version: "0.46.0" }) });
  writeFiles(native.HOME, { [`bin/${name}`]: '#!/bin/sh\n[ "$1" = --version ] && echo 0.46.0\n' });
  for (const env of [packaged, native]) {
    const { failure } = await seatOf(name, env, scratchDir()).run();
    expect(failure).toMatchObject({ kind: "too-old", message: expect.stringContaining("0.46.0 is too old") });
  }
});

test("opencode that stops before it has asked its provider may or may not have the prompt", async () => {
  const env = installed();
  writeFiles(env.HOME, { "bin/opencode": "#!/bin/sh\necho 'timestamp=1 level=INFO message=init' >&2\n" });
  const result = await seatOf("opencode", env, scratchDir()).run({ chat: { mode: "resume", chat: { id: "ses_1" } } });
  expect([result.delivered, result.chat]).toEqual(["unknown", undefined]);
});

test("opencode names the providers for which it bills a key", () => {
  function billed(variables, settings = {}, logins = {}) {
    const env = { ...installed(), ...variables };
    writeFiles(env.HOME, {
      ".config/opencode/opencode.json": JSON.stringify(settings),
      ".local/share/opencode/auth.json": JSON.stringify(logins),
    });
    const cwd = scratchDir();
    return /of (.*), opencode bills/.exec(seatOf("opencode", env, cwd).agent.preflight({ cwd }).notices[0]?.text)?.[1];
  }
  const keys = { OPENAI_API_KEY: "made-up", GEMINI_API_KEY: "made-up" };
  expect(billed({})).toBeUndefined();
  expect(billed(keys)).toBe("openai and google");
  expect(billed(keys, { disabled_providers: ["google"] }, { openai: { type: "oauth" } })).toBeUndefined();
  expect(billed({ GROQ_API_KEY: "made-up" }, { model: "groq/m" }, { xai: { type: "api" } })).toBe("xai and groq");
  expect(billed(keys, { enabled_providers: ["own"], provider: { own: { options: { apiKey: "k" } } } })).toBe("own");
});

test("being installed earns no seat, and no line from bf doctor", async () => {
  const repo = scratchRepo();
  const { PATH } = installed();
  const fakes = fakeClis({}).env;
  const doctor = () => bfIn(repo.dir, { ...fakes, ...repo.env, PATH: `${fakes.PATH}:${PATH}` })("doctor");
  const { stdout } = await doctor();
  expect(stdout).toContain("seats @claude and @codex");
  expect(stdout).not.toMatch(/gemini|opencode/i);
  writeFiles(repo.dir, { ".botference/config.yaml": "rounds: many\n" });
  expect((await doctor()).stdout).not.toMatch(/gemini|opencode/i);
});

test("what a seat cannot do is said when it is asked for", async () => {
  const files = { ".botference/config.yaml": "seats: [claude, { name: gemini, effort: high }]\n", "shot.png": PNG };
  const { bf, ok, agents, calls } = council({}, { files });
  const { title, cannot } = nativeAgents({ env: {}, executables: {} }).get("gemini");
  agents.set("gemini", { ...agents.get("codex"), title, cannot });
  const said = (await ok("ask", "@all", "--turns", "0", "--image", "shot.png", "Like this?")).stderr.replace(
    /\s+/g,
    " ",
  );
  expect(said).toContain("Gemini CLI cannot be shown images, so @gemini gets only their names.");
  expect(said).toContain('Gemini CLI cannot be given an effort, so "high" does nothing for @gemini.');
  expect(Object.fromEntries(calls.map(({ seat, images }) => [seat, images.length]))).toEqual({ claude: 1, gemini: 0 });
  expect((await ok("seat", "set", "@gemini", "--effort", "low")).stderr).toContain("cannot be given an effort");
  expect(await bf("adopt", "@gemini")).toMatchObject({
    exit: 1,
    stderr: expect.stringContaining("cannot fork a chat"),
  });
});
