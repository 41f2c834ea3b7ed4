import { appendFileSync, readdirSync, readFileSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { agree, bfIn, promptHead } from "../support/council.ts";
import { isRunning } from "../support/fake-cli.ts";
import { scratchRepo, writeFiles } from "../support/scratch.ts";
import { realAgents } from "./support/agents.ts";

const eventually = (check) => vi.waitFor(check, { timeout: 60_000, interval: 100 });
const PRIVATE = "My landlord is unreasonable";

/** Both CLIs keep their chats away from the usual folders, and trust the repository. */
async function setUp() {
  const repo = scratchRepo({ files: { "src/export.ts": "" } });
  const { home, server, ...usual } = await realAgents(({ lastUserText }) => {
    const { task } = promptHead(lastUserText);
    return task === "handoff" ? "## Goal\n\nExport with offsets." : task ? agree() : "Noted by the model.";
  });
  const env = { ...usual.env, CLAUDE_CONFIG_DIR: join(home, "one"), CODEX_HOME: join(home, "other") };
  renameSync(join(home, ".codex"), env.CODEX_HOME);
  appendFileSync(join(env.CODEX_HOME, "config.toml"), `\n[projects."${repo.dir}"]\ntrust_level = "trusted"\n`);
  const settings = {
    hasCompletedOnboarding: true,
    customApiKeyResponses: { approved: [env.ANTHROPIC_API_KEY] },
    projects: { [repo.dir]: { hasTrustDialogAccepted: true } },
  };
  writeFiles(env.CLAUDE_CONFIG_DIR, { ".claude.json": JSON.stringify(settings) });
  return { repo, home, server, env };
}

const chatBy = {
  async "a script in a subfolder"(name, { repo, env }) {
    const cwd = join(repo.dir, "src");
    await execa(name, name === "claude" ? ["-p"] : ["exec", "-"], { input: PRIVATE, cwd, env, extendEnv: false });
    return cwd;
  },
  async "a person at a terminal"(name, { repo, env }) {
    const tmux = (...args) =>
      execa("tmux", ["-S", join(repo.top, "tmux"), "-f", "/dev/null", ...args], {
        cwd: repo.dir,
        env,
        extendEnv: false,
      });
    const { stdout: pid } = await tmux(
      "new-session",
      "-d",
      "-x",
      "120",
      "-y",
      "40",
      "-PF",
      "#{pane_pid}",
      name,
      PRIVATE,
    );
    onTestFinished(() => tmux("kill-server").catch(() => {}));
    await eventually(async () => expect((await tmux("capture-pane", "-p")).stdout).toContain("Noted by the model."));
    await eventually(async () => expect((await bfIn(repo.dir, env)("adopt")).stdout).toContain(`@${name}`));
    await tmux("kill-server");
    await eventually(() => expect(isRunning(Number(pid))).toBe(false));
    return repo.dir;
  },
};

describe.each(["claude", "codex"])("%s", (name) => {
  test.each(Object.keys(chatBy))("adopts a chat by %s", async (maker) => {
    const scene = await setUp();
    const { repo, home, server, env } = scene;
    const bf = bfIn(await chatBy[maker](name, scene), env);
    const listed = async () => JSON.parse((await bf("adopt", "--json")).stdout).chats;
    const chats = await listed();
    expect(chats).toMatchObject([{ seat: name }]);
    const file = join(
      home,
      readdirSync(home, { recursive: true }).find((path) => path.endsWith(`${chats[0].id}.jsonl`)),
    );
    const before = readFileSync(file);

    expect(await bf("adopt", chats[0].id.slice(0, 6))).toMatchObject({ exit: 0 });
    expect(await bf("ask", "@all", "Go on")).toMatchObject({ exit: 0 });
    const [own, peer] = [true, false].map((same) => server.requests.findLast(({ agent }) => (agent === name) === same));
    expect(own.allText).toMatch(new RegExp(`${PRIVATE}[^]*You hold the seat @${name}[^]*Go on`));
    expect(peer.allText).toContain("Export with offsets.");
    expect(peer.allText + repo.git("log", "--all", "-p", "--decorate")).not.toContain("landlord");
    expect(readFileSync(file).equals(before)).toBe(true);
    expect(await listed()).toEqual(chats);

    // A fork of Codex's points into the original, so without that the seat is briefed from the log.
    rmSync(file);
    expect(await bf("ask", `@${name}`, "And then?")).toMatchObject({ exit: 0 });
    expect(server.requests.at(-1).allText).toMatch(/Export with offsets\..*Go on.*And then\?/s);
  });
});
