import { expect, test } from "vitest";
import { agree, fail, finding, planText, say } from "../support/council.ts";
import { opened, PLAN, REVIEW, terminal } from "./support.ts";

const RESPONSES = [
  { finding: "F1", action: "fixed", why: "1,000 rows, per R1. See F2." },
  { finding: "F2", action: "disputed", why: "It is a day's work." },
  { finding: "F3", action: "no-reply" },
];

/** A request with a blocking line comment, a question, thanks, and an approval. */
async function commented() {
  const author = await opened();
  const { site, ok, script, calls } = author;
  await ok("decide", "Keep chunks small, says F9");
  site.review("reviewer", "REQUEST_CHANGES", "", [{ line: 9, body: "How large?" }]);
  site.comment("reviewer", "Is it worth it?");
  site.comment("second", "Thanks! :+1:");
  site.review("second", "APPROVED", "Looks good.");
  script.claude = [say(planText("Read 1,000 rows."), { responses: RESPONSES })];
  calls.length = 0;
  return author;
}

test("a round takes two calls and one yes, and what is posted can be read without the talk", async () => {
  const { site, bf, ok, json, calls, bare, git } = await commented();
  const state = () => [git("rev-parse", "plan/export"), bare("rev-parse", REVIEW), calls.length, site.replies()];
  const before = state();
  expect(await json("pr", "answer", "--dry-run")).toMatchObject({ comments: { length: 3 }, replies: [] });
  expect(state()).toEqual(before);

  const unasked = await bf("pr", "answer");
  expect(unasked).toMatchObject({ exit: 2, stderr: expect.stringContaining("bf pr answer --yes") });
  expect(unasked.stdout).toMatch(/-Read in chunks.\n\+Read 1,000 rows.\n.*Needs no reply.*\*\*Fixed\*\*/s);
  // The commit does not exist yet, so there is nothing to link.
  expect(unasked.stdout).toContain("**Fixed** in this version.");
  expect(unasked.stderr.match(/^Session export$/gm)).toHaveLength(1);
  expect(calls.map(({ seat }) => seat)).toEqual(["claude", "codex"]);
  expect(calls[0].prompt).toContain("F1, F2 and F3 is posted word for word");
  expect((await bf("pr", "answer", terminal("n"))).exit).toBe(1);
  expect(state().slice(1)).toEqual([before[1], 2, []]);

  const asker = terminal("y");
  let shown = "";
  asker.stderr.on("data", (text) => {
    shown += text;
  });
  expect((await bf("pr", "answer", asker)).exit).toBe(0);
  expect(shown.match(/.*\[y\/N\]/g)).toEqual([expect.stringContaining("Publish this version and post 2 replies?")]);
  expect(bare("show", `${REVIEW}:${PLAN}`)).toContain("Read 1,000 rows.");
  expect(bare("rev-parse", `${REVIEW}~`)).toBe(before[1]);
  expect(site.replies()).toEqual([
    expect.stringMatching(
      /> 1,000 rows, per R1. See F2.\n\n- R1 is the author's ruling: Keep chunks small, says F9\n- F2 is a reviewer's comment: Is it worth it\?$/,
    ),
    expect.stringContaining("**Disputed.**"),
  ]);

  const after = state();
  expect((await ok("pr", "answer")).stdout).toMatch(/No new comments.*No answer waits/s);
  expect([state(), (await json("pr", "status")).unanswered]).toEqual([after, []]);
});

test("a round that failed goes on without asking the lead again, and a blocker stops it until it is mended", async () => {
  const { site, bf, json, script, calls } = await commented();
  script.codex = [fail("quota"), say("No.", { findings: [finding("blocker", "It loses rows")] })];
  expect(await bf("pr", "answer", "--yes")).toMatchObject({ exit: 1, stderr: expect.stringContaining("@codex") });
  const blocked = await bf("pr", "answer", "--yes", "--json");
  expect(blocked).toMatchObject({ exit: 1, stdout: "", stderr: expect.stringContaining("F4, @codex: It loses rows") });
  expect([calls.map(({ seat }) => seat), site.replies()]).toEqual([["claude", "codex", "codex"], []]);

  expect(await json("pr", "answer", "--yes")).toMatchObject({
    replies: [{ status: "posted" }, { status: "posted" }],
    noReply: ["F3"],
  });
  expect(calls).toHaveLength(5);
});

test("whoever requests changes gets a reply, and a description spells out its labels", async () => {
  const { site, ok, script } = await commented();
  const responses = RESPONSES.map(({ finding }) => ({ finding, action: "no-reply" }));
  script.claude = [agree("Nothing to change.", { responses, decisions: [{ choice: "Do as R1 says" }] })];
  await ok("pr", "answer", "--yes");
  expect(site.replies()).toEqual([expect.stringContaining("**Acknowledged.**")]);
  expect(site.pull.body).toContain("## Labels\n\n- R1 is the author's ruling: Keep chunks small");
});

test("a round that was interrupted goes on, and leaves later talk paused", async () => {
  const { site, bf, ok, script, calls } = await opened();
  await ok("finalize");
  site.comment("reviewer", "Is it worth it?");
  const ctrlC = new AbortController();
  script.codex = [() => ctrlC.abort() ?? fail("interrupted")];
  const interrupted = await bf("pr", "answer", "--yes", { signal: ctrlC.signal });
  expect(interrupted).toMatchObject({ exit: 130, stderr: expect.stringContaining("`bf pr answer` goes on") });
  expect(interrupted.stderr).not.toContain("bf continue");
  script.claude = [say("Over to Codex.", { next: "codex" })];
  expect((await ok("ask", "@claude", "--turns", "0", "And retries?")).stderr).toContain("budget is spent");

  calls.length = 0;
  await ok("pr", "answer", "--yes");
  expect([calls.map(({ seat, task }) => `${seat} ${task}`), site.replies().length]).toEqual([["codex verify"], 1]);
  expect((await ok("status")).stderr).toContain("Next: bf pr status");

  Object.assign(site.pull, { state: "closed", merged: true });
  expect(await bf("pr", "answer")).toMatchObject({ exit: 1, stderr: expect.stringMatching(/is merged.*bf amend/s) });
});

test("a teammate's unfinished round does not hold up the next", async () => {
  const { site, bf, ok, script, clone } = await opened();
  site.comment("reviewer", "Is it worth it?");
  script.codex = [fail("quota")];
  expect((await bf("pr", "answer", "--yes")).exit).toBe(1);
  await ok("pr");
  site.comment("reviewer", "Who runs it?");
  const teammate = clone();
  await teammate.ok("resume", "export");
  await teammate.ok("pr", "answer", "--yes");
  expect([teammate.calls.length, site.replies().length]).toEqual([2, 2]);
});
