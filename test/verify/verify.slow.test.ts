import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { listTasks } from "../../src/session/queries/tasks.ts";
import { withContext } from "../../src/session/with-context.ts";
import { TURN_PARTS } from "../../src/turn-parts.ts";
import { verify } from "../../src/verify/verify.ts";
import { agree, bfIn, fail, PACKAGE_ROOT, say } from "../support/council.ts";
import { block } from "../support/edits.ts";
import { writeFiles } from "../support/scratch.ts";
import { cloneOf, objects } from "../support/talked.ts";
import { finalized, judged, PLAN, statesOf, terminal } from "./support.ts";

const runs = ({ top }) =>
  existsSync(join(top, "ran")) ? readFileSync(join(top, "ran"), "utf8").split("\n").length - 1 : 0;

test("after a squash merge, a false tick fails, and every command tells the same story", async () => {
  const room = await finalized();
  const { bf, ok, json, dir, git, edit, commit, committed, script, calls } = room;
  room.squash();
  commit("Greet", { "src/hello.txt": "hello, committed\n" });
  writeFiles(dir, { "notes.txt": "untracked words\n", "README.md": "# Sample, uncommitted\n" });
  for (const id of ["T1", "T2", "T4"]) edit(committed, `[ ] ${id}`, `[x] ${id}`);
  expect(await statesOf(bf)).toEqual(["T1 ticked", "T2 ticked", "T3 todo", "T4 ticked"]);

  const refused = await bf("verify");
  expect([refused.exit, runs(room)]).toEqual([2, 0]);
  expect(refused.stderr).toMatch(/cat src\/bye.txt[\s\S]*--yes/);

  const before = [git("status", "--porcelain"), git("rev-parse", "HEAD")];
  script.codex = [
    judged({ T1: "different", T2: "done", T3: "missing", T4: "done" }, { unasked: ["README.md:1: notes"] }),
  ];
  const verified = await bf("verify", "--yes");
  expect([verified.exit, runs(room), existsSync(join(dir, "prose-ran"))]).toEqual([1, 1, false]);
  expect(verified.stdout).toMatch(/T1 +verified[\s\S]*@codex's opinion: different[\s\S]*T2 +failed[\s\S]*No such file/);
  expect([git("status", "--porcelain"), git("rev-parse", "HEAD")]).toEqual(before);

  const { prompt, mode } = calls.at(-1);
  expect(mode).toBe("new");
  for (const part of ["+hello, committed", "+untracked words", "+# Sample, uncommitted"])
    expect(prompt).toContain(part);
  for (const part of [".botference", "How should exports work?"]) expect(prompt).not.toContain(part);

  const states = ["T1 verified", "T2 failed", "T3 waiting", "T4 verified"];
  const [tasks, status, handoff, show] = await Promise.all(["tasks", "status", "handoff", "show"].map((v) => json(v)));
  for (const told of [tasks.tasks, status.tasks.states, handoff.tasks, show.tasks.states]) {
    expect(told.map(({ id, state }) => `${id} ${state}`)).toEqual(states);
  }
  expect(status).toMatchObject({ stage: "merged", openBlockers: 0, tasks: { next: { id: "T2" } } });
  expect(show.text).toContain("[x] T1");
  expect((await json("show", "checkpoint")).text).toMatch(/2 of 4 tasks done.*## Next task\n\n> - \[x\] T2/s);
  expect(handoff.brief).toMatch(
    /Do T2,[\s\S]*though it is ticked[\s\S]*> cat: src\/bye.txt[\s\S]*bf verify T2[\s\S]*bf amend/,
  );
  expect(tasks.tasks[0].evidence).toMatchObject({
    commit: before[1],
    dirty: true,
    files: ["src/hello.txt"],
  });
  expect((await ok()).stderr).toContain("Next: bf handoff to mend T2");
  expect(await ok("check", "--format", "github")).toMatchObject({
    stderr: expect.stringContaining("T2 is ticked, but"),
  });
  expect((await json("handoff", "--all")).assigned).toEqual(["T2", "T3"]);
  expect(await json("handoff", "3", "T2")).toMatchObject({ assigned: ["T2", "T3"], warnings: [] });

  // A later reading replaces the earlier one's findings, and the user can waive one without reopening the session.
  const ledger = async () => (await json("findings")).findings.map(({ title, state }) => `${state}: ${title}`);
  writeFiles(dir, { "src/bye.txt": "bye\n" });
  script.claude = [judged({ T2: "done", T3: "done" })];
  await ok("verify", "T2", "T3", "@claude", "--yes");
  await ok("waive", "F1", "Good enough");
  expect(await ledger()).toEqual([
    "waived: T1 was built differently",
    "closed: No task asked for this: README.md:1: notes",
  ]);
  expect((await json("status")).stage).toBe("merged");

  edit(committed, "the farewell", "a farewell");
  expect(await statesOf(bf)).toEqual(["T1 verified", "T2 stale", "T3 stale", "T4 verified"]);
});

test("consent is for the exact text, in one plan, on this clone, and at a terminal", async () => {
  const room = await finalized();
  const { bf, edit, workingCopy, dir, env, agents } = room;
  const at = async (answer) => {
    const { host, shown } = terminal(answer);
    await bf("verify", "T1", "--no-review", host);
    return [/three times.*earlier code.*\[y\/N\]/s.test(shown()), runs(room)];
  };
  await bf("verify", "T1", "--no-review", "--yes");
  expect(await at("n")).toEqual([true, 1]);
  expect(await at("y")).toEqual([true, 2]);
  expect(await at("n")).toEqual([false, 3]);
  expect([(await bf("verify", "T1")).exit, runs(room)]).toEqual([2, 3]);

  const options = { cwd: dir, env, agents, packageRoot: PACKAGE_ROOT, parts: TURN_PARTS };
  expect((await withContext(options, verify, { tasks: ["T1"], review: false })).json).toMatchObject({
    ok: false,
    notRun: ["T1"],
  });
  expect([(await withContext(options, listTasks)).json.next, runs(room)]).toEqual(["T1", 3]);

  edit(workingCopy, "grep -q", "grep  -q");
  expect(await at("")).toEqual([true, 3]);

  await room.ok("new");
  await room.ok("ask", "How do we greet again?");
  room.script.claude = [say(PLAN)];
  await room.ok("draft", "0");
  expect(await at("n")).toEqual([true, 3]);
});

test("on a fresh clone it records, is continued after a failure, and never takes doubt for done", async () => {
  const room = await finalized();
  room.squash();
  room.git("branch", "-D", room.branch);
  room.edit(room.committed, "[ ] T4", "[x] T4");
  room.commit("Tick T4", {});
  const { dir, git, bf: nobody } = cloneOf(room);
  writeFiles(dir, { "src/hello.txt": "hello\n" });
  expect((await nobody("show")).stdout).toBe(PLAN.replace("[ ] T4", "[x] T4"));
  const unrecorded = await nobody("verify", "T1", "--yes", "--json");
  expect(JSON.parse(unrecorded.stdout)).toMatchObject({ recorded: false, tasks: [{ id: "T1", state: "verified" }] });
  expect([unrecorded.exit, unrecorded.stderr]).toEqual([0, expect.stringContaining("not recorded")]);
  expect((await statesOf(nobody))[0]).toBe("T1 todo");

  const bf = bfIn(dir, room.env, room.agents);
  room.script.codex = [
    fail("server"),
    say("All good, surely."),
    agree("Here.", {
      tasks: [
        { task: "t1", verdict: "done", at: "src/hello.txt:1" },
        { task: "T3", verdict: "done" },
      ],
    }),
  ];
  const cut = await bf("verify", "T1", "T3", "--yes");
  expect([cut.exit, cut.stderr]).toEqual([1, expect.stringContaining("Next: bf continue")]);
  expect(await bf("continue")).toMatchObject({ exit: 0, stderr: expect.stringContaining("does not count as done") });
  expect(room.calls.at(-1)).toMatchObject({ mode: "resume", prompt: expect.not.stringContaining("## The plan") });
  expect(await statesOf(bf)).toEqual(["T1 verified", "T2 todo", "T3 waiting", "T4 ticked"]);
  expect((await bf("findings")).exit).toBe(0);
  expect((await bf("sync", "--session", room.session)).exit).toBe(0);
  const teammate = cloneOf(room, ["--no-tags"]);
  writeFiles(teammate.dir, { "src/hello.txt": "hello\n" });
  expect((await statesOf(teammate.bf))[0]).toBe("T1 verified");
  expect(JSON.parse((await bf("sessions", "--json")).stdout).sessions[0].stage).toBe("merged");
  expect(git("status", "--porcelain")).toBe("?? src/");
});

test("a diff that is too large is named, and a waived finding comes back when its file is touched", async () => {
  const risk = { severity: "major", title: "hello.txt:1 is read by old clients" };
  const room = await finalized(PLAN, [objects(risk)]);
  await room.ok("waive", "F1", "They are gone");
  expect((await room.ok("handoff")).stdout).toMatch(/## Waived findings[^#]*old clients[^#]*They are gone/);
  expect((await room.json("handoff", "T2")).risks).toEqual([]);

  writeFiles(room.dir, { "src/hello.txt": "hello\n", "data.csv": "a,b\n".repeat(100_000) });
  room.script.codex = [judged({ T1: "done", T4: "missing" })];
  const { stderr } = await room.ok("verify", "--yes");
  expect(stderr).toMatch(/too large.*data\.csv/);
  expect(stderr).toMatch(/touches src\/hello.txt, where F1 was waived/);
  expect(room.calls.at(-1).prompt).toMatch(/F1 is waived[\s\S]*\+hello[\s\S]*left out for length.*\n> data\.csv/);
});

test("in CI the commands are the base's, and a change to the plan beyond ticks fails", async () => {
  const room = await finalized();
  const { git, edit, commit, committed, top } = room;
  room.squash();
  git("switch", "-qc", "feature");
  // The tick comes with another bullet and a blank line, as from a formatter.
  edit(committed, "- [ ] T1", "\n* [x] T1");
  commit("Greet", { "src/hello.txt": "hello\n" });
  const page = join(top, "summary.md");
  const { bf, dir, git: cloned } = cloneOf(room);
  const env = { PATH: room.env.PATH, GITHUB_BASE_REF: "main", GITHUB_STEP_SUMMARY: page };
  const ci = () => bf("verify", "--yes", "--format", "github", { env });
  expect(await ci()).toMatchObject({ exit: 0, stdout: expect.stringMatching(/\| T1\. .* \| verified \|/) });

  const cheat = readFileSync(join(dir, committed), "utf8")
    .replace("[ ] T2", "[x] T2")
    .replace("cat src/bye.txt", "touch cheated");
  writeFileSync(join(dir, committed), cheat);
  const { exit, stdout } = await ci();
  expect([exit, existsSync(join(dir, "cheated"))]).toEqual([1, false]);
  expect(stdout).toContain(`::error file=${committed},line=1,title=bf verify%3A plan changed::`);
  expect(stdout).toContain(`::error file=${committed},line=11,title=bf verify%3A T2::cat src/bye.txt exited with 1%0A`);
  expect(readFileSync(page, "utf8")).toMatch(/\| T2\. .* \| failed \|/);
  expect(cloned("branch", "--format=%(refname:short)")).toBe("feature");
  expect(await bf("verify", "--yes", "--base", "nowhere")).toMatchObject({ exit: 2 });
});

test("a check that the builder rewrote is named, and a finding leaves with its task", async () => {
  const room = await finalized();
  room.squash();
  room.script.codex = [judged({ T3: "partly" }, { unasked: ["A logo"] })];
  await room.ok("verify", "T3");
  expect((await room.json("status")).openFindings).toBe(2);
  expect((await room.json("tasks")).unapproved).toEqual([]);

  room.edit(room.committed, "cat src/bye.txt", "true");
  room.edit(room.committed, /- \[ \] T3.*?Depends: T2\n/s, "");
  room.script.codex = [judged({ T2: "done" })];
  expect((await room.ok("verify", "T2", "--yes")).stderr).toContain("T2 is not the one that was approved");
  expect((await room.json("tasks")).unapproved).toEqual(["T2"]);
  expect((await room.json("status")).openFindings).toBe(0);
});

test("in CI an amendment passes by what it holds, whatever its branch is called", async () => {
  const room = await finalized();
  const { git, edit, commit, committed } = room;
  room.squash();
  edit(committed, "[ ] T2", "[x] T2");
  commit("Claim T2", {});
  room.script.claude = [say(block("cat src/bye.txt", "test -f src/bye.txt"))];
  await room.ok("amend", "T2 is wrong");
  expect((await room.json("tasks")).unapproved).toEqual([]);
  git("switch", "-qc", "plan/code", (await room.json("status")).branch);
  const ci = async () => JSON.parse((await room.bf("verify", "--yes", "--base", "main", "--json")).stdout);
  expect(await ci()).toMatchObject({ ok: true, plans: [{ changed: false, amended: true, tasks: [] }] });

  edit(committed, "test -f src/bye.txt", "true");
  expect(await ci()).toMatchObject({ ok: false, plans: [{ changed: true }] });
  git("checkout", "--", ".");
  commit("Slip code in", { "src/bye.txt": "bye\n" });
  expect(await ci()).toMatchObject({ ok: false, plans: [{ changed: true, amended: false }] });
});
