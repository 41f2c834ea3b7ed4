import { spawn, spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { buildSync } from "esbuild";
import { expect, onTestFinished, vi } from "vitest";
import { SessionBranch } from "../../src/git/branch.ts";
import { Repo } from "../../src/git/repo.ts";
import { gitIn, scratchDir, scratchRepo } from "../support/scratch.ts";
import { entry, FOLDER, PLAN, turn, turnPath } from "./turns.ts";

export async function open({ dir, env }, name = "topic", prefix = "plan/") {
  const repo = await Repo.open(dir, env);
  onTestFinished(() => repo.close());
  return { repo, branch: new SessionBranch(repo, name, `${prefix}${name}`) };
}

/** Expects a BfError with this code and a hint, and returns it. */
export async function refusal(work, code) {
  const error = await (async () => (typeof work === "function" ? work() : work))().then(
    () => undefined,
    (error) => error,
  );
  expect(error).toMatchObject({ name: "BfError", code, hint: expect.stringMatching(/\w/) });
  return error;
}

export function expectCleanFsck({ dir, env }) {
  const { status, stdout, stderr } = spawnSync("git", ["fsck", "--full", "--no-dangling"], { cwd: dir, env });
  expect({ status, said: `${stdout}${stderr}`.replace(/^notice:.*\n/gm, "") }).toEqual({ status: 0, said: "" });
}

function filesIn(folder: Buffer) {
  return readdirSync(folder, { encoding: "buffer" }).flatMap((name) => {
    if (`${name}` === ".git") return [];
    const path = Buffer.concat([folder, Buffer.from("/"), name]);
    try {
      return [[path.toString("latin1"), readFileSync(path, "latin1")]];
    } catch {
      return filesIn(path);
    }
  });
}

/** HEAD, the index and the working tree, byte for byte. */
export function userState({ dir, env }) {
  const git = gitIn(dir, env);
  const index = join(git("rev-parse", "--absolute-git-dir"), "index");
  return {
    head: `${spawnSync("git", ["rev-parse", "HEAD", "--symbolic-full-name", "HEAD"], { cwd: dir, env }).stdout}`,
    index: existsSync(index) && readFileSync(index, "hex"),
    files: filesIn(Buffer.from(git("rev-parse", "--show-toplevel"))),
  };
}

/** Starts a session and adds to it, and expects that those files are all that changed. `env` is what bf is given. */
export async function expectExactSession(place, env = place.env) {
  const git = gitIn(place.dir, place.env);
  const before = userState(place);
  const { repo, branch } = await open({ dir: place.dir, env });
  await branch.checkWritable();
  await branch.create(turn(0, { ".gitattributes": "* -text\n", "checkpoint.md": "Old\n" }));
  const tip = await branch.commit(() => turn(1, { "implementation-plan.md": "# Plän\r\n", "checkpoint.md": null }));

  const base = (await branch.baseCommit()) ?? git("hash-object", "-t", "tree", "/dev/null");
  expect(git("diff-tree", "-r", "--name-status", base, "plan/topic").split("\n")).toEqual(
    [`${FOLDER}/.gitattributes`, PLAN, turnPath(0), turnPath(1)].map((path) => `A\t${path}`),
  );
  expect(git("cat-file", "blob", `plan/topic:${PLAN}`)).toBe("# Plän\r");
  const expected = {
    commit: git("rev-parse", "plan/topic"),
    entries: [entry(0), entry(1)],
    damaged: [],
    plan: "# Plän\n",
  };
  expect(tip).toEqual(expected);
  expect(await (await open({ dir: place.dir, env })).branch.read()).toEqual(expected);
  expect(userState(place)).toEqual(before);
  expectCleanFsck(place);
  return { repo, branch };
}

/** A repository with the session `topic` and its first entry. */
export async function started(files = {}, options = {}) {
  const place = scratchRepo(options);
  const opened = await open(place);
  await opened.branch.create(turn(0, files));
  return { ...place, ...opened };
}

/** Bundles worker.ts with code splitting, as bf is, and returns the bundle's path. */
export function workerScript() {
  const outdir = scratchDir();
  buildSync({
    entryPoints: [fileURLToPath(new URL("worker.ts", import.meta.url))],
    outdir,
    outExtension: { ".js": ".mjs" },
    bundle: true,
    splitting: true,
    format: "esm",
    platform: "node",
    banner: { js: 'const require = process.getBuiltinModule("module").createRequire(import.meta.url);' },
  });
  return join(outdir, "worker.mjs");
}

/** Returns a function that starts worker.ts in a process group of its own, as a shell would. */
export function workers({ dir, env }) {
  const outfile = workerScript();
  return (job, first = 0, count = 0) => {
    const child = spawn(process.execPath, [outfile, job, dir, `${first}`, `${count}`], { env, detached: true });
    const output = { stdout: "", stderr: "" };
    for (const stream of ["stdout", "stderr"]) {
      child[stream].on("data", (text) => {
        output[stream] += text;
      });
    }
    const done = new Promise((resolve) => child.on("close", (status) => resolve({ status, ...output })));
    onTestFinished(() => void child.kill("SIGKILL"));
    return { child, done, says: (text) => until(() => output.stdout.includes(text)) };
  };
}

export function until(condition) {
  return vi.waitUntil(condition, { timeout: 60_000, interval: 5 });
}

/** Puts a script in place as one of git's hooks. */
export function hook({ dir }, name, script) {
  mkdirSync(join(dir, ".git/hooks"), { recursive: true });
  writeFileSync(join(dir, ".git/hooks", name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
}
