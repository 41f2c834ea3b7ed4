// What stands, on real clones that work apart and then sync.
import fc from "fast-check";
import { expect, test } from "vitest";
import { setCurrentSession } from "../../src/git/local.ts";
import { readSession } from "../../src/git/log.ts";
import { open } from "../git/support.ts";
import { agree } from "../support/council.ts";
import { blocker, disputes, objects } from "../support/talked.ts";
import { BRANCH, converge, draft, team } from "../sync/support.ts";
import { expectViewsToAgree, viewsOf } from "./views.ts";

const syncAll = async (...clones) => {
  for (const clone of [...clones, clones[0]]) await clone.sync();
};

test("a teammate's blocker reopens a finalized plan, wherever it sorts, and so does an undone waiver", async () => {
  const { a, b } = await team({ drafted: true });
  b.script.codex = [objects(blocker())];
  await b.ok("review");
  for (const text of ["One", "Two"]) await a.tell(text);
  await a.ok("finalize");
  await syncAll(b, a);
  const expectReopened = async () => {
    expect(await a.json("status")).toMatchObject({ stage: "drafted", openBlockers: 1, plan: { signedOffBy: [] } });
    expect(await a.stored("checkpoint.md")).toContain("Status: reopened, since a blocker stands (F1)");
    expect((await a.json("handoff")).finalized).toBe(false);
    Object.assign(a.script, { claude: [disputes()], codex: [objects()] });
    expect((await a.bf("finalize")).exit).toBe(1);
  };
  await expectReopened();

  await syncAll(a, b);
  await b.ok("waive", "F1", "Rare");
  await syncAll(b, a);
  await a.ok("finalize");
  expect((await a.ok("finalize")).stderr).toContain("Nothing has changed");
  await b.undo();
  await syncAll(b, a);
  await expectReopened();
});

test("two replacements of one ruling are a conflict until somebody settles it", async () => {
  const { a, b } = await team();
  await a.ok("decide", "Keep 30 days");
  await syncAll(a, b);
  await b.ok("decide", "--replaces", "R1", "Keep 60 days");
  await a.ok("decide", "--replaces", "R1", "Keep 90 days");
  await a.ok("decide", "--replaces", "R2", "Keep 91 days");
  await a.tell("Anything else?");
  await draft(a);
  await b.sync();
  expect((await a.ok("sync")).stderr).toMatch(/R2-\w{6} and R3 are in conflict/);
  const { warnings, rulings } = await a.json("handoff");
  const theirs = rulings.find(({ text }) => text === "Keep 60 days").id;
  expect(warnings.join()).toContain(`The plan was written without ${theirs}.`);
  expect((await a.json("status")).conflicts).toEqual([[theirs, "R3"]]);

  expect((await a.json("decide", "--replaces", "R3", "Keep a year")).retires.sort()).toEqual([theirs, "R3"]);
  await syncAll(a, b);
  expect((await b.json("status")).conflicts).toEqual([]);
  expect((await b.json("handoff")).rulings).toEqual([{ id: "R4", text: "Keep a year" }]);
});

test.each([1, 2])("three clones agree in every view after random work (seed %i)", async (seed) => {
  const { a, b, cloneAs } = await team({ drafted: true });
  await a.ok("finalize");
  await syncAll(a, b);
  const c = cloneAs("third");
  await c.sync("--session", "topic");
  const place = await open(c);
  setCurrentSession(place.repo, { name: "topic", branch: BRANCH });

  const dice = fc.sample(fc.noBias(fc.nat(9999)), { seed, numRuns: 200 });
  const pick = (items) => items[dice.pop() % items.length];
  const label = (letter) => `${letter}${pick([1, 1, 2, 3])}`;
  for (let n = 1; n <= 24; n++) {
    const who = pick([a, b, c]);
    const speak = (footer) => {
      who.script.claude = [agree("Noted.", footer)];
      return who.tell("More");
    };
    // A label that names nothing yet, or something settled, is refused, and that changes nothing.
    await pick([
      () => speak({ decisions: [{ choice: `decision${n}x`, replaces: label("D") }], questions: [`question${n}x?`] }),
      () => who.bf("decide", `ruling${n}x`),
      () => who.bf("decide", "--replaces", label(pick(["R", "D"])), `ruling${n}x`),
      () => who.bf("waive", label(pick(["F", "Q"])), "No matter"),
      () => Object.assign(who.script, { codex: [objects(blocker(`finding${n}x`))] }) && who.ok("review"),
      // The first clone keeps its draft and its checkpoint.
      () => (who === a ? who.sync() : who.bf("undo")),
      () => who.sync(),
    ])();
  }
  await converge(a, b, c);

  const views = await Promise.all([a, b, c].map((clone) => clone.json("handoff")));
  expect(views.map(({ brief }) => brief)).toEqual(views.map(() => views[0].brief));
  const status = await c.json("status");
  const { rulings, decisions, findings, brief, finalized } = views[2];
  const texts = new Map([
    ...rulings.map(({ id, text }) => [id, text]),
    ...decisions.map(({ id, choice }) => [id, choice]),
  ]);
  expect(texts.size).toBeGreaterThan(0);
  const rendered = await viewsOf((await readSession(place.repo, "topic", c.tip())).entries);
  expectViewsToAgree(
    {
      ...rendered,
      status,
      brief,
      findings: (await c.ok("findings", "--open")).stdout,
      checkpoint: await c.stored("checkpoint.md"),
      decisions: await c.stored("decisions.md"),
    },
    {
      choices: [...texts.values()],
      questions: status.openQuestions.map(({ text }) => text.slice(0, -1)),
      findings: findings.filter(({ stands }) => stands).map(({ title }) => title),
      conflicts: status.conflicts,
      finalized,
    },
  );
});
