// How the installed bf grows with the session and the repository. Its seats are the fake CLIs.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { installedBin } from "../real/support/install.ts";
import { agree } from "../support/council.ts";
import { fakeClis } from "../support/fake-cli.ts";
import { scratchRepo, writeFiles } from "../support/scratch.ts";
import { addSessions, makeHuge, WORDS } from "./fixtures.ts";
import { median, medians, print, report, timed } from "./measure.ts";
import { RELEASE, releasedBf } from "./release.ts";

/** A repository with one current session of `length` entries, whose seat has already been briefed. */
async function bench(length, prepare = () => {}, installed = join(installedBin(), "bf")) {
  const repo = scratchRepo();
  prepare(repo);
  addSessions(repo, ["export"], length);
  // The fake notes how long it ran, and bf how much memory it used.
  const script = `async (turn) => {
    const fs = await import("node:fs");
    process.on("exit", () => fs.writeFileSync(turn.env.HOME + "/cli-ms", String(performance.now())));
    return ${JSON.stringify(agree(WORDS))};
  }`;
  const { env, calls } = fakeClis(script, { env: repo.env });
  const note = (name) => Number(readFileSync(join(env.HOME, name), "utf8"));
  const run = (...args) => timed([installed, ...args], { cwd: repo.dir, env });
  const ms =
    (...args) =>
    async () =>
      (await run(...args)).ms;
  const ask = ms("ask", "@claude", "And now?");
  async function megabytes(...args) {
    const hook =
      'process.on("exit", () => require("fs").writeFileSync(process.env.HOME + "/rss", String(process.resourceUsage().maxRSS)));';
    writeFiles(repo.top, { "rss.cjs": hook });
    await timed(["node", "--require", join(repo.top, "rss.cjs"), installed, ...args], { cwd: repo.dir, env });
    return note("rss") / 1000;
  }
  await run("--version");
  const cold = await ms("resume", "export")();
  await ask();
  return { ...repo, run, ms, ask, cold, calls, megabytes, ownShare: async () => (await ask()) - note("cli-ms") };
}

test("a long session", async () => {
  const [short, long] = [await bench(100), await bench(10_000)];
  const [status, longStatus] = await medians(15, short.ms("status"), long.ms("status"));
  expect(JSON.parse((await long.run("status", "--json")).stdout).entries).toBe(10_002);
  report("bf status at 10,000 entries / at 100", [longStatus, status], 3);
  report("bf's share of an ask at 10,000 entries / at 100", await medians(9, long.ownShare, short.ownShare), 3);
  report("peak memory of bf status at 10,000 entries / 200 MB", [await long.megabytes("status"), 200], 1, "MB");
  report(
    "peak memory of an ask at 10,000 entries / 200 MB",
    [await long.megabytes("ask", "@claude", "More?"), 200],
    1,
    "MB",
  );
  print(`The first read of 10,000 entries, with no cache, took ${long.cold.toFixed(0)} ms.`);
});

test("many sessions", async () => {
  const names = Array.from({ length: 499 }, (_, n) => `session-${n}`);
  const prepare = (repo) => addSessions(repo, names, 10);
  const [{ run, ms }, released] = [await bench(10, prepare), await bench(10, prepare, releasedBf())];
  await released.run("sessions");
  const cold = await run("sessions");
  expect(cold.stdout.match(/session-\d+ /g).length).toBeGreaterThanOrEqual(499);
  const times = await medians(11, ms("sessions"), released.ms("sessions"));
  report(`bf sessions with 500 sessions / in ${RELEASE}`, times, 1.5);
  print(`The first listing, with no cache, took ${cold.ms.toFixed(0)} ms.`);
});

test("a huge repository", async () => {
  const [huge, tiny] = [await bench(10, makeHuge), await bench(10)];
  expect(Number(/size-pack: (\d+)/.exec(huge.git("count-objects", "-v"))[1]) * 1024).toBeGreaterThan(500e6);
  // It has no goal: each turn looks at every file's name, to find those that are withheld.
  report("an ask with 100,000 files and 500 MB / in a tiny repository", await medians(7, huge.ask, tiny.ask));
});

test("growth by turn", async () => {
  /** The size of each of the next 50 prompts, and of the objects that each of the next 100 turns adds, on average. */
  async function nextHundredTurns(length) {
    const { ask, git, calls, dir, env } = await bench(length);
    const before = git("rev-parse", "plan/export");
    for (let n = 0; n < 50; n++) await ask();
    const input = git("rev-list", "--objects", "--no-object-names", `${before}..plan/export`);
    const sizes = execFileSync("git", ["cat-file", "--batch-check=%(objectsize)"], {
      cwd: dir,
      env,
      input,
      encoding: "utf8",
    });
    const bytes = sizes.split("\n").reduce((sum, size) => sum + Number(size), 0) / 100;
    return {
      bytes,
      prompt: median(
        calls()
          .slice(1)
          .map(({ prompt }) => prompt.length),
      ),
    };
  }
  const [early, late] = [await nextHundredTurns(10), await nextHundredTurns(1000)];
  report("a resumed seat's prompt from turn 1,000 / from turn 10", [late.prompt, early.prompt], 1.1, "characters");
  report("bytes added to git a turn from turn 1,000 / from turn 10", [late.bytes, early.bytes], 1.1, "bytes");
});
