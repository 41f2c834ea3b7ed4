// Kills bf at seeded moments. `npm run faults` is the long run; BF_KILLS and BF_SEED choose any other.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { afterAll, expect, test } from "vitest";
import { isRunning } from "../support/fake-cli.ts";
import { processesWith } from "../support/process.ts";
import { expectSound, processCouncil } from "./support.ts";

/** Three files share the kills, so that they can run side by side. */
const KILLS = Math.ceil(Number(process.env.BF_KILLS ?? 12) / 3);
const SEED = Number(process.env.BF_SEED ?? 1);

interface Phase {
  args: string[];
  /** Its row in the table, if that is not its verb. */
  name?: string;
  /** The kind of entry that shows the command itself has reached the log. */
  recorded?: string;
  prepare?(council): unknown;
}

/** All that must come out the same. Two blind answers, or two clones' rulings, may be in either order. */
async function endState({ entries, json, git, dir, stored, forgeState }) {
  const { stage, lead, plan, spooled, damaged, openFindings, branch, tasks } = await json("status");
  // A check that is run again is recorded again, as it should be.
  const log = (await entries()).filter(({ kind }) => kind !== "evidence");
  return {
    status: { stage, lead, signedOffBy: plan.signedOffBy, spooled, damaged, openFindings, branch, tasks: tasks.states },
    kinds: log.map(({ kind }) => kind),
    words: log.map(({ by, body }) => `${by}: ${body}`).sort(),
    // Unlike the log, these include what a retry has discarded.
    commits: kindsIn(git)
      .filter((kind) => kind && kind !== "evidence")
      .sort(),
    plan: await stored("implementation-plan.md"),
    copy: readFileSync(plan.workingCopy, "utf8"),
    checkpointCopy:
      readFileSync(join(plan.workingCopy, "../checkpoint.md"), "utf8") === (await stored("checkpoint.md")),
    branches: git("branch", "--format=%(refname:short)"),
    pushed: git("ls-remote", "origin", branch).split("\t")[0] === git("rev-parse", branch),
    forge: forgeState?.(),
    workingTree: git("status", "--porcelain"),
    leftovers: readdirSync(join(dir, ".git"), { recursive: true }).filter((name) => /\.lock$|set-aside/.test(name)),
  };
}

const kindsIn = (git) => git("log", "--all", "--format=%(trailers:key=Botference-Kind,valueonly)").split("\n");

/** Runs a command for `milliseconds`. Returns what it had printed, or nothing if it ended first. */
async function killAfter(council, args, milliseconds) {
  const run = council.start(...args, "--json");
  await Promise.race([sleep(milliseconds), run.done]);
  run.kill("SIGKILL");
  const { exit, stdout, stderr } = await run.done;
  if (exit === "SIGKILL") return [...stdout.matchAll(/^\{"type".*\n/gm)].map(([line]) => JSON.parse(line));
  expect([exit, stderr]).toEqual([0, expect.any(String)]);
  return undefined;
}

async function expectNoSurvivor(council) {
  const survivors = () =>
    process.platform === "linux"
      ? processesWith(council.env.HOME)
      : council.calls().filter(({ pid }) => isRunning(pid));
  await expect.poll(survivors, { timeout: 30_000, interval: 10 }).toEqual([]);
}

async function isSpooled({ bf }) {
  // With no session yet, there is no status either.
  const { exit, stdout } = await bf("status", "--json");
  return exit === 0 && JSON.parse(stdout).spooled > 0;
}

/** Declares the tests: `phases` run undisturbed and end as `expected`, and then end the same with a kill in each. */
export function testKills(phases: Phase[], expected) {
  const calm = { milliseconds: [], calls: [], state: undefined };
  const rows = phases.map(({ args, name }) => ({ name: name ?? args[0], kills: 0, fromSpool: 0, repeated: 0 }));
  const total = (key) => rows.reduce((sum, row) => sum + row[key], 0);

  test("an undisturbed run", { timeout: 300_000 }, async () => {
    const council = processCouncil();
    // The first run of a checkout makes its bundle.
    await council.ok("--version");
    for (const { args, prepare } of phases) {
      await prepare?.(council);
      const [started, calls] = [performance.now(), council.calls().length];
      await council.ok(...args);
      calm.milliseconds.push(performance.now() - started);
      calm.calls.push(council.calls().length - calls);
    }
    calm.state = await endState(council);
    expect(calm.state).toMatchObject({ ...expected, checkpointCopy: true, leftovers: [] });
  });

  /** Returns the entries that the killed run had announced. */
  async function disturb(council, index, moment) {
    const { args, recorded } = phases[index];
    const timesRecorded = () => kindsIn(council.git).filter((kind) => kind === recorded).length;
    const [before, calls] = [timesRecorded(), council.calls().length];
    const events = await killAfter(council, args, moment * calm.milliseconds[index]);
    if (!events) return [];
    await expectNoSurvivor(council);
    expectSound(council.git);

    // What a person would do: go on if the command was recorded, and type it again if it was not.
    const known = recorded && (timesRecorded() > before || (await isSpooled(council)));
    const { stderr } = await council.ok(...(known ? ["continue"] : args));
    rows[index].kills += 1;
    rows[index].fromSpool += Number(stderr.includes("from an earlier run"));
    rows[index].repeated += council.calls().length - calls - calm.calls[index];
    return events.filter(({ type }) => type === "turn-end").map(({ entry }) => entry.id);
  }

  test(`${KILLS} kills end where the undisturbed run does`, { timeout: 300_000 + KILLS * 30_000 }, async () => {
    const perRound = fc.array(fc.noBias(fc.nat(1000)), { minLength: phases.length, maxLength: phases.length });
    for (const [round, thousandths] of fc.sample(perRound, { seed: SEED, numRuns: KILLS * 2 }).entries()) {
      if (total("kills") >= KILLS) break;
      const where = `seed ${SEED}, round ${round}, moments ${thousandths}`;
      const council = processCouncil();
      const announced = [];
      for (const [index, { prepare }] of phases.entries()) {
        await prepare?.(council);
        announced.push(...(await disturb(council, index, thousandths[index] / 1000)));
      }
      expect.soft(await endState(council), where).toEqual(calm.state);
      const files = council.git("log", "--all", "--format=", "--name-only");
      expect
        .soft(
          announced.filter((id) => !files.includes(id)),
          where,
        )
        .toEqual([]);
      expectSound(council.git);
    }
    expect(total("kills")).toBeGreaterThanOrEqual(KILLS);
  });

  afterAll(() => {
    if (!process.env.BF_KILLS) return;
    const all = { name: "All", kills: total("kills"), fromSpool: total("fromSpool"), repeated: total("repeated") };
    const head = ["| Verb | Kills | Recoveries from the spool | Turns cut off and asked again |", "|---|---|---|---|"];
    console.log([...head, ...[...rows, all].map((row) => `| ${Object.values(row).join(" | ")} |`)].join("\n"));
  });
}
