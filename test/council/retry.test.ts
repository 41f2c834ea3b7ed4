import { readFileSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { agree, council, fail, finding, planText, say } from "../support/council.ts";

const knows = ({ history, prompt }) => [...history, prompt].join("\n");

test("the answer and its vote leave the log and every chat, and the other seat's stays", async () => {
  const { ok, json, calls, script } = council({
    claude: [agree("Stream it.", { writer: "codex" })],
    codex: [agree("Use carrier pigeons.", { writer: "codex" })],
  });
  await ok("ask", "Batch or stream?");
  await ok("ask", "@claude", "Never mind.");
  await ok("undo");
  script.codex = [agree("Batch it.", { writer: "claude" })];
  expect((await ok("retry", "@codex", "Be", "serious")).stderr).toContain("its old one holds a discarded turn");
  const again = calls.at(-1);
  expect(again).toMatchObject({ seat: "codex", task: "opening", mode: "new" });
  expect(again.prompt).toMatch(/Your earlier answer was discarded.*\n`+\nBe serious/);
  expect(knows(again)).not.toMatch(/pigeons|Stream it/);

  const { stdout } = await ok("log");
  expect(stdout).toMatch(/Stream it[\s\S]*asked @codex to answer again[\s\S]*Batch it/);
  expect(stdout).not.toContain("pigeons");
  expect(await json("status")).toMatchObject({ lead: null, usage: { turns: 4 } });
  await ok("ask", "@all", "And then?");
  for (const call of calls.slice(-2)) expect(knows(call)).toMatch(/^(?![\s\S]*pigeons)[\s\S]*Batch it/);
  expect(calls.findLast(({ seat }) => seat === "codex").mode).toBe("resume");

  await ok("undo");
  await ok("undo");
  expect((await ok("log")).stdout).toMatch(/^(?![\s\S]*Batch it)[\s\S]*pigeons/);
});

test("a seat that had read the answer keeps its own reply, and loses its chat", async () => {
  const { ok, calls } = council({
    claude: [agree("Use carrier pigeons."), agree("Stream it.")],
    codex: [agree("Fine.")],
  });
  await ok("ask", "--serial", "Batch or stream?");
  expect(knows(calls[1])).toContain("pigeons");
  await ok("retry", "@claude");
  await ok("ask", "@codex", "And then?");
  expect(calls.at(-1).prompt).toMatch(/Fine\.[\s\S]*Stream it/);
  expect(knows(calls.at(-1))).not.toContain("pigeons");
});

test("a review takes its findings and their revision with it, and a failed retry changes nothing", async () => {
  const { bf, ok, json, git, script, stored, calls } = council({
    codex: [say("No.", { findings: [finding("blocker", "Needs pigeons")] })],
  });
  await ok("decide", "Export in chunks");
  await ok("draft", "1");
  const { branch, plan } = await json("status");
  const [tip, revised] = [git("rev-parse", branch), await stored("implementation-plan.md")];
  expect(revised).toContain("Mended F1");

  script.codex = [fail("usage-limit", { delivered: true })];
  expect(await bf("retry", "@codex")).toMatchObject({
    exit: 1,
    stderr: expect.stringContaining("Nothing was changed"),
  });
  script.claude = [say("I would rather not.")];
  const refused = await bf("retry");
  expect(refused.stderr).toContain("its earlier answer stands");
  expect(readFileSync(/reply is in (.*)\.$/m.exec(refused.stderr)[1], "utf8")).toContain("rather not");
  expect([git("rev-parse", branch), (await json("status")).spooled]).toEqual([tip, 0]);

  expect((await ok("retry", "@codex")).stderr).toContain("@codex signed off");
  expect(knows(calls.at(-1))).not.toMatch(/pigeons|Mended/);
  expect((await json("findings")).findings).toEqual([]);
  expect([await stored("implementation-plan.md"), readFileSync(plan.workingCopy, "utf8")]).toEqual([
    planText(),
    planText(),
  ]);
  expect(await stored("decisions.md")).not.toContain("pigeons");

  await ok("undo");
  expect(await stored("implementation-plan.md")).toBe(revised);
  expect((await json("findings")).findings).toHaveLength(1);
});

test("a draft is written and reviewed again, unless that would lose a hand edit", async () => {
  const { bf, ok, json, script, stored, turns } = council();
  expect((await bf("retry")).exit).toBe(1);
  await ok("decide", "Export in chunks");
  expect((await bf("retry")).stderr).toContain("no answer");
  await ok("draft");
  script.claude = [say(planText("Use a cursor."))];
  await ok("retry", "@claude");
  expect((await turns()).slice(2)).toEqual(["user:retry", "claude:draft", "codex:review"]);
  await ok("undo");
  expect(await stored("implementation-plan.md")).toBe(planText());

  writeFileSync((await json("status")).plan.workingCopy, planText("By hand."));
  expect((await bf("retry", "@claude")).stderr).toContain("would lose the edit");
  expect(await stored("implementation-plan.md")).toBe(planText("By hand."));
});
