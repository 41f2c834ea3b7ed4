import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { council } from "../support/council.ts";
import { cleanEnv, gitIn, scratchDir } from "../support/scratch.ts";

/** A council in a session named `export`, after one direct answer from each seat to each message. */
export async function talked(messages = ["Stream or batch?"], script = {}, options = {}) {
  const room = council(script, options);
  await room.ok("new", "Export");
  for (const message of messages) await tell(room, message);
  return room;
}

export const tell = (room, message, to = "@all") => room.ok("ask", to, "--turns", "0", message);

/** All that a seat's model could see on its latest turn. */
export function sightOf({ calls }, seat) {
  const { history, prompt } = calls.findLast((call) => call.seat === seat);
  return [...history, prompt].join("\n");
}

export const lastModes = ({ calls }) => calls.slice(-2).map(({ mode }) => mode);

export function cloneOf(source, ...flags) {
  const top = scratchDir();
  const env = cleanEnv(join(top, "home"), "Teammate");
  gitIn(top, env)("clone", "-q", ...flags, `file://${source.dir}`, "repo");
  const dir = join(top, "repo");
  return council({}, { repo: { top, dir, env, git: gitIn(dir, env) } });
}

/** The host of a command that another person runs in the same clone. */
export const asTeammate = ({ env }) => ({ env: { ...env, GIT_AUTHOR_EMAIL: "teammate@example.invalid" } });

export function squash({ git }, branch = "plan/export") {
  git("merge", "--squash", branch);
  git("commit", "-qm", "Add the plan");
}

/** Changes words in the turn that has them, by amending its commit and rebasing the rest, as for a leaked secret. */
export function reword({ git, dir }, from, to, branch = "plan/export") {
  const commit = git("log", "--reverse", "--format=%H", `-S${from}`, branch).split("\n")[0];
  git("checkout", "-q", commit);
  for (const file of git("grep", "-l", from).split("\n")) {
    writeFileSync(join(dir, file), readFileSync(join(dir, file), "utf8").replaceAll(from, to));
  }
  git("commit", "-qa", "--amend", "-m", "Reworded");
  git("rebase", "-q", "--onto", "HEAD", commit, branch);
  git("checkout", "-q", "main");
}
