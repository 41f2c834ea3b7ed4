// The installed bf with the real CLIs, against the same calls made bare.
import { join } from "node:path";
import { expect, test } from "vitest";
import { realAgents } from "../real/support/agents.ts";
import { installedBin } from "../real/support/install.ts";
import { finding, promptHead, say, usualReply } from "../support/council.ts";
import { scratchRepo } from "../support/scratch.ts";
import { elapsed, medians, printMachine, report, timed } from "./measure.ts";

const MODEL_MS = 5000;
/** A run of several turns takes half a minute, and is itself an average over them. */
const LONG_RUNS = 1;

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

/** `reply` gives the model's text for a prompt of bf's, which the bare CLIs are then sent too. */
async function bench(reply) {
  const model = { delayMs: 0 };
  const { server, env } = await realAgents(({ lastUserText: prompt }) => ({
    text: reply({ ...promptHead(prompt), prompt }),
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
  /** Makes each step's calls side by side. `chats` has each CLI's chat id, and is filled in. */
  async function bare(steps, chats = {}, dir = cwd) {
    async function call({ agent, lastUserText }) {
      const { stdout } = await timed(BARE[agent](chats[agent]), { cwd: dir, env, input: lastUserText });
      chats[agent] = /"(?:session|thread)_id":"([^"]+)"/.exec(stdout)[1];
    }
    return elapsed(async () => {
      for (const step of steps) await Promise.all(step.map(call));
    });
  }
  // First runs make bf's bundle and the CLIs' own caches.
  const opening = (await bf(cwd, "ask", "--turns=0", "Warm up")).calls;
  await bare([opening]);
  return { bf, bare, model, opening, cwd };
}

test("bf ask @all", async () => {
  printMachine();
  const { bf, bare, model, opening, cwd } = await bench(usualReply);
  const chats = {};
  await bare([opening], chats);
  model.delayMs = MODEL_MS;
  const [first, bareFirst, later, bareLater] = await medians(
    11,
    async () => (await bf(scratchRepo().dir, "ask", "@all", "Export")).ms,
    () => bare([opening], {}, scratchRepo().dir),
    async () => (await bf(cwd, "ask", "@all", "And now?")).ms,
    () => bare([opening], chats),
  );
  report("bf ask @all, starting a session / bare CLIs", [first, bareFirst], 1.1);
  report("bf ask @all, in a session / bare CLIs", [later, bareLater], 1.1);
});

test("a 6-turn thread", async () => {
  const { bf, bare, model, cwd } = await bench(({ seat }) =>
    say("No.", { next: seat === "claude" ? "@codex" : "@claude" }),
  );
  const chats = {};
  const { calls } = await bf(cwd, "ask", "@all", "Export");
  expect(calls).toHaveLength(8);
  const steps = [calls.slice(0, 2), ...calls.slice(2).map((call) => [call])];
  await bare(steps, chats);
  model.delayMs = MODEL_MS;
  const times = await medians(
    LONG_RUNS,
    async () => (await bf(cwd, "ask", "@all", "Export")).ms,
    () => bare(steps, chats),
  );
  report("a 6-turn thread / the same calls, bare", times, 1.03);
});

test("a 2-round draft", async () => {
  const objecting = (call) =>
    /review|verify/.test(call.task) ? say("No.", { findings: [finding("major")] }) : usualReply(call);
  const { bf, bare, model, opening } = await bench(objecting);
  let calls = [];
  const slowly = (work) => {
    model.delayMs = MODEL_MS;
    return work().finally(() => Object.assign(model, { delayMs: 0 }));
  };
  const times = await medians(
    LONG_RUNS,
    async () => {
      const { dir } = scratchRepo();
      await bf(dir, "ask", "Export");
      const run = await slowly(() => bf(dir, "draft", "2"));
      calls = run.calls;
      return run.ms;
    },
    async () => {
      const chats = {};
      await bare([opening], chats);
      return slowly(() =>
        bare(
          calls.map((call) => [call]),
          chats,
        ),
      );
    },
  );
  expect(calls).toHaveLength(5);
  report("a 2-round draft / the same calls, bare", times, 1.03);
});
