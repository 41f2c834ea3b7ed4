import fc from "fast-check";
import { expect, test } from "vitest";
import { recordsAmong, recordsOf, stateOf } from "../../src/why/records.ts";

const index = fc.nat(5);
const item = fc.record({
  n: index,
  replaces: fc.option(fc.tuple(index, index), { freq: 2 }),
  replacedBy: fc.option(index),
});
const drawn = fc.record({ family: index, merged: fc.boolean(), items: fc.array(item, { maxLength: 3 }) });

/** Sessions of one family are forks: they began together, and may hold the same items. */
function plansOf(all) {
  return all.map(({ family, merged, items: drawnItems }, at) => {
    const refOf = (n, of = family) => `entry${of}#${n}`;
    const items = drawnItems.map(({ n, replaces, replacedBy }) => ({
      kind: n % 2 ? "ruling" : "decision",
      ref: refOf(n),
      at: "2026-01-01T00:00:00Z",
      replaces: replaces ? [`s${replaces[0]}/${refOf(replaces[1], all[replaces[0]]?.family)}`] : undefined,
      replacedBy: replacedBy === null ? undefined : [refOf(replacedBy)],
    }));
    const forked = all.findIndex((other) => other.family === family) < at;
    return { id: `s${at}`, at: `${family}`, merged, forked, items };
  });
}

test("reading only some plans gives their records as reading all of them does", () => {
  const nameOf = ({ plan, item }) => `${plan.id}/${item.ref}`;
  const told = (record) => ({
    name: nameOf(record),
    state: stateOf(record),
    copies: record.copies.map(nameOf),
    next: [record.replacedBy, record.opposedBy].map((all) => all.map((next) => `${nameOf(next)} ${stateOf(next)}`)),
  });
  const property = fc.property(fc.array(drawn, { minLength: 6, maxLength: 6 }), index, (all, wanted) => {
    const plans = plansOf(all);
    const own = (records) => records.filter(({ copies }) => copies.some(({ plan }) => plan === plans[wanted]));
    expect(own(recordsAmong(plans, (plan) => plan === plans[wanted])).map(told)).toEqual(
      own(recordsOf(plans)).map(told),
    );
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});
