// What the commits of a planning branch did, inside the session's folder and outside it.

import { oneLine } from "../base/text.ts";
import { PLAN_FILE, sessionFolder } from "../transcript/entry.ts";
import { sessionTree } from "./log.ts";
import type { Repo } from "./repo.ts";
import { emptyTree } from "./trees.ts";

export interface CommitLine {
  commit: string;
  subject: string;
}

/** Has `rev-list` pass over absent commits, which a partial clone would otherwise fetch one by one. */
export const ONLY_PRESENT = ["--ignore-missing", "--missing=allow-any"];

const COMMIT_ID = /^[0-9a-f]{40,64}$/;

/** A pathspec for everything but the session's folder. */
function outsideOf(name: string): string[] {
  return ["--", `:(top,exclude,literal)${sessionFolder(name)}/`];
}

/** The commits of `tip` that none of `others` has, oldest first. Those of `others` that are not here are ignored. */
export async function commitsBeyond(repo: Repo, tip: string, others: Iterable<string>): Promise<CommitLine[]> {
  const input = [tip, ...[...others].map((other) => `^${other}`), ""].join("\n");
  const flags = [...ONLY_PRESENT, "--topo-order", "--reverse", "--no-commit-header"];
  const listed = await repo.git(["rev-list", ...flags, "--encoding=UTF-8", "--format=%H %s", "--stdin"], { input });
  return listed.split("\n").flatMap((line) => {
    const [commit = ""] = line.split(" ", 1);
    return COMMIT_ID.test(commit) ? [{ commit, subject: oneLine(line.slice(commit.length), 100) }] : [];
  });
}

/** Those of `commits` that come before the session, or change a file outside its folder. */
export async function commitsOutsideSession(repo: Repo, name: string, commits: CommitLine[]): Promise<CommitLine[]> {
  if (commits.length === 0) return [];
  const input = commits.map(({ commit }) => `${commit}\n`).join("");
  // For a merge, `-c` lists only the files that came from no parent.
  const flags = ["--stdin", "--root", "-r", "-c", "--raw", "--no-renames", "--ignore-submodules=none"];
  const listed = await repo.git(["diff-tree", ...flags, ...outsideOf(name)], { input });
  const strays = new Set<string>();
  let current = "";
  for (const line of listed.split("\n")) {
    if (COMMIT_ID.test(line)) current = line;
    else if (line.startsWith(":")) strays.add(current);
  }
  const own = await Promise.all(commits.map(({ commit }) => !strays.has(commit) && sessionTree(repo, name, commit)));
  return commits.filter((_, index) => !own[index]);
}

/** Whether `tip` differs from `base` anywhere outside the session's folder. */
export async function changesOutside(repo: Repo, name: string, base: string | undefined, tip: string) {
  const from = base ?? (await emptyTree(repo));
  const args = ["diff-tree", "--quiet", "-r", "--ignore-submodules=none", from, tip, ...outsideOf(name)];
  return (await repo.lookUp(args)) === undefined;
}

/** The turn files that a commit after `base` deleted, by their paths in the session's folder. */
export async function deletedTurns(repo: Repo, name: string, base: string | undefined, tip: string) {
  const folder = `${sessionFolder(name)}/`;
  const range = base === undefined ? tip : `${base}..${tip}`;
  const input = `${await repo.query(["rev-list", "--no-merges", range, "--"])}\n`;
  const flags = ["--stdin", "-r", "-z", "--no-commit-id", "--name-only", "--no-renames", "--diff-filter=D"];
  const listed = await repo.git(["diff-tree", ...flags, "--", `${folder}turns`], { input });
  return new Set(listed.split("\0").map((path) => path.slice(folder.length)));
}

/** Whether the user rebased or reset this branch: its reflog shows commits of `theirs` that it no longer has. */
export async function wasRewritten(repo: Repo, branch: string, base: string | undefined, theirs: string) {
  const forked = await repo.lookUp(["merge-base", "--fork-point", `refs/heads/${branch}`, theirs]);
  return forked !== undefined && forked !== base;
}

/** Who last changed the plan file. */
export async function planAuthor(repo: Repo, name: string, tip: string): Promise<string> {
  const flags = ["-1", "--no-commit-header", "--encoding=UTF-8", "--format=%an <%ae>"];
  return oneLine(await repo.query(["rev-list", ...flags, tip, "--", `${sessionFolder(name)}/${PLAN_FILE}`]));
}
