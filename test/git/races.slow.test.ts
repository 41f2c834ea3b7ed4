import { execFile } from "node:child_process";
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import which from "which";
import { scratchDir } from "../support/scratch.ts";
import { expectCleanFsck, hook, open, refusal, started, until, userState, workers } from "./support.ts";
import { seqs, turn } from "./turns.ts";

const upTo = (count) => Array.from({ length: count }, (_, index) => index);

test.each([false, true])("racing processes keep every turn (checked out: %s)", async (checkedOut) => {
  const place = await started();
  if (checkedOut) place.git("switch", "-q", "plan/topic");
  const start = workers(place);
  const count = checkedOut ? 4 : 8;
  const results = await Promise.all(upTo(count).map((index) => start("append", 1 + index * 2, 2).done));
  expect(results).toMatchObject(upTo(count).map(() => ({ status: 0, stderr: "" })));
  expect(seqs(await place.branch.read())).toEqual(upTo(1 + count * 2));
  expect(place.git("rev-list", "--count", "main..plan/topic")).toBe(`${1 + count * 2}`);
  expect(place.git("status", "--porcelain")).toBe("");
  expectCleanFsck(place);
});

test("git gc meanwhile loses nothing", async () => {
  const place = await started();
  const before = userState(place);
  let appending = true;
  const collecting = (async () => {
    while (appending) await promisify(execFile)("git", ["gc", "-q"], { cwd: place.dir, env: place.env });
  })();
  for (const seq of upTo(15)) await place.branch.commit(() => turn(seq + 1));
  appending = false;
  await collecting;
  expect(seqs(await place.branch.read())).toEqual(upTo(16));
  expect(userState(place)).toEqual(before);
  expectCleanFsck(place);
});

test.each(["sha1", "sha256"])("a %s write goes on when git gc has just swept its folder away", async (format) => {
  const place = await started({}, { init: [`--object-format=${format}`] });
  const bin = scratchDir();
  const script = `#!/bin/sh
case "$*" in *unpack-objects*|*hash-object*) mkdir '${bin}/swept' 2> /dev/null && {
  echo "error: unable to create temporary file: No such file or directory" >&2; exit 128; }
esac
exec '${which.sync("git")}' "$@"`;
  writeFileSync(join(bin, "git"), script, { mode: 0o755 });
  const { branch } = await open({ dir: place.dir, env: { ...place.env, PATH: `${bin}:${place.env.PATH}` } });
  expect(seqs(await branch.commit(() => turn(1)))).toEqual([0, 1]);
  expect(existsSync(join(bin, "swept"))).toBe(true);
});

test("kill -9 at any moment loses no acknowledged turn and needs no human", async () => {
  const place = await started();
  const start = workers(place);
  const acknowledged = [];
  for (const round of upTo(8)) {
    const worker = start("append", 1 + round * 100, 100);
    await worker.says("\n");
    await sleep(round * 9);
    process.kill(-worker.child.pid, "SIGKILL");
    acknowledged.push(...(await worker.done).stdout.trim().split("\n").map(Number));
  }
  expect(seqs(await place.branch.commit(() => turn(999)))).toEqual(expect.arrayContaining([...acknowledged, 999]));
  expectCleanFsck(place);
});

/** Stops the first git that has locked the branch, until the file `go` appears. */
async function stoppedInTheMove(place) {
  const file = (name) => join(place.top, name);
  const wait = `echo $PPID > ../pid.tmp; mv ../pid.tmp ../pid; while [ -e ../pid ] && [ ! -e ../go ]; do sleep 0.02; done`;
  hook(place, "reference-transaction", `if [ $1 = prepared ] && [ ! -e ../pid ]; then ${wait}; fi`);
  const worker = workers(place)("append", 1, 1);
  await until(() => existsSync(file("pid")));
  return { worker, git: Number(readFileSync(file("pid"), "utf8")), go: () => writeFileSync(file("go"), "") };
}

test("Ctrl-C does not stop a commit", async () => {
  const place = await started();
  const { worker, git, go } = await stoppedInTheMove(place);
  process.kill(-worker.child.pid, "SIGINT");
  await sleep(100);
  expect(process.kill(git, 0)).toBe(true);
  go();
  expect(await worker.done).toEqual({ status: 0, stdout: "1\n", stderr: "" });
});

test("the git of a killed bf finishes its move, and the next bf builds on it", async () => {
  const place = await started();
  const { worker, go } = await stoppedInTheMove(place);
  process.kill(-worker.child.pid, "SIGKILL");
  const next = place.branch.commit(() => turn(2));
  await sleep(300);
  go();
  expect(seqs(await next)).toEqual([0, 1, 2]);
});

test.each([
  ["its own", undefined],
  ["its own, still empty", ""],
  ["another command's", `${"1".repeat(40)}\n`],
])("after bf and its git are killed, a ref lock that is %s", async (_, content) => {
  const place = await started();
  const lock = join(place.dir, ".git/refs/heads/plan/topic.lock");
  const { worker, git } = await stoppedInTheMove(place);
  expect(existsSync(lock)).toBe(true);
  if (content !== undefined) writeFileSync(lock, content);
  process.kill(-worker.child.pid, "SIGKILL");
  await worker.done;
  process.kill(-git, "SIGKILL");
  if (content) {
    expect(
      (
        await refusal(
          place.branch.commit(() => turn(2)),
          "git-locked",
        )
      ).message,
    ).toContain(lock);
    rmSync(lock);
  }
  expect(seqs(await place.branch.commit(() => turn(2)))).toEqual([0, 2]);
  expectCleanFsck(place);
});

test("a lock that another git holds for a moment is waited for", async () => {
  const place = await started();
  const lock = join(place.dir, ".git/refs/heads/plan/topic.lock");
  writeFileSync(lock, "");
  const next = place.branch.commit(() => turn(1));
  await sleep(500);
  rmSync(lock);
  expect(seqs(await next)).toEqual([0, 1]);
});
