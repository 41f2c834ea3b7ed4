import fc from "fast-check";
import { expect, test } from "vitest";
import { allClaims, claimsToKeep } from "../../src/transcript/labels.ts";
import { recordNamed, recordText } from "../../src/transcript/mentions.ts";
import { claimingLabels, replay } from "../../src/transcript/replay.ts";
import { stubOf } from "../../src/transcript/withheld.ts";

const itemsOf = ({ findings, rulings, decisions, questions, precedents }) => [
  ...findings,
  ...rulings,
  ...decisions,
  ...questions,
  ...precedents,
];

/** What each step writes. Few words are used, so that clones often say the same. */
const CONTENT = {
  ruling: (id) => ({ kind: "ruling", body: id }),
  review: (id) => ({ kind: "review", findings: [{ severity: "minor", title: id }] }),
  reply: (_, word) => ({ kind: "reply", decisions: [{ choice: `use ${word}` }], questions: [`is it ${word}?`] }),
  precedent: (_, word) => ({ kind: "precedent", items: [{ ref: `other/${word}#1`, text: `once ${word}` }] }),
  comment: (_, word) => ({ kind: "comment", id: `comment${word}`, source: `general:${word}`, body: `why ${word}` }),
  undo: (_, word, { entries }) => ({ kind: "undo", undoes: entries.slice(word, word + 1).map(({ id }) => id) }),
};

const step = fc.record({
  clone: fc.nat(2),
  action: fc.constantFrom(...Object.keys(CONTENT), "sync", "sync", "withhold"),
  word: fc.nat(3),
});

test("on three clones, no label that was shown comes to mean something else, and all end with the same labels", () => {
  const property = fc.property(fc.array(step, { maxLength: 8 }), fc.array(step, { size: "medium" }), (old, steps) => {
    const logs = [[], [], []];
    const shown = logs.map(() => new Map());
    let count = 0;
    const stamp = (session, made) => {
      const { id = `entry${++count}` } = made;
      return { id, seq: session.nextSeq, thread: id, by: "user", body: "", ...made };
    };
    const sync = (into, from) => {
      const joined = [...logs[into], ...logs[from].filter(({ id }) => !logs[into].some((own) => own.id === id))];
      const after = replay(joined);
      const labels = claimsToKeep(allClaims(replay(logs[into]).claims), after.claims);
      logs[into] = labels.length > 0 ? [...joined, stamp(after, { kind: "labels", labels })] : joined;
    };
    const look = () => {
      for (const [clone, seen] of shown.entries()) {
        const session = replay(logs[clone]);
        for (const item of itemsOf(session)) {
          expect(recordNamed(session, item.label)).toBe(item);
          for (const name of item.names) {
            expect(seen.get(name) ?? recordText(item), name).toBe(recordText(item));
            seen.set(name, recordText(item));
          }
        }
      }
    };

    // The `old` steps are taken by 0.2, which claims nothing.
    for (const [at, { clone, action, word }] of [...old, ...steps].entries()) {
      const session = replay(logs[clone]);
      if (at >= old.length) look();
      if (action === "sync") sync(clone, word % 3);
      else if (action === "withhold") logs[clone] = [...session.entries, ...session.undone.map(stubOf)];
      else {
        const entry = stamp(session, CONTENT[action](`words ${at}`, word, session));
        logs[clone].push(...(at < old.length ? [entry] : claimingLabels(session, [entry])));
      }
    }
    look();
    for (let round = 0; round < 4; round++) for (const clone of [0, 1, 2]) sync(clone, (clone + 1) % 3);
    look();
    const [first, ...others] = logs.map((log) => new Set(itemsOf(replay(log)).map(({ label }) => label)));
    expect(others).toEqual([first, first]);
  });
  fc.assert(property, { seed: 1, numRuns: 100 });
});

test("a claim that is no label is passed over", () => {
  const labels = ["R0 a#1", `R${"9".repeat(30)} a#1`, "R7", "__proto__ a#1"];
  const { rulings } = replay([{ id: "a", seq: 1, thread: "a", by: "user", kind: "ruling", body: "Yes", labels }]);
  expect(rulings[0].names).toEqual(["R1"]);
});
