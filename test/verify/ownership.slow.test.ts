import { expect, test } from "vitest";
import { say } from "../support/council.ts";
import { writeFiles } from "../support/scratch.ts";
import { talked } from "../support/talked.ts";
import { building, feature, judged, proofsOf } from "./support.ts";

const NO_FILES = [..."ab"].map((name) => [`Add ${name}.`, "sh run.sh"]);

test("unrelated code and its test prove no task that names no file", async () => {
  const { write, verify, json, script, tick, states } = await building(NO_FILES);
  write(feature("z"));
  expect(proofsOf(await verify())).toEqual(["T1 todo unclear-work", "T2 todo unclear-work"]);

  // A claim stands only until a seat has read the work.
  script.codex = [judged({ T1: "missing" })];
  expect(proofsOf(await json("verify", "T1", "--yes"))).toEqual(["T1 todo unclear-work"]);
  tick("T1");
  await verify("T1");
  expect(await states()).toEqual(["passing", "todo"]);
  expect(JSON.stringify((await json("why", "src/z.txt:1")).origin)).not.toContain("T1");
});

test("with no tick and no seat, the next task is proven by a new file that is called after it alone", async () => {
  const rows = ["login page", "logout page", "profile"].map((what) => [`Add a ${what}.`, "sh run.sh"]);
  const { write, verify, states } = await building(rows);
  write(feature("page"));
  await verify();
  expect(await states()).toEqual(["todo", "todo", "todo"]);
  write(feature("login"));
  await verify();
  expect(await states()).toEqual(["verified", "todo", "todo"]);
  await verify();
  expect(await states()).toEqual(["verified", "todo", "todo"]);
});

test("a note does not begin a task that names no code, but other work does", async () => {
  const { write, verify } = await building([["Add a login page.", "sh test/login.sh"]]);
  write({ "NOTES.md": "Ask about cookies.\n" });
  expect(await verify()).toMatchObject({ failed: [], exit: 0 });
  write({ "src/pages.txt": "half\n" });
  expect(await verify()).toMatchObject({ failed: ["T1"], exit: 1 });
});

test("a tick does not give a task the code that another task names", async () => {
  const { write, verify, tick } = await building([NO_FILES[0], ["Add src/b.txt.", "sh run.sh"]]);
  write(feature("b"));
  tick("T1");
  expect(proofsOf(await verify("T1"))).toEqual(["T1 passing unclear-work"]);
  expect((await verify("T2")).tasks[0].state).toBe("verified");
});

test("work that was guessed for one task is still free for the task that it belongs to", async () => {
  const { write, verify, states } = await building(NO_FILES);
  write(feature("b"));
  await verify();
  expect(proofsOf(await verify("T2"))).toEqual(["T2 verified proven"]);
  await verify();
  expect(await states()).toEqual(["todo", "verified"]);
});

test("of two ticked tasks with one check, only the one that a seat finds built is verified", async () => {
  const { write, verify, json, script, tick, git, commit } = await building(NO_FILES);
  git("switch", "-qc", "feature");
  write(feature("a"));
  tick("T1", "T2");
  commit("Build one, and tick two", {});
  const unclear = ["T1 passing unclear-work", "T2 passing unclear-work"];
  expect(proofsOf((await json("verify", "--yes", "--base", "main")).plans[0])).toEqual(unclear);
  expect(proofsOf(await verify())).toEqual(unclear);
  script.codex = [judged({ T1: "done", T2: "missing" })];
  expect(proofsOf(await json("verify", "--yes"))).toEqual(["T1 verified proven", "T2 passing unclear-work"]);

  write(feature("b"));
  expect((await verify()).tasks.map(({ state }) => state)).toEqual(["verified", "verified"]);
});

test("a bare verify takes every task that was built, ticked or not, and fails none that was not", async () => {
  const rows = [..."abcd"].map((name) => [`Add src/${name}.txt.`, `sh test/${name}.sh`]);
  const { write, verify, ok } = await building(rows);
  write(feature("a"), feature("b"), feature("c"));
  const three = await verify();
  expect([three.tasks.map(({ id, state }) => `${id} ${state}`), three.next, three.exit]).toEqual([
    ["T1 verified", "T2 verified", "T3 verified"],
    "T4",
    0,
  ]);

  const noise = "seq 30; echo; echo d is missing";
  write(feature("d"), { "test/d.sh": `test -f src/d.txt || { ${noise}; exit 1; }\n` });
  const { stdout, stderr } = await ok("verify", "--yes", "--no-review");
  expect(stdout).toMatch(/was expected. It ended with:\n +│ 27\n(.*\n){3} +│ d is missing\n4 tasks/);
  expect(stdout.match(/was expected/g)).toHaveLength(1);
  expect(stderr).toMatch(/without the work, as it should[\s\S]*Every task is done.*\nNext: bf sync/);
});

test("unticked tasks that share a file are told apart by a seat", async () => {
  const rows = [..."abc"].map((name) => [`Add ${name} to src/all.txt.`, name === "c" ? "sh test/c.sh" : "sh run.sh"]);
  const { write, json, script, calls, states } = await building(rows, { "src/all.txt": "old\n" });
  write(feature("a", "src/all.txt"), feature("b", "src/all.txt", "a\n"));
  script.codex = [judged({ T1: "done", T2: "done" })];
  expect((await json("verify", "--yes")).failed).toEqual([]);
  expect(calls.at(-1).prompt).toMatch(/Tasks to judge\s+T1 and T2\n/);
  expect(await states()).toEqual(["verified", "verified", "todo"]);
});

test("a teammate's later commits on the default branch are neither shown to the seat nor credited", async () => {
  const room = await building([["Add a to src/all.txt.", "sh run.sh"]], { "src/all.txt": "old\n" });
  const { write, git, commit, verify, json, script, calls } = room;
  const far = "1\n2\n3\n4\n";
  commit("Add a", feature("a", "src/all.txt", `old\n${far}`));
  write(feature("theirs"), { "src/all.txt": `theirs\nold\n${far}a\n` });
  git("add", "-A");
  git("-c", "user.email=teammate@example.invalid", "commit", "-qm", "Other work");
  write({ "src/all.txt": `theirs\nold\n${far}a\nmore\n` });
  expect(proofsOf(await verify("T1"))).toEqual(["T1 todo unclear-work"]);

  script.codex = [judged({ T1: "done" })];
  expect(proofsOf(await json("verify", "T1", "--yes"))).toEqual(["T1 verified proven"]);
  expect(calls.at(-1).prompt).toMatch(/\n\+a\n[\s\S]*\n\+more\n/);
  expect(calls.at(-1).prompt).not.toContain("theirs");
  expect((await json("why", "src/all.txt:1")).origin).toBe(null);
  expect(JSON.stringify((await json("why", "src/all.txt:7")).origin)).toContain('"T1"');
});

test("a task with no command says how it could be proven", async () => {
  const { write, ok, edit, committed } = await building([["Add src/a.txt.", "sh run.sh"]]);
  edit(committed, "`sh run.sh`", "read it.");
  write(feature("a"));
  expect((await ok("verify", "--no-review")).stdout).toMatch(/No command checks T1, .*bf amend/);
});

const FROM_PLAN_MODE = `# Features

## Steps

1. Add src/a.txt.
2. Add src/b.txt.

## Verification

- \`sh test/all.sh check\`
`;

test.each(["one at a time", "at once"])("a closing check is proven by the whole plan's work, built %s", async (how) => {
  const room = await talked({ claude: [say(FROM_PLAN_MODE)] });
  await room.ok("draft", "0");
  const verify = (verdicts) => {
    room.script.codex = [judged(verdicts)];
    return room.json("verify", "--yes");
  };
  writeFiles(room.dir, { "src/a.txt": "a\n", "test/all.sh": "test -f src/a.txt\n" });
  if (how === "one at a time") expect(proofsOf(await verify({ T1: "done" }))).toEqual(["T1 reviewed"]);
  writeFiles(room.dir, { "src/b.txt": "b\n" });
  const result = await verify({ T1: "done", T2: "done", T3: "done" });
  expect(proofsOf(result)).toEqual(["T1 reviewed", "T2 reviewed", "T3 verified proven"]);
});
