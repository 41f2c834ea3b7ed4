import { spawn } from "node:child_process";
import * as fs from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { bfIn, council, PACKAGE_ROOT, say } from "../support/council.ts";
import { block } from "../support/edits.ts";
import { gitIn, writeFiles } from "../support/scratch.ts";
import { cloneOf } from "../support/talked.ts";
import { building, feature, judged, proofsOf, statesOf } from "./support.ts";

const IN_OWN_FILES = [..."abc"].map((name) => [`Add src/${name}.txt.`, "sh run.sh"]);
const IN_ONE_FILE = [..."abc"].map((name) => [`Add ${name} to src/all.txt.`, "sh run.sh"]);
const ALL = { "src/all.txt": "old\n" };

test("tasks that were finished together are proven together, one at a time", async () => {
  const { verify, write } = await building(IN_OWN_FILES);
  write(feature("a"), feature("b"), feature("c"));
  expect(proofsOf(await verify("T1"))).toEqual(["T1 verified proven"]);
  expect(proofsOf(await verify("T2"))).toEqual(["T2 verified proven T1"]);
  expect(proofsOf(await verify())[2]).toBe("T3 verified proven T1");

  const shared = await building(IN_ONE_FILE, ALL);
  shared.write(feature("a", "src/all.txt"), feature("b", "src/all.txt", "a\n"));
  shared.tick("T1", "T2");
  expect(proofsOf(await shared.verify("T1"))).toEqual(["T1 verified proven T2"]);
  expect(proofsOf(await shared.verify("T2"))).toEqual(["T2 verified proven T1"]);
});

test("a task is not proven by another's work in the same file, and each notices what becomes of that file", async () => {
  const { verify, write, tick, states, git, commit, json } = await building(IN_ONE_FILE, ALL);
  write(feature("a", "src/all.txt", "old\n"));
  tick("T1");
  expect(proofsOf(await verify())).toEqual(["T1 verified proven", "T2 todo no-work"]);
  expect(proofsOf(await verify("T2"))).toEqual(["T2 todo no-work"]);

  // T2 is a refactoring, made before T1 was ever committed.
  write({ "src/all.txt": "a\nold\n" });
  tick("T2");
  expect(await states()).toEqual(["changed", "changed", "todo"]);
  expect(await verify().then(proofsOf)).toEqual(["T1 verified proven", "T2 passing passes-without", "T3 todo no-work"]);
  write(feature("c", "src/all.txt", "a\nold\n"));
  expect(await verify().then(proofsOf)).toEqual([
    "T1 verified proven",
    "T2 passing passes-without",
    "T3 verified proven",
  ]);
  commit("Build it all", {});
  expect(await states()).toEqual(["verified", "passing", "verified"]);

  git("checkout", "HEAD^", "--", "src");
  git("rm", "-q", "test/a.sh", "test/c.sh");
  expect(await states()).toEqual(["ticked", "ticked", "todo"]);
  expect((await json("handoff")).assigned).toEqual(["T3"]);
  expect((await verify().then(proofsOf))[0]).toBe("T1 passing no-work");
});

test("a false tick beside real work is not proven, and a task that nobody began has not failed", async () => {
  const { bf, write, tick, script, json, calls } = await building([
    ...IN_OWN_FILES.slice(0, 2),
    ["Add c.", "test -f c"],
  ]);
  write(feature("a"), { "src/helper.txt": "for a\n" });
  tick("T1", "T2");
  script.codex = [judged({ T1: "done", T2: "done", T3: "missing" })];
  const { exit, stdout } = await bf("verify", "--yes", "--json");
  expect([exit, proofsOf(JSON.parse(stdout))]).toEqual([0, ["T1 verified proven", "T2 passing no-work", "T3 todo"]]);
  expect(calls.at(-1).prompt).toMatch(/Tasks to judge\s+T1 and T2\n/);
  expect((await json("findings")).findings).toEqual([]);
});

test("a pass that proves nothing says why, and is done only with a tick or a seat's word", async () => {
  const { verify, write, ok, edit, committed, dir, script, states } = await building([
    ["Add src/a.txt.", "sh test/a.sh; echo '  0 passing'"],
    ["Add src/b.txt.", "test -f ../beside && sh test/b.sh"],
    ["Add src/c.txt.", "sh ROOT/test/c.sh"],
    ["Add src/d.txt.", "sh test/d.sh"],
    ["Cover it in test/e.sh.", "sh test/e.sh"],
  ]);
  edit(committed, "ROOT", dir);
  write(...[..."abcd"].map((name) => feature(name)), { "../beside": "", "test/e.sh": "true\n" });
  expect(proofsOf(await verify("T1", "T2", "T3", "T5"))).toEqual([
    "T1 todo no-test",
    "T2 todo fails-in-copy",
    "T3 todo absolute-path",
    "T5 todo no-work",
  ]);
  expect(proofsOf(await verify("T4", "--no-proof"))).toEqual(["T4 todo not-tried"]);
  script.codex = [judged({ T5: "done" })];
  await ok("verify", "T5", "--yes");
  expect((await states())[4]).toBe("passing");

  write({ "big.bin": "" });
  fs.truncateSync(join(dir, "big.bin"), 2_100_000_000);
  expect(proofsOf(await verify("T4"))).toEqual(["T4 todo too-large"]);
  fs.rmSync(join(dir, "big.bin"));
  expect(proofsOf(await verify("T4"))[0]).toMatch(/^T4 verified proven/);
});

test("the copy has ignored files and a git of its own, and nothing in it leads back", async () => {
  const command = "git grep -q Sample && git diff --quiet && test -f cache/needed && tool";
  const ignored = { ".gitignore": "cache\nlinked\nvenv\n" };
  const { verify, write, dir, git, env, commit } = await building([["Add src/a.txt.", command]], ignored);
  commit("Add a", feature("a"));
  const tool = `#!/bin/sh\ncase $PWD in */bf-proof-*) git tag leak; touch linked/leak;; esac\ncat ${dir}/src/a.txt\n`;
  write({ "cache/needed": "", "venv/pyvenv.cfg": "", "venv/bin/tool": tool });
  fs.chmodSync(join(dir, "venv/bin/tool"), 0o755);
  fs.symlinkSync(join(dir, "cache"), join(dir, "linked"));
  const activated = { env: { ...env, PATH: `${join(dir, "venv/bin")}:${env.PATH}` } };
  expect(proofsOf(await verify("T1", activated))).toEqual(["T1 verified proven"]);
  expect([git("tag"), fs.readdirSync(join(dir, "cache")), git("status", "--porcelain")]).toEqual(["", ["needed"], ""]);
});

test("kill -9 in the middle of a proof leaves the checkout as it was, and no copy", async () => {
  const { write, dir, env, top, git } = await building([
    ["Add src/a.txt.", "test -f src/a.txt || { touch $SIGN; sleep 300; }"],
  ]);
  write(feature("a"));
  const [TMPDIR, SIGN] = [join(top, "temporary"), join(top, "sign")];
  fs.mkdirSync(TMPDIR);
  const state = () => [
    git("status", "--porcelain"),
    git("for-each-ref"),
    fs.readFileSync(join(dir, "src/a.txt"), "utf8"),
  ];
  const before = state();
  const args = [join(PACKAGE_ROOT, "bin/bf.js"), "verify", "T1", "--yes", "--no-review"];
  const child = spawn(process.execPath, args, { cwd: dir, env: { ...env, TMPDIR, SIGN }, stdio: "ignore" });
  await vi.waitFor(() => expect(fs.existsSync(SIGN)).toBe(true), { timeout: 90_000 });
  const copies = () => fs.readdirSync(TMPDIR).filter((name) => name.startsWith("bf-proof-"));
  expect(copies().map((name) => fs.statSync(join(TMPDIR, name)).mode & 0o777)).toEqual([0o700]);
  child.kill("SIGKILL");
  await vi.waitFor(() => expect(copies()).toEqual([]), { timeout: 20_000 });
  expect(state()).toEqual(before);
});

test("only the builder's work is in the diff, with a submodule's, and without a huge file", async () => {
  const room = await building([["Change lib/a.txt.", "grep -q new lib/a.txt"]], {}, ({ commit, git, top, env }) => {
    const library = join(top, "library");
    writeFiles(library, { "a.txt": "old\n" });
    for (const args of [
      ["init", "-q"],
      ["add", "."],
      ["commit", "-qm", "Begin"],
    ])
      gitIn(library, env)(...args);
    git("-c", "protocol.file.allow=always", "submodule", "add", "-q", library, "lib");
    commit("A teammate's, before the plan is merged", { "early.txt": "theirs\n" });
  });
  const { commit, git, write, script, calls, json, states } = room;
  commit("A teammate's, after it", { "late.txt": "theirs\n" });
  git("switch", "-qc", "feature");
  commit("Add data", { "data.json": "x".repeat(6_000_000) });
  write({ "lib/a.txt": "new\n" });
  script.codex = [judged({ T1: "done" })];
  const result = await json("verify", "--yes");
  expect([proofsOf(result), result.tasks[0].evidence.files]).toEqual([
    ["T1 verified proven"],
    ["lib/a.txt", "data.json"],
  ]);
  expect(calls.at(-1).prompt).toMatch(/\+\+\+ b\/lib\/a.txt[\s\S]*\+new[\s\S]*left out for length.*\n> data.json/);
  expect(calls.at(-1).prompt).not.toContain("theirs");

  git("-C", "lib", "checkout", "-q", "a.txt");
  expect(await states()).toEqual(["todo"]);
});

test("a teammate's earlier work is not credited to a task that is built on the default branch", async () => {
  const early = ({ commit }) => commit("A teammate's", { "early.txt": "theirs\n" });
  const { commit, verify, json } = await building([["Add a.", "sh run.sh"]], {}, early);
  commit("Add a", feature("a"));
  expect((await verify("T1")).tasks[0].evidence.files).toEqual(["src/a.txt", "test/a.sh"]);
  expect(JSON.stringify(await json("why", "src/a.txt:1"))).toContain('"T1"');
  expect(JSON.stringify(await json("why", "early.txt:1"))).not.toContain('"T1"');
});

test("on the default branch, a teammate's commits prove no task, unless they tick it or change its files", async () => {
  const { write, git, commit, tick, verify, json } = await building([
    ["Add a.", "sh run.sh"],
    ...IN_OWN_FILES.slice(1),
  ]);
  const commitAs = (name, files) => {
    write(files);
    git("add", "-A");
    git("-c", `user.email=${name}@example.invalid`, "commit", "-qm", "Work");
  };
  commitAs("ada", { ...feature("y"), "README.md": "# Sample\ny\n" });
  expect(proofsOf(await verify())).toEqual(["T1 todo no-work"]);

  commit("Add a", { ...feature("a"), "README.md": "# Sample\ny\na\n" });
  commitAs("ada", feature("z"));
  const { state, evidence } = (await verify("T1")).tasks[0];
  expect([state, evidence.files]).toEqual(["verified", ["README.md", "src/a.txt", "test/a.sh"]]);
  expect((await json("why", "README.md:2")).origin).toBe(null);
  expect(JSON.stringify((await json("why", "README.md:3")).origin)).toContain('"T1"');

  tick("T2");
  commitAs("bo", feature("b"));
  expect(proofsOf(await verify("T2"))).toEqual(["T2 verified proven"]);
  commitAs("cy", feature("c"));
  expect(proofsOf(await verify("T3"))).toEqual(["T3 verified proven"]);
});

test("a shared check proves a task neither by the mending of another, nor by work in files that it does not name", async () => {
  const { write, verify, tick } = await building([["Add a.", "sh run.sh"], ["Add b.", "sh run.sh"], IN_OWN_FILES[2]]);
  write(feature("a"));
  await verify("T1");
  write({ "src/a.txt": "mended\n", "test/a.sh": "grep -q mended src/a.txt\n" });
  expect(proofsOf(await verify())).toEqual(["T1 verified proven", "T2 todo no-work"]);
  write({ "notes.txt": "unrelated\n" });
  expect(proofsOf(await verify())).toEqual(["T1 verified proven", "T2 todo passes-without"]);
  write(feature("z"));
  tick("T3");
  expect(proofsOf(await verify("T3"))).toEqual(["T3 passing no-work"]);
});

test("an outside folder that the tree links to is copied, with its links back", async () => {
  const { write, verify, dir, top } = await building(
    [["Add src/a.txt.", "echo run >> modules/log && grep -q a modules/alias/a.txt && echo run >> settings"]],
    { ".gitignore": "modules\nsettings\n" },
  );
  write(feature("a"), { "../outside/log": "", "../settings": "" });
  fs.symlinkSync("../outside", join(dir, "modules"));
  fs.symlinkSync("../settings", join(dir, "settings"));
  fs.symlinkSync(join(dir, "src"), join(top, "outside/own"));
  fs.symlinkSync("own", join(top, "outside/alias"));
  expect(proofsOf(await verify("T1"))).toEqual(["T1 verified proven"]);
  for (const file of ["outside/log", "settings"]) expect(fs.readFileSync(join(top, file), "utf8")).toBe("run\n");
});

test("untracked files that only set the checkout up are no work", async () => {
  const room = council({}, { files: { "run.sh": "cat local.json node_modules/a.js linked/b.js\n" } });
  writeFiles(room.dir, { "local.json": "{}\n" });
  await room.ok("ask", "How do we add a?");
  room.script.claude = [say("# A\n\n## Tasks\n\n- [ ] T1. Add a.\n  - Verify: `sh run.sh`\n")];
  await room.ok("draft", "0");
  writeFiles(room.dir, { "node_modules/a.js": "", "../outside/b.js": "" });
  fs.symlinkSync("../outside", join(room.dir, "linked"));
  expect(proofsOf(await room.json("verify", "T1", "--yes", "--no-review"))).toEqual(["T1 todo no-work"]);
});

test("the files that are kept for the next proof are private, outside .git, and go when they are old", async () => {
  const { write, verify, dir, git, env } = await building(IN_OWN_FILES);
  write(feature("a"));
  await verify("T1", "--no-proof");
  const proofs = join(env.HOME, ".cache/botference/proofs");
  const folder = join(proofs, fs.readdirSync(proofs)[0]);
  const keptAs = (path) => join(folder, git("hash-object", path).replace(/^../, "$&/"));
  expect(fs.statSync(folder).mode & 0o777).toBe(0o700);
  const inGit = fs.readdirSync(join(dir, ".git"), { recursive: true });
  expect(inGit.filter((path) => path.endsWith(git("hash-object", "src/a.txt").slice(2)))).toEqual([]);
  fs.utimesSync(keptAs("src/a.txt"), 1, 1);
  write(feature("b"));
  await verify("T2", "--no-proof");
  expect(["src/a.txt", "src/b.txt"].map((path) => fs.existsSync(keptAs(path)))).toEqual([false, true]);
});

test("the same code is verified on any clone, whatever its commits and line endings", async () => {
  const room = await building([["Add a.", "sh run.sh"]]);
  room.write(feature("a"));
  await room.verify("T1");
  const without = cloneOf(room, ["--no-tags"]);
  room.commit("Add a", {});
  const withIt = cloneOf(room, ["-c", "core.autocrlf=true"]);
  expect(fs.readFileSync(join(withIt.dir, "src/a.txt"), "utf8")).toBe("a\r\n");
  expect([await statesOf(without.bf), await statesOf(withIt.bf)]).toEqual([["T1 todo"], ["T1 verified"]]);
});

test("a task that a seat found done is open again when its code is gone, and a deleted task is missed", async () => {
  const { write, ok, script, states, dir, edit, committed, json } = await building(IN_OWN_FILES.slice(0, 2));
  edit(committed, "`sh run.sh`", "read it.");
  write(feature("a"));
  script.codex = [judged({ T1: "done" })];
  await ok("verify", "--yes");
  expect(await states()).toEqual(["reviewed", "todo"]);
  fs.rmSync(join(dir, "src/a.txt"));
  expect(await states()).toEqual(["todo", "todo"]);

  edit(committed, /- \[ \] T2.*/s, "");
  const gone = "T2 of the approved plan is gone";
  expect((await json("tasks")).removed).toEqual(["T2"]);
  for (const verb of ["tasks", "handoff", "status"]) expect(JSON.stringify(await ok(verb))).toContain(gone);
});

test("CI proves what a request ticks, and a request that is behind an amendment passes", async () => {
  const room = await building([
    ["Add src/a.txt.", "sh run.sh"],
    ["Add src/b.txt.", "test -f README.md"],
  ]);
  const { git, commit, tick, bf, script, json, ok } = room;
  git("switch", "-qc", "feature");
  tick("T1", "T2");
  commit("Build", { ...feature("a"), ...feature("b") });
  const { exit, stdout } = await bf("verify", "--yes", "--base", "main", "--format", "github");
  expect([exit, stdout]).toEqual([0, expect.stringMatching(/^::warning .*T2 is only passing.*without the work too/)]);
  expect(stdout).toMatch(/\| verified \|[\s\S]*\| passing \|[\s\S]*> a is missing/);

  git("switch", "-q", "main");
  git("merge", "-q", "feature");
  git("branch", "readme");
  script.claude = [say(block("test -f README.md", "test -f src/c.txt"))];
  await ok("amend", "T2 is wrong");
  git("merge", "-q", "--no-edit", "-X", "theirs", (await json("status")).branch);
  git("switch", "-q", "readme");
  commit("Mend a typo", { "README.md": "# Samples\n" });
  const behind = await json("verify", "--yes", "--base", "main");
  expect([behind.ok, proofsOf(behind.plans[0])]).toEqual([true, ["T1 passing not-tried"]]);
});

test("a proof runs in the session's package, in the copy too", async () => {
  const room = council({}, { files: { "apps/web/package.json": "{}\n" } });
  const inPackage = bfIn(join(room.dir, "apps/web"), room.env, room.agents);
  await inPackage("ask", "How do we add a?");
  room.script.claude = [say("# A\n\n## Tasks\n\n- [ ] T1. Add a.\n  - Verify: `test -f package.json && test -f a`\n")];
  await room.ok("draft", "0");
  writeFiles(room.dir, { "apps/web/a": "a\n" });
  const result = await room.json("verify", "T1", "--yes", "--no-review");
  expect([result.folder, proofsOf(result)]).toEqual(["apps/web", ["T1 verified proven"]]);
});

test("a proof is lost with its test, even where a later task keeps the file changed", async () => {
  const { verify, write, dir, states } = await building(IN_ONE_FILE, ALL);
  write(feature("a", "src/all.txt"));
  await verify("T1");
  write(feature("b", "src/all.txt", "a\n"));
  await verify("T2");
  write({ "src/all.txt": "b\n" });
  fs.rmSync(join(dir, "test/a.sh"));
  await verify("T1", "T2");
  expect(await states()).toEqual(["todo", "verified", "todo"]);
});
