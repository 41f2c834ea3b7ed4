// Types the commands of docs/tutorial.md, and holds the page to what they print. `npm run docs` refreshes it.
import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { Writable } from "node:stream";
import { expect, onTestFinished, test } from "vitest";
import { buildBadly, setUpDemo } from "../src/setup/demo/set-up.ts";
import { serve } from "./pr/support.ts";
import { bfIn, PACKAGE_ROOT } from "./support/council.ts";
import { gitIn, scratchRepo } from "./support/scratch.ts";

const PAGE = join(PACKAGE_ROOT, "docs/tutorial.md");
const CONSOLE_BLOCK = /(?<=^```console\n)([\s\S]*?)(?=^```$)/m;

/** The demo's repository and seats, with a forge as its remote. */
async function stage() {
  const scratch = scratchRepo();
  const demo = await setUpDemo(scratch.env, 0);
  onTestFinished(() => rmSync(demo.dir, { recursive: true, force: true }));
  const env = { ...demo.env, GITEA_TOKEN: "made-up" };
  const git = gitIn(demo.dir, env);
  const remote = join(scratch.top, "remote.git");
  git("clone", "-q", "--bare", ".", remote);
  const site = await serve(gitIn(remote, env));
  git("config", `url.${remote}.insteadOf`, `${site.url}.git`);
  git("remote", "add", "origin", `${site.url}.git`);
  git("fetch", "-q");
  return { dir: demo.dir, git, site, bf: bfIn(demo.dir, env, demo.agents) };
}

/** Both streams, in the order that a terminal would have them. */
async function outputOf(bf, line) {
  let shown = "";
  const screen = new Writable({
    write(chunk, _, done) {
      shown += chunk;
      done();
    },
  });
  const [, ...args] = [...line.matchAll(/"([^"]*)"|\S+/g)].map(([word, quoted]) => quoted ?? word);
  const { exit } = await bf(...args, { stdout: screen, stderr: screen });
  // The builder's false tick must fail, and nothing else.
  expect(exit, `${line}\n${shown}`).toBe(args[0] === "verify" ? 1 : 0);
  return shown.trim().split("\n");
}

test("docs/tutorial.md shows what its commands print", async () => {
  const { dir, git, site, bf } = await stage();
  /** The lines that stand for other people's work. Their output is not shown. */
  const offStage = {
    "git pull --quiet": () => {
      git("merge", "-q", "--squash", `origin/${site.pull.branch}`);
      git("commit", "-qm", site.pull.title);
      git("push", "-q", "origin", "main");
      Object.assign(site.pull, { state: "closed", merged: true });
    },
    'claude "$(bf handoff)"': async () => {
      const { session, task } = JSON.parse((await bf("handoff", "--json")).stdout);
      expect(task.id).toBe("T1");
      git("switch", "-qc", "build");
      buildBadly(dir, session);
      git("commit", "-qam", "Fix the columns and read in chunks");
    },
  };
  /** What differs from run to run. */
  const steady = (line) =>
    line
      .replaceAll(new URL(site.url).origin, "https://git.example.com")
      .replaceAll(git("rev-parse", "--short=7", "HEAD"), "3f9c2d1")
      .replace(/\d{4}-\d\d-\d\d/g, "2026-01-15")
      .replace(/\(\d+s\)$/, "(0s)")
      .trimEnd();

  const parts = readFileSync(PAGE, "utf8").split(CONSOLE_BLOCK);
  for (let at = 1; at < parts.length; at += 2) {
    const shown = [];
    for (const [typed, line] of parts[at].matchAll(/^\$ (.*)/gm)) {
      shown.push(typed);
      if (line in offStage) await offStage[line]();
      else shown.push(...(await outputOf(bf, line)).map(steady));
    }
    parts[at] = `${shown.join("\n")}\n`;
  }
  expect(site.pulls.map(({ state }) => state)).toEqual(["closed", "open"]);
  await expect(parts.join("")).toMatchFileSnapshot(PAGE);
});
