import fc from "fast-check";
import { expect, test } from "vitest";
import { converge, team } from "./support.ts";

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
