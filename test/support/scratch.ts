import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";

const NO_UPKEEP = "[maintenance]\nauto = false\n[receive]\nautogc = false\n";

/** A folder that is removed when the running test ends. */
export function scratchDir(prefix = "bf-test-") {
  const dir = realpathSync(mkdtempSync(join(tmpdir(), prefix)));
  onTestFinished(() => rmSync(dir, { recursive: true, force: true, maxRetries: 5 }));
  return dir;
}

export function writeFiles(dir, files) {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(dir, path)), { recursive: true });
    writeFileSync(join(dir, path), content);
  }
}

/**
 * A whole environment with its own HOME and git identity. Only PATH is inherited. Git is spared what no test can see:
 * flushing to the disk, and the process that looks for garbage after each commit, fetch and push.
 */
export function cleanEnv(home, user = "Test") {
  writeFiles(home, {
    ".gitconfig": `[user]\nname = ${user}\nemail = ${user.toLowerCase()}@example.invalid\n[init]\ndefaultBranch = main\n${NO_UPKEEP}`,
  });
  return { PATH: process.env.PATH, HOME: home, LANG: "C.UTF-8", GIT_CONFIG_NOSYSTEM: "1", GIT_TEST_FSYNC: "0" };
}

/** Runs git in `cwd` and returns its output without the last line break. */
export function gitIn(cwd, env) {
  return (...args) =>
    execFileSync("git", args, { cwd, env, encoding: "utf8", stdio: "pipe", maxBuffer: 1 << 28 }).replace(/\n$/, "");
}

/** A real repository with one commit of `files`, or with no commit when `files` is null. */
export function scratchRepo({ files = { "README.md": "# Sample\n" }, init = [], folder = "repo" } = {}) {
  const top = scratchDir();
  const dir = join(top, folder);
  mkdirSync(dir, { recursive: true });
  const env = cleanEnv(join(top, "home"));
  const git = gitIn(dir, env);
  git("init", "-q", ...init);
  if (files) {
    writeFiles(dir, files);
    git("add", "-A");
    git("commit", "-qm", "Start");
  }
  return { top, dir, env, git };
}
