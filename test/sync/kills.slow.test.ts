import { spawnSync } from "node:child_process";
import { cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import which from "which";
import { expectCleanFsck } from "../git/support.ts";
import { PACKAGE_ROOT, planText } from "../support/council.ts";
import { scratchDir } from "../support/scratch.ts";
import { alone, BRANCH, everythingIn, team } from "./support.ts";

const WRITES = "fetch|merge-file|unpack-objects|pack-objects|update-ref|merge|checkout|-m|push";

/** Kills a command after its first write of git's, then after its second, and so on. `check` follows each kill. */
async function killAtEachWrite(who, command, check) {
  const [saved, bin] = [scratchDir(), scratchDir()];
  const left = join(bin, "left");
  cpSync(who.top, saved, { recursive: true });
  // This git ends the bf that started it, once it has made as many writes as the file `left` says.
  const script = `#!/bin/sh
'${which.sync("git")}' "$@"; status=$?
for word; do case $word in ${WRITES})
  count=$(($(cat '${left}') - 1)); echo $count > '${left}'
  [ $count = 0 ] && kill -9 $PPID
  break
esac; done
exit $status`;
  writeFileSync(join(bin, "git"), script, { mode: 0o755 });

  for (let kills = 0; ; kills++) {
    writeFileSync(left, `${kills + 1}`);
    const env = { ...who.env, PATH: `${bin}:${who.env.PATH}` };
    const run = spawnSync(process.execPath, [join(PACKAGE_ROOT, "bin/bf.js"), command], { cwd: who.dir, env });
    if (Number(readFileSync(left, "utf8")) > 0) {
      expect(run.status, `${run.stderr}`).toBe(0);
      return kills;
    }
    expect(run.signal).toBe("SIGKILL");
    await check();
    expect(who.git("status", "--porcelain")).toBe("");
    expectCleanFsck(who);
    restore(who, saved);
  }
}

/** Puts the saved files back. `.git` stays the same folder, since a copy of a clone starts its own native chats. */
function restore({ top, dir }, saved) {
  const git = join(dir, ".git");
  for (const folder of [git, dir, top]) {
    const paths = readdirSync(folder).map((name) => join(folder, name));
    for (const path of paths) if (path !== git && path !== dir) rmSync(path, { recursive: true });
  }
  cpSync(saved, top, { recursive: true });
}

test("a sync that is killed after any write is finished by the next", { timeout: 240_000 }, async () => {
  const { a, b, remote } = await team({ drafted: true });
  a.edit("Real time.", "Streaming.");
  await a.tell("From A");
  await a.sync();
  b.edit("constant memory", "little memory");
  await b.tell("From B");
  b.git("switch", "-q", BRANCH);

  const kills = await killAtEachWrite(b, "sync", async () => {
    await b.sync();
    expect(remote("rev-parse", BRANCH)).toBe(b.tip());
    expect((await b.said()).toSorted()).toEqual(["First", "From A", "From B"]);
    expect((await b.turns()).filter((turn) => turn === "bf:edit")).toHaveLength(1);
    expect(b.plan()).toBe(planText().replace("Real time.", "Streaming.").replace("constant m", "little m"));
  });
  expect(kills).toBeGreaterThanOrEqual(6);
});

test("so is one that names a session after the question that stands", { timeout: 240_000 }, async () => {
  const { a, remote } = await alone({ begin: ["ask", "@claude", "--turns", "0", "Swordfish"] });
  const [, recover] = /bf (fork .*)/.exec((await a.undo()).stderr);
  await a.tell("Chunks");
  a.git("switch", "-q", (await a.json("status")).branch);
  const log = (await a.entries()).slice(1);

  const kills = await killAtEachWrite(a, "sync", async () => {
    expect(await a.sync()).toMatchObject({ session: "chunks" });
    expect(everythingIn(remote)).not.toContain("swordfish");
    expect(a.git("branch", "--format=%(HEAD)%(refname:short)")).toBe(" main\n*plan/chunks");
    expect((await a.entries()).slice(1)).toEqual(log);
    await a.tell("Go on");
    expect(a.calls.at(-1).mode).toBe("resume");
    await a.ok(...recover.split(" "));
    expect(await a.said()).toEqual(["Swordfish"]);
  });
  expect(kills).toBeGreaterThanOrEqual(8);
});

test("an undo that is killed after any write has taken back all or nothing", { timeout: 240_000 }, async () => {
  const { a, remote } = await alone({ begin: ["ask", "@claude", "--turns", "0", "Swordfish"] });
  const before = a.git("rev-parse", "plan/swordfish");

  const kills = await killAtEachWrite(a, "undo", async () => {
    if ((await a.said()).length > 0) await a.undo();
    await a.tell("Chunks");
    expect(await a.sync()).toMatchObject({ session: "chunks" });
    expect(everythingIn(remote)).not.toContain("swordfish");
    expect(a.git("branch", "--format=%(refname:short)")).toBe("main\nplan/chunks");
    await a.ok("fork", "--commit", before);
    expect(await a.said()).toEqual(["Swordfish"]);
  });
  expect(kills).toBeGreaterThanOrEqual(4);
});
