import { expect, test } from "vitest";
import { openJournal } from "../../src/session/journal/open.ts";
import { withContext } from "../../src/session/with-context.ts";
import { council, finding, PACKAGE_ROOT, say } from "../support/council.ts";
import { BRANCH, converge, team } from "../sync/support.ts";

const findings = async (who) => (await who.json("findings")).findings.map(({ id, title }) => `${id} ${title}`);

async function reviewWith(who, title) {
  who.script.codex = [say("Hm.", { findings: [finding("minor", title)], decisions: [{ choice: `Mind ${title}` }] })];
  await who.bf("review");
}

test("a number is not used again after a reset, by a seat, the user, or a comment from a pull request", async () => {
  const { a } = await team({ drafted: true });
  const before = a.tip();
  const reset = () => a.git("branch", "-f", BRANCH, before);
  await reviewWith(a, "One");
  await a.ok("decide", "Use CSV");
  reset();
  await reviewWith(a, "Two");
  expect(await findings(a)).toEqual(["F2 Two"]);
  expect((await a.ok("show", "decisions")).stdout).toContain("**D2.** Mind Two");
  expect((await a.bf("waive", "F1", "Fine")).exit).toBe(2);

  reset();
  expect((await a.json("decide", "Use Parquet")).id).toBe("R2");
  reset();
  await withContext({ cwd: a.dir, env: a.env, packageRoot: PACKAGE_ROOT }, async (context) => {
    const comment = { kind: "comment", source: "general:1", login: "reviewer", body: "Three" };
    await (await openJournal(context)).write(comment, { by: "reviewer" });
  });
  expect(await findings(a)).toEqual(["F3 Three"]);
});

test("a number is not used again after a purge, on the clone that purged or on one that followed", async () => {
  const { a, b } = await team();
  await a.ok("decide", "The password is swordfish");
  await converge(a, b);
  a.git("branch", "-f", BRANCH, `${BRANCH}~1`);
  a.git("push", "-qf", "origin", BRANCH);
  await b.sync("--drop");
  expect((await b.json("decide", "Use CSV")).id).toBe("R2");
  await converge(b, a);
  expect((await a.json("decide", "Use chunks")).id).toBe("R3");
});

test("a number is not used again on a clone that had only read the turn before git removed it", async () => {
  const { a, b } = await team();
  await a.ok("decide", "Use CSV");
  await a.sync();
  b.git("fetch", "-q", "origin", `${BRANCH}:${BRANCH}`);
  expect((await b.ok("show", "decisions")).stdout).toContain("**R1.** Use CSV");
  b.git("branch", "-f", BRANCH, `${BRANCH}~1`);
  expect((await b.json("decide", "Use Parquet")).id).toBe("R2");
});

test("a fork from an earlier turn does not give its parent's later numbers out again", async () => {
  const { ok, json } = council();
  for (const ruling of ["Use CSV", "Use gzip"]) await ok("decide", ruling);
  await ok("fork", "2");
  expect((await json("decide", "Use zstd")).id).toBe("R3");
});

test("a teammate's finding does not take over a label that a reset removed here", async () => {
  const { a, b } = await team({ drafted: true });
  const before = a.tip();
  await reviewWith(a, "Mine");
  a.git("branch", "-f", BRANCH, before);
  await reviewWith(b, "Theirs");
  await converge(b, a);
  expect(await findings(a)).toEqual([expect.stringMatching(/^F1-[\dA-F]{6} Theirs$/)]);
  expect(await findings(b)).toEqual(await findings(a));
  expect((await a.bf("waive", "F1", "Fine")).stderr).toContain("and one that has been taken back");
});
