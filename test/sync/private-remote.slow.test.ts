import { join } from "node:path";
import { PassThrough } from "node:stream";
import { expect, test } from "vitest";
import { gitIn, writeFiles } from "../support/scratch.ts";
import { alone, BRANCH, draft, everythingIn, team } from "./support.ts";

const SETTINGS = {
  "the user's config": (a) => writeFiles(a.env.HOME, { ".config/botference/config.yml": "sync_remote: mine\n" }),
  "botference.syncRemote": (a) => a.git("config", "botference.syncRemote", "mine"),
  "the branch's pushRemote": (a) => a.git("config", `branch.${BRANCH}.pushRemote`, "mine"),
};

test.each(Object.keys(SETTINGS))("a remote named by %s gets the talk, and no other does", async (setting) => {
  const { a, remote } = await alone();
  await a.tell("Swordfish");
  await draft(a);
  SETTINGS[setting](a);
  expect(await a.refused()).toContain("no remote called mine");
  const path = join(a.top, "mine.git");
  a.git("remote", "add", "mine", path);
  expect(await a.refused()).toContain("address of mine");
  expect(await a.json("pr")).toMatchObject({ remote: "origin", pushed: 1 });

  a.git("init", "-q", "--bare", path);
  expect(await a.sync()).toMatchObject({ remote: "mine", branch: BRANCH });
  await a.ok("decide", "No new dependencies.");
  expect([await a.json("pr"), await a.sync()]).toMatchObject([{ remote: "origin" }, { remote: "mine", pushed: 1 }]);
  expect(everythingIn(gitIn(path, a.env))).toContain("swordfish");
  expect(everythingIn(remote)).not.toContain("swordfish");
});

test("on a terminal, a sync asks whenever a remote first gets this clone's talk", async () => {
  const { b, remote } = await team();
  async function sync(answer) {
    const [stdin, stdout, stderr] = [0, 1, 2].map(() => Object.assign(new PassThrough(), { isTTY: true }));
    let asked = false;
    stderr.on("data", (text) => {
      if (!String(text).includes("[y/N]")) return;
      asked = true;
      stdin.write(`${answer}\n`);
    });
    const { exit } = await b.bf("sync", { stdin, stdout, stderr });
    return { asked, exit };
  }
  expect(await sync("n")).toEqual({ asked: false, exit: 0 });
  await b.tell("Swordfish");
  expect(await sync("n")).toEqual({ asked: true, exit: 1 });
  expect(everythingIn(remote)).not.toContain("swordfish");
  expect(await sync("y")).toEqual({ asked: true, exit: 0 });
  await b.tell("More");
  expect(await sync("n")).toEqual({ asked: false, exit: 0 });
});
