import { appendFileSync, existsSync, readdirSync, readFileSync, renameSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { resume, seatOf } from "../agents/turns.ts";
import { isRunning } from "../support/fake-cli.ts";
import { scratchRepo, writeFiles } from "../support/scratch.ts";
import { realAgents } from "./support/agents.ts";

const eventually = (check) => vi.waitFor(check, { timeout: 60_000, interval: 100 });

const clis = {
  claude: {
    oneShot: ["-p"],
    interactive: ["--permission-mode=acceptEdits", "--allowedTools=Bash"],
    write: (path) => ({ name: "Write", input: { file_path: path, content: "x" } }),
  },
  codex: {
    oneShot: ["exec", "-"],
    interactive: ["--sandbox=danger-full-access"],
    write: (path) => ({ name: "exec_command", input: { cmd: `touch ${path}` } }),
  },
};

/** Both CLIs keep their files away from the usual folders, and trust the repository. */
async function setUp(name, folder) {
  const repo = scratchRepo({ folder });
  const {
    home,
    server,
    env: usual,
  } = await realAgents(({ lastUserText, toolResults }) =>
    lastUserText.includes("Write a file") && toolResults.length === 0
      ? { toolCall: clis[name].write(join(repo.dir, "written")) }
      : "Noted by the model.",
  );
  const env = {
    ...usual,
    CLAUDE_CONFIG_DIR: join(home, "claude-elsewhere"),
    CODEX_HOME: join(home, "codex-elsewhere"),
  };
  renameSync(join(home, ".codex"), env.CODEX_HOME);
  appendFileSync(join(env.CODEX_HOME, "config.toml"), `\n[projects."${repo.dir}"]\ntrust_level = "trusted"\n`);
  writeFiles(env.CLAUDE_CONFIG_DIR, {
    ".claude.json": JSON.stringify({
      hasCompletedOnboarding: true,
      customApiKeyResponses: { approved: [env.ANTHROPIC_API_KEY] },
      projects: { [repo.dir]: { hasTrustDialogAccepted: true } },
    }),
  });
  const ask = (input, cwd = repo.dir) => execa(name, clis[name].oneShot, { input, cwd, env, extendEnv: false });
  return { home, server, env, repo, ask, ...seatOf(name, env, repo.dir) };
}

describe.each(["claude", "codex"])("%s", (name) => {
  test("lists the user's chats in this folder, and none that bf started or forked", async () => {
    const { agent, run, ask, repo } = await setUp(name, `a long é name ${"x".repeat(200)}`);
    await ask("An older question");
    await ask("A question in another folder", scratchRepo().dir);
    await ask("A newer\nquestion");
    const chats = await agent.listChats(repo.dir, 10);
    expect(chats.map(({ title }) => title)).toEqual(["A newer question", "An older question"]);

    expect(await run()).toMatchObject({ ok: true });
    expect(await run({ chat: { mode: "fork", id: chats[0].id } })).toMatchObject({ ok: true });
    symlinkSync(repo.dir, join(repo.top, "link"));
    expect(await agent.listChats(join(repo.top, "link"), 10)).toEqual(chats);
    expect(await agent.listChats(repo.dir, 1)).toEqual([chats[0]]);
  });

  test("forks an interactive chat with its memory, without its permissions, and leaves it as it was", async () => {
    const { agent, run, env, home, repo, server } = await setUp(name, "repo");
    const tmux = (...args) =>
      execa("tmux", ["-S", join(repo.top, "tmux"), "-f", "/dev/null", ...args], {
        cwd: repo.dir,
        env,
        extendEnv: false,
      });
    const seen = (text) => eventually(async () => expect((await tmux("capture-pane", "-p")).stdout).toContain(text));
    const titled = (title) =>
      eventually(async () => expect(await agent.listChats(repo.dir, 5)).toMatchObject([{ title }]));
    const session = ["new-session", "-d", "-x", "120", "-y", "40", "-P", "-F", "#{pane_pid}"];
    const { stdout: pid } = await tmux(...session, name, "We chose offsets", ...clis[name].interactive);
    onTestFinished(() => tmux("kill-server").catch(() => {}));
    await seen("Noted by the model.");
    await titled("We chose offsets");
    await tmux("send-keys", "-l", "/rename Export design");
    await seen("/rename Export design");
    // Codex takes an Enter that comes straight after other keys for part of a paste.
    await eventually(async () => {
      await tmux("send-keys", "Enter");
      expect(await agent.listChats(repo.dir, 5)).toMatchObject([{ title: "Export design" }]);
    });
    await tmux("kill-server");
    await eventually(() => expect(isRunning(Number(pid))).toBe(false));

    const [{ id }] = await agent.listChats(repo.dir, 5);
    const file = readdirSync(home, { recursive: true }).find((path) => path.endsWith(`${id}.jsonl`));
    const before = readFileSync(join(home, file));
    const forked = await run({ prompt: "Write a file.", chat: { mode: "fork", id } });
    expect(forked).toMatchObject({ ok: true, usage: { input: 200, output: 20 } });
    expect(await run({ prompt: "Write a file again.", chat: resume(forked) })).toMatchObject({ ok: true });
    expect(server.requests.at(-1).allText).toContain("We chose offsets");
    expect(existsSync(join(repo.dir, "written"))).toBe(false);
    expect(readFileSync(join(home, file)).equals(before)).toBe(true);
    expect(await agent.listChats(repo.dir, 5)).toMatchObject([{ id }]);
  });
});
