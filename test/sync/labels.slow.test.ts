import { expect, test } from "vitest";
import { agree, council, finding, planText, say } from "../support/council.ts";
import { converge, draft, everythingIn, team } from "./support.ts";

const labelled = async (who) => (await who.json("findings")).findings.map(({ id, title }) => [title, id]);

test("a label that two clones gave out is refused, naming both, and each whole label works", async () => {
  const { a, b } = await team({ drafted: true });
  a.script.codex = [say("Hm.", { findings: [finding("minor", "A typo")] })];
  b.script.codex = [say("No.", { findings: [finding("blocker", "It loses rows")] })];
  for (const who of [a, b]) await who.bf("review");
  await converge(a, b);
  const { "A typo": typo, "It loses rows": rows } = Object.fromEntries(await labelled(a));
  expect([typo, rows]).toEqual([expect.stringMatching(/^F1-[\dA-F]{6}$/), expect.stringMatching(/^F1-[\dA-F]{6}$/)]);
  expect(await labelled(b)).toEqual(await labelled(a));

  const tip = a.tip();
  const { exit, stderr } = await a.bf("waive", "F1", "Fine");
  expect([exit, a.tip()]).toEqual([2, tip]);
  for (const line of [`${typo}: A typo`, `${rows}: It loses rows`]) expect(stderr).toContain(line);

  await a.ok("waive", typo.toLowerCase(), "Fine");
  a.script.claude = [say(planText("Keep rows."), { responses: [{ finding: rows, action: "fixed", why: "Kept." }] })];
  a.script.codex = [say("Better.", { accept: [rows], findings: [finding("minor", "Another")] })];
  await a.bf("draft", "1");
  const states = Object.fromEntries((await a.json("findings")).findings.map(({ id, state }) => [id, state]));
  expect(states).toMatchObject({ [typo]: "waived", [rows]: "closed", F2: expect.any(String) });
});

test("a number is not used again after an undo, a sync that withholds the turn, or a fork", async () => {
  const { a, b } = await team();
  await a.ok("decide", "Use CSV");
  await a.undo();
  expect((await a.json("decide", "Use Parquet")).id).toBe("R2");
  await a.ok("decide", "Use XML");
  await a.undo();
  await converge(a, b);
  expect((await b.json("decide", "Use chunks")).id).toBe("R4");
  expect((await b.bf("decide", "--replaces", "R1", "No")).stderr).toContain("this session has only R2 and R4.");
  await b.ok("fork");
  expect(await b.json("decide", "--replaces", "R2", "Use ORC")).toMatchObject({ id: "R5", replaces: "R2" });
});

test("a ruling's retried question stays in this clone's brief alone, which also explains the labels in the plan", async () => {
  const { a, b, remote } = await team();
  a.script.claude = [say("Well.", { questions: ["May rows be dropped?"], decisions: [{ choice: "Use pigeons" }] })];
  await a.tell("Go on");
  await a.ok("decide", "--answers", "Q1", "Never");
  expect((await a.ok("retry", "@claude")).stderr).toContain("R1 stands, but the question");
  await a.ok("decide", "Use CSV");
  await a.ok("decide", "--replaces", "R2", "Use Parquet");
  await draft(a, say(planText("As D1 and R2 say.")));
  await converge(a, b);
  expect(everythingIn(remote)).not.toContain("rows be dropped");
  expect((await a.json("handoff")).brief).toContain("R1:\n```\nNever\n```\nIt answers:\n> May rows be dropped?");
  const { brief } = await b.json("handoff");
  expect(brief).toContain("R1:\n```\nNever\n```\nIt answers:\n> [A question that was taken back");
  expect(brief).toMatch(/D1 was taken back.*\n\nR2 does not hold. In its place: R3./);
  expect(brief).not.toMatch(/pigeons|CSV/);
});

test("the brief and the prompts give a later plan's ruling in place of what it replaced, once that plan is merged", async () => {
  const { ok, json, git, script, calls } = council();
  const merge = (name) => {
    git("merge", "--squash", `plan/${name}`);
    git("commit", "-qm", `Plan ${name}`);
  };
  await ok("new", "First");
  script.claude = [agree("Well.", { decisions: [{ choice: "Poll each minute" }] })];
  await ok("ask", "@claude", "How?");
  await ok("decide", "Use polling");
  await ok("decide", "Keep the header");
  await ok("draft", "0");
  merge("first");
  await ok("new", "Second");
  await ok("decide", "--replaces", "first:R1,first:D1", "Use the socket");
  await ok("draft", "0");
  expect((await json("handoff", "--session", "first")).brief).toContain("Use polling");

  merge("second");
  const { brief, rulings, decisions, replaced, warnings } = await json("handoff", "--session", "first");
  expect(brief).not.toMatch(/Use polling|Poll each minute/);
  expect(brief).toContain("R1 of second:\n```\nUse the socket\n```");
  expect([rulings.map(({ id }) => id), decisions]).toEqual([["R2"], []]);
  expect(replaced[0]).toEqual({ id: "R1", by: [{ session: "second", id: "R1", text: "Use the socket" }] });
  expect(warnings.join()).toContain("A later plan has replaced R1, with R1 of second.");

  const earlier = calls.length;
  await ok("amend", "--session", "first", "It is too slow");
  expect(calls.slice(earlier).map(({ seat }) => seat)).toEqual(["claude", "codex"]);
  for (const { prompt } of calls.slice(earlier)) {
    expect(prompt).not.toMatch(/Use polling|Poll each minute/);
    expect(prompt).toMatch(/Keep the header.*has replaced R1, with R1 of second.*Use the socket/s);
  }
});
