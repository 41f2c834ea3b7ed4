// A git that takes long, as in a huge checkout or with a signer that waits, never keeps bf running or outlives it.
import { chmodSync, existsSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import which from "which";
import { fakeClis } from "../support/fake-cli.ts";
import { processesWith, startProcess } from "../support/process.ts";
import { scratchRepo, writeFiles } from "../support/scratch.ts";

const LAUNCHER = join(import.meta.dirname, "../../bin/bf.js");
const eventually = (check) => vi.waitFor(check, { timeout: 60_000 });

/** git hangs when its arguments hold `word`. */
function hangingAt(word) {
  const repo = scratchRepo();
  const { env } = fakeClis(() => "Hello.", { env: repo.env });
  const hung = join(repo.top, "hung");
  writeFiles(repo.top, {
    "bin/git": `#!/bin/sh\ncase "$*" in *${word}*) : > '${hung}'; exec sleep 600;; esac\nexec '${which.sync("git")}' "$@"\n`,
  });
  chmodSync(join(repo.top, "bin/git"), 0o755);
  const options = { cwd: repo.dir, env: { ...env, PATH: `${join(repo.top, "bin")}:${env.PATH}` } };
  onTestFinished(() => {
    for (const { pid } of processesWith(env.HOME)) process.kill(pid, "SIGKILL");
  });
  return {
    git: repo.git,
    start: (...args) => startProcess(process.execPath, [LAUNCHER, ...args], options),
    hangs: () => eventually(() => expect(existsSync(hung)).toBe(true)),
    // Well inside the 30 s after which a search gives up by itself.
    allEnd: () => vi.waitFor(() => expect(processesWith(env.HOME)).toEqual([]), { timeout: 20_000 }),
  };
}

test("the listing of readable files ends with an ask that is stopped or refused", async () => {
  const { start, hangs, allEnd } = hangingAt("ls-files");
  const stopped = start("ask", "@claude", "Hello?");
  await hangs();
  stopped.kill("SIGINT");
  await allEnd();
  expect((await stopped.done).exit).toBe(130);

  const refused = start("ask", "--session", "nope", "@claude", "Hello?");
  await allEnd();
  expect((await refused.done).stderr).toContain("no session called");
});

test("a git that has the terminal ends when bf is made to", async () => {
  const { start, hangs, allEnd, git } = hangingAt("commit-tree");
  git("config", "commit.gpgsign", "true");
  const bf = start("new", "Export");
  await hangs();
  const insisting = setInterval(() => bf.kill("SIGTERM"), 200);
  await allEnd().finally(() => clearInterval(insisting));
});
