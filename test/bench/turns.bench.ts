// The installed bf with the real CLIs, against the same calls made bare.
import { join } from "node:path";
import { test } from "vitest";
import { realAgents } from "../real/support/agents.ts";
import { installedBin } from "../real/support/install.ts";
import { promptHead, usualReply } from "../support/council.ts";
import { scratchRepo } from "../support/scratch.ts";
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
};

/** The bare CLIs are sent the same prompts that bf sends. */
async function bench() {
  const model = { delayMs: 0 };
  const { server, env } = await realAgents(({ lastUserText: prompt }) => ({
    text: usualReply({ ...promptHead(prompt), prompt }),
    delayMs: model.delayMs,
  }));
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
      const { stdout } = await timed(BARE[agent](chats[agent]), { cwd: dir, env, input: lastUserText });
      chats[agent] = /"(?:session|thread)_id":"([^"]+)"/.exec(stdout)[1];
    }
    return elapsed(() => Promise.all(opening.map(call)));
  }
  // First runs make bf's bundle and the CLIs' own caches.
  const opening = (await bf(cwd, "ask", "--turns=0", "Warm up")).calls;
  await bare(opening);
  return { bf, bare, model, opening, cwd };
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
