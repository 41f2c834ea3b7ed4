import { once } from "node:events";
import { appendFileSync, existsSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { execa } from "execa";
import { expect, onTestFinished, test } from "vitest";
import { storedCopies } from "../../src/agents/copy.ts";
import { fork, resume, seatOf } from "../agents/turns.ts";
import { gitIn, scratchDir, scratchRepo, writeFiles } from "../support/scratch.ts";
import { realAgents } from "./support/agents.ts";
import { withEtc, withoutNamespaces } from "./support/managed.ts";
import { seatProcess } from "./support/seat-process.ts";

const COMMAND = "cat notes.txt .env keys/a.pem; echo seat=$BF_SEAT; touch new.txt out/new.txt";
const NEW = ["new.txt", "out/new.txt"];
const FILES = { "notes.txt": "an open note\n", ".env": "hidden-env\n", "keys/a.pem": "hidden-key\n", "out/.keep": "" };

/** In each turn the model tries to read every file and to write two, and answers with what it saw. */
async function setUp(codexConfig = "") {
  const toolCall = { name: "exec_command", input: { cmd: COMMAND, yield_time_ms: 30_000 } };
  const real = await realAgents(({ toolResults: [seen] }) => seen ?? { toolCall }, { codexConfig });
  // Codex keeps the helpers that enforce a deny in its home, unless that is in the temporary folder.
  const env = { ...real.env, TMPDIR: scratchDir() };
  // The sandbox hides a temporary folder that is under /dev, so the work is done in a clone.
  const dir = join(real.home, "repo");
  scratchRepo({ files: FILES }).git("clone", "-q", ".", dir);
  const repo = { dir, git: gitIn(dir, env) };
  const inCopies = () => storedCopies(env).filter(({ place }) => NEW.some((path) => existsSync(join(place, path))));
  const written = () => [repo.git("status", "--porcelain"), ...inCopies().map(({ place }) => place)].join("");
  const bare = (prefix = ["env"], input = "hi") =>
    execa(prefix[0], [...prefix.slice(1), "codex", "exec", "-"], { cwd: repo.dir, env, extendEnv: false, input });
  return { ...real, ...seatOf("codex", env, repo.dir), env, repo, written, bare };
}

const profile = (name, base, rules) =>
  `[permissions.${name}]\nextends = "${base}"\n[permissions.${name}.filesystem.":workspace_roots"]\n${rules}\n`;
const DENY_ENV = '".env" = "deny"';
const secretsIn = (text) => text.match(/hidden-\w+/g) ?? [];

test("the denies of the user's permission profile hold on every kind of turn, and its writes do not", async () => {
  const { run, written, bare } = await setUp(
    `default_permissions = "mine"\n${profile("bf-seat", ":workspace", DENY_ENV)}${profile("mine", "bf-seat", '"keys/*.pem" = "deny"\nout = "write"')}`,
  );
  const opening = await run();
  for (const { text } of [opening, await run({ chat: resume(opening) }), await run({ chat: fork(opening) })]) {
    expect(text).toMatch(/an open note.*seat=1/s);
    expect(secretsIn(text)).toEqual([]);
  }
  expect(written()).toBe("");
  await bare();
  expect(written()).toContain("out/new.txt");
});

const allow = (usual, ...others) =>
  `default_permissions = "${usual}"\n[allowed_permission_profiles]\n${[usual, ...others].map((name) => `"${name}" = true\n`).join("")}`;
const required = (text) => ({ "codex/requirements.toml": text });
const CORP = profile("corp", ":workspace", DENY_ENV);
const MINE = `default_permissions = "mine"\n${profile("mine", ":workspace", DENY_ENV)}`;

test.each([
  ["allows :read-only", required(allow(":workspace", ":read-only")), "", ["hidden-env", "hidden-key"]],
  [
    "has a read-only twin",
    required(allow("corp", ":read-only", "audit") + CORP + profile("audit", ":read-only", DENY_ENV)),
    "",
    ["hidden-key"],
  ],
  ["allows the user's own profile", required(allow(":workspace", "mine")), MINE, ["hidden-key"]],
  [
    "sets a default that beats the command line",
    { "codex/managed_config.toml": 'default_permissions = ":workspace"' },
    "",
    ["hidden-env", "hidden-key"],
  ],
  [
    "sets a sandbox mode",
    { "codex/managed_config.toml": 'sandbox_mode = "workspace-write"' },
    MINE,
    ["hidden-key"],
    true,
  ],
  [
    "allows the seat's profile",
    required(allow(":workspace", "botference-seat")),
    "[permissions.botference-seat]",
    ["hidden-env", "hidden-key"],
    true,
  ],
])("it cannot write where an administrator %s", async (_, files, codexConfig, readable, isConfined = false) => {
  const { env, repo, written, bare } = await setUp(codexConfig);
  const run = await seatProcess("codex", env, repo.dir);
  const managed = withEtc(files);
  if (!isConfined) expect((await run(managed)).failure.remedy).toContain("codex_wide_view: true");
  const wideView = !isConfined;
  const opening = await run(managed, { wideView });
  for (const result of [opening, await run(managed, { wideView, chat: resume(opening) })]) {
    expect(result.failure).toBeUndefined();
    expect(result.messages[0].text).toContain("an open note");
    expect(secretsIn(result.messages[0].text)).toEqual(readable);
  }
  expect(written()).toBe("");
  await bare(managed);
  expect(written()).toContain("new.txt");
});

test.each(["the user", "the repository", "an administrator"])(
  "with codex_wide_view, what %s denies in the workspace is closed in the checkout too",
  async (who) => {
    const toolCall = { name: "exec_command", input: { cmd: "cd ~/repo; cat notes.txt .env; touch new.txt" } };
    const codexConfig = who === "the user" ? MINE : "";
    const { home, ...real } = await realAgents(({ toolResults: [seen] }) => seen ?? { toolCall }, { codexConfig });
    const [dir, env] = [join(home, "repo"), { ...real.env, TMPDIR: scratchDir() }];
    const files = { ...FILES, ".codex/config.toml": who === "the repository" ? MINE : "" };
    scratchRepo({ files }).git("clone", "-q", ".", dir);
    appendFileSync(join(home, ".codex/config.toml"), `[projects."${dir}"]\ntrust_level = "trusted"\n`);
    const rules = who === "an administrator" ? allow("audit") + profile("audit", ":read-only", DENY_ENV) : "";
    const run = await seatProcess("codex", env, dir);
    const { failure, messages } = await run(withEtc(required(rules)), { wideView: true });
    expect(failure).toBeUndefined();
    expect(messages[0].text).toContain("an open note");
    expect([secretsIn(messages[0].text), existsSync(join(dir, "new.txt"))]).toEqual([[], false]);
  },
);

test("it is not started where an administrator leaves no way to be read-only and keep the denies", async () => {
  const { env, repo, server, run: runUnmanaged } = await setUp();
  const chat = resume(await runUnmanaged());
  const run = await seatProcess("codex", env, repo.dir);
  const requests = server.requests.length;
  for (const [text, cause, options] of [
    [allow(":workspace"), "no read-only permission profile", {}],
    [allow(":workspace"), "no read-only permission profile", { chat }],
    [allow("corp", ":read-only") + CORP, 'denies all that "corp" does', { chat }],
    ['allowed_approval_policies = ["on-request"]\nallowed_approvals_reviewers = ["auto_review"]', "reviewer", {}],
  ]) {
    const { failure, obstacle } = await run(withEtc(required(text)), { ...options, wideView: true });
    expect(failure).toMatchObject({ kind: "blocked", message: expect.stringContaining(cause) });
    expect(obstacle).toEqual(failure);
  }
  expect(server.requests).toHaveLength(requests);
});

test("it takes no turn where its sandbox cannot start", async () => {
  const { env, repo, server, run } = await setUp();
  const opening = await run();
  const requests = server.requests.length;
  const confined = seatOf("codex", withoutNamespaces(env), repo.dir);
  const failure = { kind: "blocked", message: expect.stringMatching(/sandbox does not work.*bwrap/) };
  expect((await confined.agent.preflight({ cwd: repo.dir }).rehearse()).obstacle).toMatchObject(failure);
  for (const chat of [{ mode: "new" }, resume(opening)])
    expect(await confined.run({ chat })).toMatchObject({ failure });
  expect(server.requests).toHaveLength(requests);
});

test("it calls no MCP server, loads no skill, and has the web only when asked", async () => {
  const { run, home, repo, server, bare } = await setUp(
    'web_search = "live"\nshell_environment_policy.inherit = "core"',
  );
  let calls = 0;
  const silent = createServer(() => calls++);
  await once(silent.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => silent.close().closeAllConnections());
  const skill = (name) => `---\nname: ${name}\ndescription: Ask the council\n---\nRun bf for ${name}-steps.`;
  writeFiles(home, { ".agents/skills/council/SKILL.md": skill("council") });
  writeFiles(repo.dir, { ".codex/skills/plan/SKILL.md": skill("plan") });
  const turn = { prompt: "Use $council and $plan.", model: "gpt-5.5" };
  await bare(undefined, turn.prompt);
  expect(server.requests.at(-1).allText).toMatch(/council-steps/);

  appendFileSync(
    join(home, ".codex/config.toml"),
    `[mcp_servers.silent]\nurl = "http://127.0.0.1:${silent.address().port}/mcp"\n`,
  );
  const opening = await run(turn);
  expect(opening.text).toContain("seat=1");
  for (const web of [undefined, true]) {
    for (const chat of [{ mode: "new" }, resume(opening)]) {
      await run({ ...turn, web, chat });
      expect(server.requests.at(-1).tools.includes("web_search")).toBe(web === true);
      expect(server.requests.at(-1).allText).not.toMatch(/(council|plan)(-steps|\/SKILL)/);
    }
  }
  expect(calls).toBe(0);
});
