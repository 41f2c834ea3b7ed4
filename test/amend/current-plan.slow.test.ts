import { readFileSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { edit } from "../../src/session/changes/edit.ts";
import { withContext } from "../../src/session/with-context.ts";
import { TURN_PARTS } from "../../src/turn-parts.ts";
import { PACKAGE_ROOT } from "../support/council.ts";
import { writeFiles } from "../support/scratch.ts";
import { amend, BRANCH, change, edits, merged, planned, ticked } from "./support.ts";

test("an edit on main is taken in once, as a hand edit, and none of main's commits with it", async () => {
  const { a } = await merged();
  writeFiles(a.dir, { "README.md": "# Unpublished\n" });
  change(a, "- Real time.", "- Real time, for now.");
  change(a, "[ ] T1", "[x] T1", null);
  expect((await a.json("status")).plan.signedOffBy).toEqual([]);
  await a.ok("resume", "topic");
  await a.ok("decide", "No new dependencies.");
  expect((await a.entries()).slice(-2)).toMatchObject([
    { kind: "edit", by: "user", landed: "main" },
    { kind: "ruling" },
  ]);
  expect(await a.json("handoff")).toMatchObject({ task: { id: "T2" }, brief: expect.stringContaining("for now") });
  expect(a.git("show", `${BRANCH}:README.md`)).toBe("# Sample");

  a.script.claude = [edits("for now", "until May")];
  await a.ok("draft");
  expect(a.calls.at(-2).prompt).toMatch(/A hand edit by the user.*\+- Real time, for now\./s);
  change(a, "Export in constant memory.", "Export in 200 MB.");
  const both = /Export in 200 MB.*\[x\] T1.*until May/s;
  for (const verb of ["show", "handoff"]) expect((await a.ok(verb)).stdout).toMatch(both);
  await a.ok("decide", "Keep the format.");
  await a.ok("decide", "Keep the name.");
  expect(await a.stored("implementation-plan.md")).toMatch(both);
  expect((await a.turns()).slice(-4)).toEqual(["user:edit", "bf:edit", "user:ruling", "user:ruling"]);
});

test("what main takes back, by hand or by a teammate's amendment, does not come back from this clone", async () => {
  const { a, cloneAs, merge } = await merged();
  change(a, "- Real time.", "- Real time, for now.");
  await a.ok("resume", "topic");
  await a.ok("decide", "No new dependencies.");
  change(a, ", for now", "");
  change(a, /\[ \]/g, "[x]");
  a.git("push", "-q", "origin", "main");
  await a.ok("decide", "Keep the format.");
  expect(a.plan()).not.toContain("for now");

  const b = cloneAs("b");
  await amend(b, "T2. Read in chunks.", "T2. Read by key.");
  merge((await b.json("pr")).branch);
  a.git("fetch", "-q");
  expect(ticked((await a.ok("show")).stdout)).toEqual(["T1", "T4"]);
  expect((await amend(a, "Write the manual.", "Write the guide.")).stderr).not.toContain("same lines");
  expect(ticked(a.plan())).toEqual(["T1"]);
  expect(a.plan()).toContain("Read by key.");
});

test("a revision made while the editor is open is merged with each save", async () => {
  const { a } = await planned();
  const options = { cwd: a.dir, env: a.env, packageRoot: PACKAGE_ROOT, parts: TURN_PARTS, agents: a.agents };
  await withContext(options, edit, {
    async change(path) {
      let buffer = readFileSync(path, "utf8");
      const save = (from, to) => {
        buffer = buffer.replace(from, to);
        writeFileSync(path, buffer);
      };
      a.script.claude = [edits("Write the manual.", "Write the guide.")];
      await a.ok("draft");
      save("Real time.", "Real time, for now.");
      a.script.claude = [edits("for now", "until May")];
      await a.ok("draft");
      save("constant memory", "200 MB");
    },
  });
  expect(a.plan()).toMatch(/200 MB.*Write the guide.*until May/s);
  expect(await a.stored("implementation-plan.md")).toBe(a.plan());
});

test("after the merge: the next task, the plan on a fresh clone, and a question that names bf amend", async () => {
  const { a, cloneAs } = await merged();
  change(a, "[ ] T1", "[x] T1");
  a.git("push", "-q", "origin", "main");
  await a.ok("archive");
  await a.ok("archive", "--undo");
  expect((await a.json("status")).stage).toBe("merged");
  expect(Object.values(await a.ok()).join()).toMatch(/Next: bf handoff.*T2/);

  const b = cloneAs("b");
  expect(ticked((await b.ok("show")).stdout)).toEqual(["T1"]);
  expect((await b.json("log")).session).toBe("topic");
  expect((await b.json("diff")).session).toBe("topic");
  for (const who of [a, b]) {
    const { stderr } = await who.ok("ask", "@claude", "T2 is wrong");
    expect(stderr.split("\n")[0]).toContain("`bf amend --session topic");
    expect((await who.json("status")).session).not.toBe("topic");
    expect((await who.bf("amend", "T2 is wrong")).stderr).toContain("`bf amend --session topic");
    expect((await who.bf("handoff")).stderr).toContain("`bf handoff --session topic`");
  }
});
