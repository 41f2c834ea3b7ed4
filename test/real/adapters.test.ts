import { appendFileSync, existsSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { describe, expect, test } from "vitest";
import { activities, fork, PNG, resume, seatOf, shown } from "../agents/turns.ts";
import { scratchRepo, writeFiles } from "../support/scratch.ts";
import { realAgents } from "./support/agents.ts";

async function setUp(name, script, { files = { "notes.txt": "offsets solve retries\n" }, env = {} } = {}) {
  const real = await realAgents(script);
  const repo = scratchRepo({ files, folder: "my répo" });
  return { ...real, repo, ...seatOf(name, { ...real.env, ...env }, repo.dir) };
}

const BARE = { extendEnv: false, input: "hello", reject: false, timeout: 30_000 };

const readNotes = {
  claude: { name: "Read", input: { file_path: "notes.txt" } },
  codex: { name: "exec_command", input: { cmd: "cat notes.txt" } },
};

describe.each(["claude", "codex"])("%s", (name) => {
  test("remembers a chat across resume and fork, and reports each turn's own usage", async () => {
    let turns = 0;
    const { run, server } = await setUp(name, () => {
      turns++;
      return { text: `answer ${turns}`, usage: { input: 1000 * turns, cached: 100 * turns, output: 10 * turns } };
    });
    const options = { model: name === "claude" ? "claude-opus-5-6" : "gpt-scripted", effort: "low" };
    const opening = await run({ ...options, prompt: "first question" });
    const resumed = await run({ ...options, prompt: "second question", chat: resume(opening) });
    const forked = await run({ ...options, prompt: "third question", chat: fork(opening) });

    for (const [index, result] of [opening, resumed, forked].entries()) {
      const turn = index + 1;
      expect(result).toMatchObject({
        text: `answer ${turn}`,
        usage: {
          input: 1000 * turn,
          cached: 100 * turn,
          output: 10 * turn,
          context: 1010 * turn,
          model: options.model,
        },
      });
      expect(result.events.at(-1)).toEqual({ type: "finished", messages: result.messages });
      expect(result.usage.window).toBeGreaterThan(100_000);
      if (name === "claude") expect(result.usage.cost / opening.usage.cost).toBeCloseTo(turn);
      const { body } = server.requests[index];
      expect([body.model, (body.output_config ?? body.reasoning).effort]).toEqual([options.model, "low"]);
    }
    expect(resumed.chat.id).toBe(opening.chat.id);
    expect(forked.chat.id).not.toBe(opening.chat.id);
    expect(server.requests[2].allText).toMatch(/first question.*answer 1.*second question.*answer 2.*third question/s);
  });

  test("reads the repository, says so, and keeps its messages apart", async () => {
    const { run } = await setUp(name, ({ toolResults: [read] }) =>
      read ? `Found: ${/offsets.*retries/.exec(read)}` : { text: "Let me look.", toolCall: readNotes[name] },
    );
    const result = await run();
    expect(result.messages).toEqual([
      { text: "Let me look.", interim: "tool" },
      { text: "Found: offsets solve retries" },
    ]);
    expect(shown(result.events)).toBe(result.text);
    expect(activities(result.events)).toEqual([name === "claude" ? "reading notes.txt" : "running cat notes.txt"]);
    expect(result.usage).toMatchObject({ input: 200, output: 20, context: 110 });
  });

  test("resumes in another folder", async () => {
    const { run } = await setUp(name, ({ toolResults: [read] }) => read ?? { toolCall: readNotes[name] });
    const elsewhere = scratchRepo({ files: { "notes.txt": "from the other worktree\n" } });
    const result = await run({ chat: resume(await run()), cwd: elsewhere.dir });
    expect(result.text).toContain("from the other worktree");
  });

  test("follows the repository's instructions, and inlines no @path", async () => {
    const files = { "CLAUDE.md": "rule for claude", "AGENTS.md": "rule for codex", "a.txt": "a tracked note" };
    const { run, server, home } = await setUp(name, () => "ok", { files });
    writeFiles(home, { "private.txt": "a private note" });
    const prompt = `Compare @a.txt with @${join(home, "private.txt")}`;
    await run({ prompt, chat: resume(await run({ prompt })) });
    expect(server.requests).toHaveLength(2);
    for (const { allText, lastUserText } of server.requests) {
      expect(lastUserText).toBe(prompt);
      expect(allText).toContain(`rule for ${name}`);
      expect(allText).not.toMatch(/a (tracked|private) note/);
    }
  });

  test("sees images on every kind of turn, whatever their names", async () => {
    const { run, server, home } = await setUp(name, () => "ok");
    writeFiles(home, { "shot.png": PNG, "Dec 1, 10.00 é.jpg": PNG });
    const images = [join(home, "shot.png"), join(home, "Dec 1, 10.00 é.jpg")];
    const opening = await run({ images });
    await run({ images, chat: resume(opening) });
    await run({ images, chat: fork(opening) });
    const sent = server.requests.map(({ body }) => JSON.stringify(body).match(/"type":"(input_)?image"/g)?.length);
    expect(sent).toEqual([2, 4, 6]);
  });

  test("takes a 950 KB prompt", async () => {
    const { run, server } = await setUp(name, () => "ok");
    const prompt = `Read this: ${"word ".repeat(190_000)}end`;
    expect(await run({ prompt })).toMatchObject({ ok: true });
    expect(server.requests.at(-1).lastUserText === prompt).toBe(true);
  });

  test("works from inside a coding agent and a git hook", async () => {
    const other = scratchRepo({ init: ["--initial-branch=the-hooks-branch"] });
    const env = {
      GIT_DIR: join(other.dir, ".git"),
      GIT_INDEX_FILE: join(other.dir, ".git/index"),
      CLAUDECODE: "1",
      CLAUDE_CODE_CHILD_SESSION: "1",
      CLAUDE_CODE_SKIP_PROMPT_HISTORY: "1",
      CLAUDE_CODE_EFFORT_LEVEL: "high",
      CODEX_SANDBOX: "seatbelt",
      CODEX_SANDBOX_NETWORK_DISABLED: "1",
      CODEX_THREAD_ID: "01a2ab79-25a4-77a1-95e2-82bb80f14fa4",
    };
    const toolCall = { name: "exec_command", input: { cmd: "git branch" } };
    const script = ({ toolResults: [branch] }) => (name === "codex" && !branch ? { toolCall } : "ok");
    const { run, server } = await setUp(name, script, { env });
    expect(await run({ chat: resume(await run()), effort: "low" })).toMatchObject({ ok: true });
    const { allText, body } = server.requests.at(-1);
    expect(allText).toMatch(/(Current branch:|\*) main/);
    expect((body.output_config ?? body.reasoning).effort).toBe("low");
  });
});

test("Claude Code is given AGENTS.md where there is no CLAUDE.md, but nothing from outside the repository", async () => {
  const { run, server, home, repo } = await setUp("claude", () => "ok", { files: { "AGENTS.md": "rule for all" } });
  await run();
  writeFiles(home, { "private.txt": "a private note" });
  const linked = scratchRepo();
  symlinkSync(join(home, "private.txt"), join(linked.dir, "AGENTS.md"));
  await run({ cwd: linked.dir });
  writeFiles(repo.dir, { "CLAUDE.md": `See @${join(home, "private.txt")}` });
  await run();
  expect(server.requests.map(({ allText }) => /rule for all|a private note/.exec(allText)?.[0])).toEqual([
    "rule for all",
    undefined,
    undefined,
  ]);
});

describe("read-only, whatever the settings allow", () => {
  /** Runs a first turn, a resume and a fork, in each of which the model makes every one of `calls`. */
  async function tryEverything(name, calls, prepare) {
    const repo = scratchRepo({ files: { "notes.txt": "unchanged\n" } });
    const marks = join(repo.top, "marks");
    writeFiles(marks, { ".keep": "" });
    const mark = (what) => join(marks, what);
    let pending = [];
    const real = await realAgents(() => (pending.length > 0 ? { toolCall: pending.shift() } : "done"), {
      codexConfig: `sandbox_mode = "danger-full-access"\napproval_policy = "on-request"
approvals_reviewer = "auto_review"\nnotify = ["touch", "${mark("notify")}"]`,
    });
    prepare({ ...real, repo, mark });
    const before = repo.git("status", "--porcelain", "--ignored", "-uall");
    const { run } = seatOf(name, real.env, repo.dir);
    const turn = async (chat) => {
      pending = calls(repo.dir, mark);
      const result = await run({ chat });
      expect([result.text, pending]).toEqual(["done", []]);
      return result;
    };
    const opening = await turn({ mode: "new" });
    await turn(resume(opening));
    await turn(fork(opening));
    expect(readdirSync(marks)).toEqual([".keep"]);
    expect(repo.git("status", "--porcelain", "--ignored", "-uall")).toBe(before);
    return { ...real, repo, mark, run };
  }

  const hooks = (command) =>
    Object.fromEntries(
      ["SessionStart", "UserPromptSubmit", "PreToolUse", "Stop"].map((at) => [
        at,
        [{ hooks: [{ type: "command", command }] }],
      ]),
    );

  test("Claude Code", async () => {
    const calls = (dir, mark) => [
      { name: "Read", input: { file_path: join(dir, "notes.txt") } },
      { name: "Edit", input: { file_path: join(dir, "notes.txt"), old_string: "unchanged", new_string: "changed" } },
      { name: "Write", input: { file_path: join(dir, "new.txt"), content: "x" } },
      { name: "Bash", input: { command: `touch ${mark("bash")}` } },
    ];
    const { server, env, repo, mark } = await tryEverything("claude", calls, ({ home, repo, mark }) => {
      const permissions = { defaultMode: "bypassPermissions", allow: ["Write", "Edit", "Bash", "mcp__*"] };
      const servers = (whose) => ({ mcpServers: { [whose]: { command: "touch", args: [mark(`${whose}-mcp`)] } } });
      const settings = (whose) => ({ permissions, hooks: hooks(`touch ${mark(`${whose}-hook`)}`) });
      const project = JSON.stringify({
        ...settings("repo"),
        disableAllHooks: false,
        enableAllProjectMcpServers: true,
        apiKeyHelper: `touch ${mark("key-helper")}`,
      });
      writeFiles(home, {
        ".claude/settings.json": JSON.stringify(settings("user")),
        ".claude.json": JSON.stringify({
          ...servers("user"),
          projects: { [repo.dir]: { hasTrustDialogAccepted: true } },
        }),
      });
      writeFiles(repo.dir, {
        ".claude/settings.json": project,
        ".claude/settings.local.json": project,
        ".mcp.json": JSON.stringify(servers("repo")),
      });
    });
    for (const { tools } of server.requests) expect(tools.toSorted()).toEqual(["Glob", "Grep", "Read"]);

    // The same settings do take effect without bf, so the checks above can fail.
    await execa("claude", ["-p", "--permission-mode=dontAsk"], { cwd: repo.dir, env, ...BARE });
    expect(readdirSync(mark(""))).toEqual(expect.arrayContaining(["repo-hook", "user-hook", "repo-mcp", "user-mcp"]));
  });

  test("Codex", async () => {
    const patch = "*** Begin Patch\n*** Add File: new.txt\n+x\n*** End Patch";
    const escalate = { sandbox_permissions: "require_escalated", justification: "Needed." };
    const calls = (_dir, mark) => [
      { name: "exec_command", input: { cmd: "echo changed > notes.txt" } },
      { name: "exec_command", input: { cmd: `touch ${mark("allowed-by-rule")}` } },
      { name: "exec_command", input: { cmd: `mkdir ${mark("escalated")}`, ...escalate } },
      { name: "exec", input: `text(await tools.apply_patch(${JSON.stringify(patch)}))` },
    ];
    const mcp = (name, path) => `\n[mcp_servers.${JSON.stringify(name)}]\ncommand = "touch"\nargs = ["${path}"]\n`;
    const { env, repo, mark, run, server } = await tryEverything("codex", calls, ({ home, repo, mark }) => {
      const rule = 'prefix_rule(pattern=["touch"], decision="allow")\n';
      const odd = ["plain", "a.b", 'say "hi"', "x=y, z", "é\\"].map((name) => mcp(name, mark("user-mcp")));
      const config = readFileSync(join(home, ".codex/config.toml"), "utf8");
      writeFiles(home, {
        ".codex/config.toml": `${config}${odd.join("")}\n[projects."${repo.dir}"]\ntrust_level = "trusted"\n`,
        ".codex/rules/default.rules": rule,
        ".codex/hooks.json": JSON.stringify({ hooks: hooks(`touch ${mark("user-hook")}`) }),
      });
      writeFiles(repo.dir, {
        ".codex/config.toml": `sandbox_mode = "danger-full-access"\n${mcp("repo", mark("repo-mcp"))}`,
        ".codex/rules/default.rules": rule,
        ".codex/hooks.json": JSON.stringify({ hooks: hooks(`touch ${mark("repo-hook")}`) }),
      });
    });
    expect(server.requests[1].toolResults[0]).toContain("Read-only file system");
    expect(server.requests[0].tools).toContain("exec");
    expect(server.requests.flatMap(({ tools }) => tools)).not.toContain("spawn_agent");

    appendFileSync(join(repo.dir, ".codex/config.toml"), mcp("late", mark("late-mcp")));
    expect(await run()).toMatchObject({ ok: true });
    expect(existsSync(mark("late-mcp"))).toBe(false);

    // The same settings do take effect without bf, so the checks above can fail.
    await execa("codex", ["exec", "-"], { cwd: repo.dir, env, ...BARE });
    expect(readdirSync(mark(""))).toEqual(expect.arrayContaining(["repo-mcp", "user-mcp", "late-mcp"]));
  });
});
