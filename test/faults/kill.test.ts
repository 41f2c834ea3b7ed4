// Kills bf at seeded moments. `npm run faults` is the long run; BF_KILLS and BF_SEED choose any other.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { afterAll, expect, test } from "vitest";
import { isRunning } from "../support/fake-cli.ts";
import { processesWith } from "../support/process.ts";
import { expectSound, processCouncil } from "./support.ts";

const KILLS = Number(process.env.BF_KILLS ?? 8);
const SEED = Number(process.env.BF_SEED ?? 1);

/** `recorded` is the kind of entry that shows the command itself has reached the log. */
const PHASES = [
  { args: ["ask", "@all", "Export"], recorded: "message" },
  { args: ["draft", "1"], recorded: "start-draft" },
  { args: ["finalize"], recorded: "start-finalize" },
  { args: ["sync"], prepare: diverge },
];

/** Gives a remote one entry that this clone lacks, and this clone one that the remote lacks. */
async function diverge({ git, ok, top }) {
  const [remote, other] = [join(top, "remote.git"), join(top, "other")];
  git("init", "-q", "--bare", remote);
  git("remote", "add", "origin", remote);
  git("push", "-q", "origin", "main", "plan/export");
  git("clone", "-q", "--branch=plan/export", remote, other);
  await Promise.all([ok("-C", other, "decide", "Theirs"), ok("decide", "Ours")]);
  git("-C", other, "push", "-q");
}

/** All that must come out the same. Two blind answers, or two clones' rulings, may be in either order. */
async function endState({ entries, json, git, dir, stored }) {
  const { stage, lead, plan, spooled, damaged, openFindings } = await json("status");
  return {
    status: { stage, lead, signedOffBy: plan.signedOffBy, spooled, damaged, openFindings },
    kinds: (await entries()).map(({ kind }) => kind),
    words: (await entries()).map(({ by, body }) => `${by}: ${body}`).sort(),
    plan: await stored("implementation-plan.md"),
    copy: readFileSync(plan.workingCopy, "utf8"),
    checkpointCopy:
      readFileSync(join(plan.workingCopy, "../checkpoint.md"), "utf8") === (await stored("checkpoint.md")),
    branches: git("branch", "--format=%(refname:short)"),
    pushed: git("ls-remote", "origin", "plan/export").split("\t")[0] === git("rev-parse", "plan/export"),
    workingTree: git("status", "--porcelain"),
    leftovers: readdirSync(join(dir, ".git"), { recursive: true }).filter((name) => /\.lock$|set-aside/.test(name)),
  };
}

const calm = { milliseconds: [], state: undefined, calls: 0 };
const tally = { kills: PHASES.map(() => 0), late: 0, fromSpool: 0, turnsRepeated: 0 };

test("an undisturbed run", async () => {
  const council = processCouncil();
  // The first run of a checkout makes its bundle.
  await council.ok("--version");
  for (const { args, prepare } of PHASES) {
    await prepare?.(council);
    const started = performance.now();
    await council.ok(...args);
    calm.milliseconds.push(performance.now() - started);
  }
  Object.assign(calm, { state: await endState(council), calls: council.calls().length });
  expect(calm.state).toMatchObject({
    status: { stage: "finalized", lead: "codex", signedOffBy: ["claude"] },
    checkpointCopy: true,
    pushed: true,
    leftovers: [],
  });
});

/** Runs one command until `moment`, from 0 to 1. Returns the events that it had printed, or nothing if it ended first. */
async function killAt(council, index, moment) {
  const run = council.start(...PHASES[index].args, "--json");
  await Promise.race([sleep(moment * calm.milliseconds[index]), run.done]);
  run.kill("SIGKILL");
  const { exit, stdout, stderr } = await run.done;
  if (exit === "SIGKILL") return [...stdout.matchAll(/^\{"type".*\n/gm)].map(([line]) => JSON.parse(line));
  expect([exit, stderr]).toEqual([0, expect.any(String)]);
  return undefined;
}

const moments = fc.sample(fc.array(fc.noBias(fc.nat(1000)), { minLength: 4, maxLength: 4 }), {
  seed: SEED,
  numRuns: KILLS * 2,
});

test(`${KILLS} kills end where the undisturbed run does`, { timeout: 120_000 + KILLS * 30_000 }, async () => {
  const total = () => tally.kills.reduce((sum, count) => sum + count);
  for (const [round, thousandths] of moments.entries()) {
    if (total() >= KILLS) break;
    const council = processCouncil();
    const announced = [];
    for (const [index, { args, recorded, prepare }] of PHASES.entries()) {
      await prepare?.(council);
      const events = await killAt(council, index, thousandths[index] / 1000);
      if (!events) {
        tally.late += 1;
        continue;
      }
      tally.kills[index] += 1;
      announced.push(...events.filter(({ type }) => type === "turn-end").map(({ entry }) => entry.id));
      const survivors = () =>
        process.platform === "linux"
          ? processesWith(council.env.HOME)
          : council.calls().filter(({ pid }) => isRunning(pid));
      await expect.poll(survivors, { timeout: 30_000, interval: 10 }).toEqual([]);
      expectSound(council.git);

      // What a person would do: go on if the command was recorded, and type it again if it was not.
      const kinds = council.git("log", "--all", "--format=%(trailers:key=Botference-Kind,valueonly)").split("\n");
      const known = recorded && (kinds.includes(recorded) || (await council.json("status")).spooled > 0);
      const { stderr } = await council.ok(...(known ? ["continue"] : args));
      if (stderr.includes("from an earlier run")) tally.fromSpool += 1;
    }
    const where = `seed ${SEED}, round ${round}, moments ${thousandths}`;
    expect(await endState(council), where).toEqual(calm.state);
    expect(
      (await council.entries()).map(({ id }) => id),
      where,
    ).toEqual(expect.arrayContaining(announced));
    expectSound(council.git);
    tally.turnsRepeated += council.calls().length - calm.calls;
  }
  expect(total()).toBeGreaterThanOrEqual(KILLS);
});

afterAll(() => {
  if (!process.env.BF_KILLS) return;
  const kills = PHASES.map(({ args }, index) => `${args[0]} ${tally.kills[index]}`).join(", ");
  console.log(`Kills: ${kills}. Ended first: ${tally.late}. Recovered from the spool: ${tally.fromSpool}.`);
  console.log(`Turns cut off and asked again: ${tally.turnsRepeated}.`);
});
