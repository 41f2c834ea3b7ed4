import { spawnSync } from "node:child_process";
import { cpSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import which from "which";
import { expectCleanFsck } from "../git/support.ts";
import { PACKAGE_ROOT, planText } from "../support/council.ts";
import { scratchDir } from "../support/scratch.ts";
import { BRANCH, team } from "./support.ts";

const WRITES = "fetch|merge-file|unpack-objects|update-ref|merge|push";

test("a sync that is killed after any write is finished by the next", { timeout: 240_000 }, async () => {
  const { a, b, remote } = await team({ drafted: true });
  a.edit("Real time.", "Streaming.");
  await a.tell("From A");
  await a.sync();
  b.edit("constant memory", "little memory");
  await b.tell("From B");
  b.git("switch", "-q", BRANCH);

  const [saved, bin] = [scratchDir(), scratchDir()];
  const left = join(bin, "left");
  cpSync(a.top, saved, { recursive: true });
  // This git ends the bf that started it, once it has made as many writes as the file `left` says.
  const script = `#!/bin/sh
'${which.sync("git")}' "$@"; status=$?
for word; do case $word in ${WRITES})
  count=$(($(cat '${left}') - 1)); echo $count > '${left}'
  [ $count = 0 ] && kill -9 $PPID
esac; done
exit $status`;
  writeFileSync(join(bin, "git"), script, { mode: 0o755 });

  let kills = 0;
  for (; ; kills++) {
    writeFileSync(left, `${kills + 1}`);
    const env = { ...b.env, PATH: `${bin}:${b.env.PATH}` };
    const run = spawnSync(process.execPath, [join(PACKAGE_ROOT, "bin/bf.js"), "sync"], { cwd: b.dir, env });
    if (Number(readFileSync(left, "utf8")) > 0) {
      expect(run.status, `${run.stderr}`).toBe(0);
      break;
    }
    expect(run.signal).toBe("SIGKILL");
    await b.sync();
    expect(remote("rev-parse", BRANCH)).toBe(b.tip());
    expect((await b.said()).toSorted()).toEqual(["First", "From A", "From B"]);
    expect((await b.turns()).filter((turn) => turn === "bf:edit")).toHaveLength(1);
    expect(b.plan()).toBe(planText().replace("Real time.", "Streaming.").replace("constant m", "little m"));
    expect(b.git("status", "--porcelain")).toBe("");
    expectCleanFsck(b);
    rmSync(a.top, { recursive: true });
    cpSync(saved, a.top, { recursive: true });
  }
  expect(kills).toBeGreaterThanOrEqual(6);
});
