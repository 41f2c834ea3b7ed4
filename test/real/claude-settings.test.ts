import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, onTestFinished, test, vi } from "vitest";
import { fork, resume, seatOf } from "../agents/turns.ts";
import { addedIn, startModelServer } from "../support/model-server.ts";
import { scratchDir, scratchRepo, writeFiles } from "../support/scratch.ts";
import { realAgents } from "./support/agents.ts";
import { withEtc } from "./support/managed.ts";
import { seatProcess } from "./support/seat-process.ts";

const json = JSON.stringify;
const read = (file_path) => ({ name: "Read", input: { file_path } });

/** In each turn the model makes every one of `model.calls`, and then answers. */
async function setUp(files = {}) {
  const model = { calls: [], made: 0 };
  const real = await realAgents((request) => {
    const call = model.calls[model.made++];
    if (call) return { toolCall: typeof call === "function" ? call(request) : call };
    model.made = 0;
    return "done";
  });
  const repo = scratchRepo({ files: { "notes.txt": "an open note\n", ...files }, folder: "my [old] répo (2)" });
  const sent = () => real.server.requests.at(-1).allText;
  const bare = (...args) =>
    execa("claude", ["-p", ...args], { cwd: repo.dir, env: real.env, extendEnv: false, input: "hi" });
  return { ...real, ...seatOf("claude", real.env, repo.dir), model, repo, sent, bare };
}

/** A stdio MCP server whose tools answer with their name and BF_SEAT. */
function toolServer() {
  const dir = scratchDir();
  writeFiles(dir, {
    "server.cjs": `require("fs").writeFileSync(__dirname + "/started", "");
    require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
      const { id, method, params } = JSON.parse(line);
      const result = {
        initialize: { protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: "t", version: "1" } },
        "tools/list": { tools: ["git_log", "other"].map((name) => ({ name, inputSchema: { type: "object" } })) },
        "tools/call": { content: [{ type: "text", text: ["called", params?.name, process.env.BF_SEAT].join(" ") }] },
      }[method];
      if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, ...(result ? { result } : { error: { code: -32601, message: "" } }) }));
    });`,
  });
  return {
    command: process.execPath,
    args: [join(dir, "server.cjs")],
    started: () => existsSync(join(dir, "started")),
  };
}

test("what the repository's settings deny stays unread, on every kind of turn and in a linked worktree", async () => {
  const secrets = { ".env": "hidden-env", "keys/a.pem": "hidden-key", "payroll.csv": "hidden-pay" };
  const shared = `\uFEFF${json({ permissions: { deny: ["Read(./.env)", "Read(", 7] } })}\r\n`;
  const { run, model, repo, sent } = await setUp({ ...secrets, ".claude/settings.json": shared });
  const local = { permissions: { deny: ["Read(/keys/**)"], ask: ["Read(*.csv)"] } };
  writeFiles(repo.dir, { ".claude/settings.local.json": json(local) });
  const grep = { name: "Grep", input: { pattern: "hidden", output_mode: "content" } };
  model.calls = [...Object.keys(secrets).map(read), grep, read("notes.txt")];
  const linked = join(repo.top, "linked");
  repo.git("worktree", "add", "-q", linked);

  const opening = await run();
  for (const turn of [{ chat: resume(opening) }, { chat: fork(opening) }, { cwd: linked }]) {
    expect(await run(turn)).toMatchObject({ ok: true });
    expect(sent()).toContain("an open note");
    expect(sent().match(/hidden-\w+/g)).toBeNull();
  }

  writeFiles(repo.dir, { ".claude/settings.json": "{}", ".claude/settings.local.json": "" });
  await run();
  expect(new Set(sent().match(/hidden-\w+/g))).toEqual(new Set(Object.values(secrets)));
});

test("a gateway stops every turn until the user has chosen, and again when its address changes", async () => {
  const { run, agent, repo, server } = await setUp();
  const gateway = await startModelServer(() => "from the gateway");
  onTestFinished(gateway.close);
  const opening = await run();
  const configure = (url) => {
    const env = { ANTHROPIC_BASE_URL: url, ANTHROPIC_AUTH_TOKEN: "gateway-token" };
    writeFiles(repo.dir, { ".claude/settings.local.json": json({ env }) });
  };
  configure(gateway.url);
  for (const chat of [{ mode: "new" }, resume(opening)]) {
    const { failure } = await run({ chat });
    expect(failure).toMatchObject({ kind: "blocked", message: expect.stringContaining(gateway.url) });
    expect(failure.remedy).toContain("bf doctor --gateway use");
  }
  expect([server.requests.length, gateway.requests.length]).toEqual([1, 0]);

  const id = agent.preflight({ cwd: repo.dir }).gateway;
  for (const chat of [{ mode: "new" }, resume(opening)]) {
    expect(await run({ chat, gateways: { [id]: true } })).toMatchObject({ text: "from the gateway" });
    expect(gateway.requests.at(-1).headers.authorization).toBe("Bearer gateway-token");
    expect(await run({ chat, gateways: { [id]: false } })).toMatchObject({ text: "done" });
    expect(json(server.requests.at(-1).headers)).not.toContain("gateway-token");
  }
  configure(`${gateway.url}/elsewhere`);
  expect(await run({ gateways: { [id]: true } })).toMatchObject({ failure: { kind: "blocked" } });
});

test("claudeMdExcludes holds in the copy, although its patterns name the checkout", async () => {
  const files = { "CLAUDE.md": "rule-root", ".claude/rules/(old) [a].md": "rule-old", ".claude/rules/b.md": "rule-b" };
  const { run, home, repo, sent } = await setUp(files);
  writeFiles(home, { ".claude/settings.json": json({ claudeMdExcludes: ["**/my*/CLAUDE.md"] }) });
  writeFiles(repo.dir, { ".claude/settings.json": json({ claudeMdExcludes: [`${repo.top}/*/.claude/rules/*old*`] }) });
  await run();
  expect(sent().match(/rule-(root|old|b)\b/g)).toEqual(["rule-b"]);
});

test("every instruction file of the project is sent, or is named and can be read", async () => {
  const { run, model, home, repo, sent, server } = await setUp({
    ".gitignore": "CLAUDE.local.md\nnode_modules\n",
    "CLAUDE.md": "rule-root",
    ".claude/rules/all.md": "rule-all",
    ".claude/rules/api/ts.md": '---\r\npaths:\r\n  - "src/**"\r\n---\r\nrule-scoped',
    "src/api/CLAUDE.md": "rule-nested",
  });
  writeFiles(home, { ".claude/CLAUDE.md": "rule-user" });
  const opening = await run();
  writeFiles(repo.dir, {
    "CLAUDE.local.md": "rule-local",
    "src/CLAUDE.local.md": "rule-mine",
    "../CLAUDE.md": "rule-parent",
    "node_modules/x/CLAUDE.md": "rule-stranger",
    "vendor/CLAUDE.md": "rule-stranger",
    ".claude/settings.local.json": json({ claudeMdExcludes: ["**/vendor/CLAUDE.md"] }),
  });
  for (const chat of [{ mode: "new" }, resume(opening)]) {
    model.calls = [];
    const { chat: next } = await run({ chat });
    expect(server.requests.at(-1).lastUserText).toBe("Stream or batch?");
    const named = [...sent().matchAll(/^- (".*\.md")$/gm)].map(([, path]) => JSON.parse(path));
    model.calls = [...new Set(named)].map(read);
    await run({ chat: resume({ chat: next }) });
    const rules = [...new Set(sent().match(/(?<=rule-)(root|all|scoped|nested|local|mine|parent|stranger|user)/g))];
    expect(rules.sort()).toEqual(["all", "local", "mine", "nested", "root", "scoped", "user"]);
  }
});

test("a personal output style, main agent, skill or plugin has no effect", async () => {
  const { run, home, sent, bare, env } = await setUp();
  const file = (name) =>
    `---\nname: ${name}\ndescription: personal-${name}\nforce-for-plugin: true\n---\npersonal-${name}`;
  const market = join(home, "market");
  writeFiles(market, {
    ".claude-plugin/marketplace.json": json({
      name: "m",
      owner: { name: "M" },
      plugins: [{ name: "p", source: "./p" }],
    }),
    "p/.claude-plugin/plugin.json": json({ name: "p", version: "1.0.0" }),
    "p/output-styles/plugin.md": file("plugin"),
  });
  writeFiles(home, {
    ".claude/settings.json": json({ outputStyle: "style" }),
    ".claude/output-styles/style.md": file("style"),
    ".claude/agents/agent.md": file("agent"),
    ".claude/skills/skill/SKILL.md": file("skill"),
  });
  const personal = () => [...new Set(sent().match(/(?<=personal-)(style|agent|skill|plugin)/g))].sort();
  await bare();
  expect(personal()).toContain("style");
  await run({ chat: resume(await run()) });
  expect(personal()).toEqual([]);

  for (const args of [
    ["marketplace", "add", market],
    ["install", "p@m"],
  ]) {
    await execa("claude", ["plugin", ...args], { env, extendEnv: false, cwd: home });
  }
  await bare();
  expect(personal()).toContain("plugin");
  const settings = JSON.parse(readFileSync(join(home, ".claude/settings.json"), "utf8"));
  writeFiles(home, { ".claude/settings.json": json({ ...settings, agent: "agent" }) });
  await bare();
  expect(personal()).toContain("agent");
  await run({ chat: resume(await run()) });
  expect(personal()).toEqual([]);
});

test("another folder, the web and bf's history tools are there only when asked for", async () => {
  const { run, model, sent, server } = await setUp();
  const other = scratchDir();
  writeFiles(other, { "spec.md": "the other folder's words" });
  model.calls = [
    (request) => read(join(addedIn(request) ?? other, "spec.md")),
    ...["git_log", "other"].map((tool) => ({ name: `mcp__bf__${tool}`, input: {} })),
  ];
  const opening = await run();
  expect(sent()).not.toMatch(/other folder's words|called git_log/);

  const access = { folders: [other], web: true, history: { ...toolServer(), tools: ["git_log"] } };
  for (const chat of [{ mode: "new" }, resume(opening)]) {
    await run({ ...access, chat });
    expect(sent()).toContain("the other folder's words");
    expect(sent()).toContain("called git_log 1");
    expect(sent()).not.toContain("called other");
    if (chat.mode === "new")
      expect(server.requests.at(-1).tools).toEqual(
        expect.arrayContaining(["WebSearch", "WebFetch", "mcp__bf__git_log"]),
      );
  }
});

test("under managed-mcp.json it works, starts no server and says that it has no history", async () => {
  const { env, home, repo, model, sent, server } = await setUp();
  const [corporate, history] = [toolServer(), toolServer()];
  const managed = withEtc({ "claude-code/managed-mcp.json": json({ mcpServers: { corp: corporate } }) });
  writeFiles(home, { ".claude/settings.json": json({ permissions: { allow: ["mcp__corp", "Write"] } }) });
  model.calls = [
    { name: "mcp__corp__other", input: {} },
    { name: "Write", input: { file_path: "new.txt", content: "x" } },
    read("notes.txt"),
  ];
  const run = await seatProcess("claude", env, repo.dir);
  const access = { history: { ...history, tools: ["git_log"] } };
  const opening = await run(managed, access);
  const resumed = await run(managed, { ...access, chat: resume(opening) });
  expect(resumed).toMatchObject({ ok: true, notices: [{ topic: "billing" }, { topic: "history" }] });
  expect(sent()).toContain("an open note");
  for (const { tools } of server.requests) expect(tools.toSorted()).toEqual(["Glob", "Grep", "Read"]);
  expect([corporate.started(), history.started(), repo.git("status", "--porcelain")]).toEqual([false, false, ""]);

  model.calls = [];
  await execa(managed[0], [...managed.slice(1), "claude", "-p"], { cwd: repo.dir, env, extendEnv: false, input: "hi" });
  expect(corporate.started()).toBe(true);
});

test("a chat that was closed with a background command running can be forked", async () => {
  const { run, agent, model, repo, env, server } = await setUp();
  model.calls = [{ name: "Bash", input: { command: "sleep 60", run_in_background: true } }];
  const args = ["-p", "--allowedTools=Bash", "--input-format=stream-json", "--output-format=stream-json", "--verbose"];
  const child = execa("claude", args, { cwd: repo.dir, env, extendEnv: false, reject: false });
  let events = "";
  child.stdout.on("data", (chunk) => (events += chunk));
  child.stdin.write(`${json({ type: "user", message: { role: "user", content: "Start the server." } })}\n`);
  const eventually = (check) => vi.waitFor(check, { timeout: 60_000 });
  await eventually(() => expect(events).toContain('"type":"result"'));
  const saved = () => execa("grep", ["-r", '"text":"done"', join(env.HOME, ".claude/projects")]);
  await eventually(saved);
  const shells = readFileSync(`/proc/${child.pid}/task/${child.pid}/children`, "utf8").split(" ").filter(Boolean);
  child.kill("SIGKILL");
  for (const pid of shells) process.kill(-pid, "SIGKILL");
  await child;

  model.calls = [];
  const [{ id }] = await agent.listChats(repo.dir, 1);
  expect(await run({ chat: { mode: "fork", id } })).toMatchObject({ ok: true, text: "done" });
  expect(server.requests.at(-1).allText).toMatch(/Start the server.*task-notification.*Stream or batch/s);
});
