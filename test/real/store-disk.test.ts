// Needs Linux's `unshare`: each test mounts in a namespace of its own, which ends with it.
import { execFileSync } from "node:child_process";
import { rmSync } from "node:fs";
import { expect, test } from "vitest";
import { expectCleanFsck, started, userState, workerScript } from "../git/support.ts";

function inNamespace({ dir, env }, script) {
  const probe = `probe() { '${process.execPath}' '${workerScript()}' probe . $1 1; }`;
  const args = ["--map-root-user", "--mount", "sh", "-ec", `${probe}\n${script}`];
  return execFileSync("unshare", args, { cwd: dir, env, encoding: "utf8" }).trim().split("\n");
}

test("a read-only .git can be read, and says why it cannot be written", async () => {
  const place = await started();
  rmSync(place.repo.stateDir, { recursive: true });
  const before = [userState(place), place.git("for-each-ref")];
  const said = inNamespace(place, "mount --bind .git .git; mount -o remount,bind,ro .git; probe 1");
  expect(said).toEqual(["read ok", "check read-only", "commit read-only", "spool read-only"]);
  expect([userState(place), place.git("for-each-ref")]).toEqual(before);
  expectCleanFsck(place);
});

test("however little room a disk has, a commit is whole or absent, and the next one works", async () => {
  const place = await started();
  const script = `
    cp -a .git ../saved
    mount -t tmpfs -o size=1m none .git
    for pages in 0 2 4 6 8 9 10 11 12 13 14 40; do
      find .git -mindepth 1 -delete
      cp -R ../saved/. .git
      cat /dev/zero > .git/filler 2> /dev/null || truncate -s -$((pages * 4))K .git/filler
      first=$(probe 1)
      rm .git/filler
      echo $first, then $(probe 2 | grep commit), $(git rev-list --count main..plan/topic) commits $(git fsck --no-dangling 2>&1) $(git status -s)
    done`;
  const said = inNamespace(place, script);
  expect(said[0]).toBe("read ok check disk-full commit disk-full spool disk-full, then commit ok, 2 commits");
  expect(said.at(-1)).toBe("read ok check ok commit ok spool ok, then commit ok, 3 commits");
  for (const line of said)
    expect(line).toMatch(/commit (disk-full .*, then commit ok, 2|ok .*, then commit ok, 3) commits$/);
});
