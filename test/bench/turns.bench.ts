// The installed bf with the real CLIs, against the same calls made bare.
import { rmSync } from "node:fs";
import { join } from "node:path";
import { test } from "vitest";
import { AGENT_NAMES } from "../../src/agents/names.ts";
import { realAgents } from "../real/support/agents.ts";
import { installedBin } from "../real/support/install.ts";
import { promptHead, usualReply } from "../support/council.ts";
import { scratchRepo, writeFiles } from "../support/scratch.ts";
import { makeHuge } from "./fixtures.ts";
import { elapsed, medians, printMachine, report, timed } from "./measure.ts";

const MODEL_MS = 5000;

const BARE = {
  claude: (id) => [
    "claude",
    "-p",
    "--output-format=stream-json",
    "--verbose",
    "--include-partial-messages",
    "--tools=Read,Grep,Glob",
    ...(id ? [`--resume=${id}`] : []),
  ],
  codex: (id) => ["codex", "exec", "--json", "--sandbox=read-only", ...(id ? ["resume", id] : []), "-"],
  gemini: (id) => ["gemini", "--output-format=stream-json", ...(id ? [`--resume=${id}`] : [])],
  opencode: (id) => ["opencode", "run", "--format=json", "--title=bare", ...(id ? [`--session=${id}`] : [])],
};

/** The bare CLIs are sent the same prompts that bf sends. */
async function bench() {
  const model = { delayMs: 0 };
  const {
    server,
    home,
    env: own,
  } = await realAgents(({ lastUserText: prompt }) => ({
    text: usualReply({ ...promptHead(prompt), prompt }),
    delayMs: model.delayMs,
  }));
  const env = { ...own, GEMINI_CLI_TRUST_WORKSPACE: "true" };
  const installed = join(installedBin(), "bf");
  const cwd = scratchRepo().dir;
  const calls = () => server.requests.filter(({ agent }) => agent);

  /** Runs bf, and gives the calls that it made. */
  async function bf(dir, ...args) {
    const before = calls().length;
    const { ms } = await timed([installed, ...args], { cwd: dir, env });
    return { ms, calls: calls().slice(before) };
  }
  /** Makes the calls side by side. `chats` has each CLI's chat id, and is filled in. */
  async function bare(opening, chats = {}, dir = cwd) {
    async function call({ agent, lastUserText }) {
      const { stdout } = await timed(BARE[agent](chats[agent]), {
        cwd: dir,
        env: { ...env, PWD: dir },
        input: lastUserText,
      });
      chats[agent] = /"(?:session_id|thread_id|sessionID)":"([^"]+)"/.exec(stdout)[1];
    }
    return elapsed(() => Promise.all(opening.map(call)));
  }
  // First runs make bf's bundle and the CLIs' own caches.
  const opening = (await bf(cwd, "ask", "--turns=0", "Warm up")).calls;
  await bare(opening);
  return { bf, bare, model, opening, cwd, home };
}

test("bf ask @all", async () => {
  printMachine();
  const { bf, bare, model, opening, cwd } = await bench();
  const chats = {};
  await bare(opening, chats);
  model.delayMs = MODEL_MS;
  const [first, bareFirst, later, bareLater] = await medians(
    7,
    async () => (await bf(scratchRepo().dir, "ask", "@all", "Export")).ms,
    () => bare(opening, {}, scratchRepo().dir),
    async () => (await bf(cwd, "ask", "@all", "And now?")).ms,
    () => bare(opening, chats),
  );
  report("bf ask @all, starting a session / bare CLIs", [first, bareFirst], 1.15);
  report("bf ask @all, in a session / bare CLIs", [later, bareLater], 1.15);
});

// Each turn walks the files, and the first copies them.
test("a first and a later turn among 100,000 files", async () => {
  const { bf, bare, model, home } = await bench();
  const huge = scratchRepo();
  makeHuge(huge);
  for (const agent of AGENT_NAMES) {
    writeFiles(home, { ".config/botference/config.yml": `seats: [${agent}]\n` });
    model.delayMs = 0;
    const { calls } = await bf(scratchRepo().dir, "ask", "Warm up");
    // Otherwise an agent would find the copy that was made for the one before it.
    rmSync(join(home, ".cache/botference/seats/copies"), { recursive: true, force: true });
    await bf(huge.dir, "new", agent);
    model.delayMs = MODEL_MS;
    const chats = {};
    const turns = [async () => (await bf(huge.dir, "ask", "Export")).ms, () => bare(calls, chats, huge.dir)];
    report(`${agent}, first turn among 100,000 files / bare CLI`, await medians(1, ...turns));
    report(`${agent}, later turn among 100,000 files / bare CLI`, await medians(3, ...turns));
  }
});
