import fc from "fast-check";
import { expect, test } from "vitest";
import { amend, change, merged, ticked } from "../amend/support.ts";
import { converge, FOLDER, team } from "./support.ts";

/** Each edits a line of their own, so that no two edits clash. */
const LINES = [/Export in constant memory.*/, /Real time.*/];
const step = fc.record({ who: fc.nat(1), does: fc.constantFrom("say", "say", "edit", "undo", "sync", "sync") });

test("any interleaving of turns, edits, undos and syncs ends in one session", { timeout: 240_000 }, async () => {
  const property = fc.asyncProperty(fc.array(step, { minLength: 12, maxLength: 16 }), async (steps) => {
    const { a, b } = await team({ drafted: true });
    const threads = [[], []];
    for (const [index, { who, does }] of steps.entries()) {
      const clone = [a, b][who];
      const words = `Step ${index}.`;
      if (does === "sync") await clone.sync();
      else if (does === "undo" && threads[who].length > 0) {
        await clone.undo();
        threads[who].pop();
      } else if (does === "edit") {
        const [line] = LINES[who].exec(clone.plan());
        clone.edit(line, `${line} ${words}`);
        await clone.ok("edit", { env: { ...clone.env, GIT_EDITOR: "true" } });
        threads[who].push({ does, words });
      } else {
        await clone.tell(words);
        threads[who].push({ does: "say", words });
      }
    }
    await converge(a, b);

    const standing = (kind) => threads.flat().flatMap(({ does, words }) => (does === kind ? [words] : []));
    expect(await a.entries()).toEqual(await b.entries());
    expect((await a.said()).toSorted()).toEqual(["First", ...standing("say")].toSorted());
    expect([a.plan(), b.plan()]).toEqual(Array(2).fill(await a.stored("implementation-plan.md")));
    expect(a.plan().match(/Step \d+\./g) ?? []).toEqual(standing("edit"));
  });
  await fc.assert(property, { seed: 7, numRuns: 4, endOnFailure: true });
});

/** Each amends a line of their own. */
const AMENDED = [/Export in constant memory.*/, /Consumers expect one file.*/, /Real time.*/];
const act = fc.record({
  who: fc.nat(2),
  does: fc.constantFrom("amend", "amend", "rule", "undo", "pr", "pr", "merge", "merge", "tick", "sync"),
  style: fc.constantFrom("squash", "merge"),
  keep: fc.boolean(),
});
const [SEED, RUNS] = [Number(process.env.BF_SEED ?? 22), Number(process.env.BF_HISTORIES ?? 3)];

test("three clones that amend, propose, merge and sync end with one plan", { timeout: 300_000 * RUNS }, async () => {
  const property = fc.asyncProperty(fc.array(act, { minLength: 10, maxLength: 14 }), async (steps) => {
    const { a, cloneAs, forge, merge, remote, planOn } = await merged();
    const clones = [a, cloneAs("b"), cloneAs("c")];
    const topic = ["--session", "topic"];
    const threads = [[], [], []];
    const ticks = [];
    let open = "";
    async function propose(clone) {
      const { exit, stdout, stderr } = await clone.bf("pr", "--json", ...topic);
      if (exit === 0) open = JSON.parse(stdout).branch;
      else expect(stdout + stderr).toContain("already has this plan");
    }
    // A forge refuses a merge that has a conflict, and `bf pr` from any clone mends that.
    async function mergeOpen(clone, options) {
      if (open) await propose(clone);
      if (open) merge(open, options);
      open = "";
    }

    for (const [index, { who, does, ...options }] of steps.entries()) {
      const clone = clones[who];
      const words = `Step ${index}.`;
      if (does === "pr") await propose(clone);
      else if (does === "merge") await mergeOpen(clone, options);
      else if (does === "sync") await clone.sync(...topic);
      else if (does === "tick" && ticks.length < 4) {
        ticks.push(`T${ticks.length + 1}`);
        forge.git("pull", "-q");
        change(forge, `[ ] ${ticks.at(-1)}`, `[x] ${ticks.at(-1)}`);
        forge.git("push", "-q");
      } else if (does === "undo" && threads[who].length > 0 && threads[who].at(-1).does === "rule") {
        await clone.ok("undo", ...topic);
        threads[who].pop();
      } else if (does === "amend") {
        const [line] = AMENDED[who].exec((await clone.ok("show", ...topic)).stdout);
        await amend(clone, line, `${line} ${words}`, ...topic);
        threads[who].push({ does, words });
      } else {
        await clone.ok("decide", words, ...topic);
        threads[who].push({ does: "rule", words });
      }
    }

    // Requests alone bring every clone to the same plan and record.
    for (const clone of clones) await propose(clone);
    await mergeOpen(a, {});
    const standing = (kind) => threads.flat().flatMap(({ does, words }) => (does === kind ? [words] : []));
    const plan = `${planOn("main")}\n`;
    expect([plan.match(/Step \d+\./g) ?? [], ticked(plan)]).toEqual([standing("amend"), ticks]);
    async function expectSettled() {
      for (const clone of clones) {
        expect((await clone.bf("pr", ...topic)).stderr).toContain("already has this plan");
        expect((await clone.ok("show", ...topic)).stdout).toBe(plan);
        const { entries } = await clone.json("log", ...topic);
        const rulings = entries.filter(({ kind }) => kind === "ruling").map(({ body }) => body);
        expect(rulings.toSorted()).toEqual(standing("rule").toSorted());
      }
    }
    await expectSettled();
    expect(remote("ls-tree", "--name-only", `main:${FOLDER}`).split("\n")).toHaveLength(5);

    // Syncs then bring them to one commit, and change nothing of that.
    for (const clone of clones) await clone.ok("resume", "topic");
    await converge(...clones);
    await expectSettled();
  });
  await fc.assert(property, { seed: SEED, numRuns: RUNS, endOnFailure: true });
});
