import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { setCurrentSession } from "../../src/git/local.ts";
import { open } from "../git/support.ts";
import { council } from "../support/council.ts";
import { cleanEnv, gitIn, scratchRepo, writeFiles } from "../support/scratch.ts";

export const BRANCH = "plan/topic";
export const FOLDER = ".botference/sessions/topic";
export const PLAN = `${FOLDER}/implementation-plan.md`;

function member(repo) {
  const one = council({}, { repo });
  const local = (file) => join(repo.dir, ".botference/local/topic", file);
  return {
    ...one,
    local,
    tip: () => repo.git("rev-parse", BRANCH),
    sync: (...args) => one.json("sync", ...args),
    undo: () => one.ok("undo"),
    tell: (text) => one.ok("ask", "@claude", "--turns", "0", text),
    plan: () => readFileSync(local("implementation-plan.md"), "utf8"),
    /** Saves a change in the working copy, as an editor would. */
    edit(from, to) {
      expect(this.plan()).toContain(from);
      writeFileSync(local("implementation-plan.md"), this.plan().replace(from, to));
    },
    said: async () => (await one.entries()).filter(({ kind }) => kind === "message").map(({ body }) => body),
    /** Expects the sync to be refused with nothing moved, and returns what it said. */
    async refused(...args) {
      const before = this.tip();
      const { exit, stderr } = await one.bf("sync", ...args);
      expect({ exit, tip: this.tip() }, stderr).toEqual({ exit: 1, tip: before });
      return stderr;
    },
  };
}

/** A bare remote, and `a` with the session `topic`, which is not pushed yet. */
export async function alone({ pushMain = true, init = [], begin = ["new", "Topic"] } = {}) {
  const place = scratchRepo({ init });
  const url = join(place.top, "remote.git");
  place.git("init", "-q", "--bare", ...init, url);
  place.git("remote", "add", "origin", url);
  if (pushMain) place.git("push", "-q", "origin", "main");
  const a = member(place);
  await a.ok(...begin);

  const cloneAs = (user, ...flags) => {
    const dir = join(place.top, user);
    const env = cleanEnv(join(place.top, `${user}-home`), user);
    gitIn(place.top, env)("clone", "-q", ...flags, `file://${url}`, dir);
    return member({ top: place.top, dir, env, git: gitIn(dir, env) });
  };
  /** Somebody without bf, who has the planning branch checked out. */
  const reviewer = () => {
    const { dir, git } = cloneAs("reviewer", "--branch", BRANCH);
    const commit = (files, message = "Review") => {
      writeFiles(dir, files);
      git("add", "-A");
      git("commit", "-qm", message);
    };
    const change = (from, to) => commit({ [PLAN]: readFileSync(join(dir, PLAN), "utf8").replace(from, to) });
    const advanceMain = () => {
      git("switch", "-q", "main");
      commit({ "code.txt": "New work\n" }, "Work on main");
      git("push", "-q");
      git("switch", "-q", BRANCH);
    };
    return { dir, git, commit, change, advanceMain };
  };
  return { a, url, remote: gitIn(url, place.env), cloneAs, reviewer };
}

/** `a` and `b` share the session `topic` through the remote. */
export async function team({ drafted = false, init = [] } = {}) {
  const made = await alone({ init });
  await made.a.tell("First");
  if (drafted) await draft(made.a);
  await made.a.sync();
  const b = made.cloneAs("teammate");
  await b.sync("--session", "topic");
  setCurrentSession((await open(b)).repo, { name: "topic", branch: BRANCH });
  return { ...made, b };
}

export async function draft(who, text?) {
  if (text) who.script.claude = [text];
  await who.ok("lead", "@claude");
  await who.ok("draft");
}

/** All that a repository holds, in lower case: its refs' names and every object, whether or not a ref leads to it. */
export function everythingIn(git) {
  return `${git("for-each-ref")}\n${git("cat-file", "--batch-all-objects", "--batch")}`.toLowerCase();
}

/** Two syncs each must bring the clones to one commit, where a third does nothing. */
export async function converge(...clones) {
  for (const clone of [...clones, ...clones]) await clone.sync();
  const tip = clones[0].tip();
  for (const clone of clones) {
    expect(await clone.sync()).toMatchObject({ received: [], commits: 0, pushed: 0 });
    expect(clone.tip()).toBe(tip);
  }
}
