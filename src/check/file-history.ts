// Which commits changed a cited file after the plan was written. The log stores no commit id, only the file's hash
// and a time. So this looks for a commit in which the file has that hash, and failing that goes by the commits' dates.

import { citedHashAtCommit, pathspecsOf, realFile } from "../git/cites.ts";
import type { Repo } from "../git/repo.ts";
import { shallowBoundary } from "../git/shallow.ts";
import { findCommit, isAncestor } from "../git/trees.ts";

export interface Commit {
  id: string;
  subject: string;
}

/** A file as the plan cited it. */
interface CitedFile {
  path: string;
  hash: string;
  /** When the plan was written. */
  at: string;
  /** The commit that the session was read from. */
  tip: string;
}

export interface History {
  /** The cited path, written out in full where a short name can mean only one file. */
  path: string;
  /** Newest first. */
  commits: Commit[];
  /** `hash`: `commits` are those after the one that has the planned version. `time`: those dated after the plan. */
  basis: "hash" | "time";
  /** The file in the working tree differs from HEAD. */
  uncommitted: boolean;
  /** The clone ends before the plan was written, so commits may be missing. */
  shallow: boolean;
}

const MOST_COMMITS = 1000;
/** How many commits from before the plan's date to search. The planner's checkout may have been that far behind. */
const MOST_OLDER_COMMITS = 50;

/** `today` is the file's hash in the working tree. */
export async function fileHistoryOf(repo: Repo, planned: CitedFile, today: string | undefined): Promise<History> {
  const head = await findCommit(repo, "HEAD");
  if (!head) return { path: planned.path, commits: [], basis: "time", uncommitted: true, shallow: false };
  const real = await realFile(repo.root, planned.path);
  const path = real ?? planned.path;
  const pathspecs = real ? [`:(literal)${real}`] : pathspecsOf(path);
  const edge = shallowBoundary(repo);
  const [all, namesakes] = await Promise.all([
    commitsTouching(repo, head, pathspecs),
    real ? [] : matchingFiles(repo, head, pathspecs),
  ]);
  // The oldest commit of a shallow clone seems to add every file.
  const changes = (commits: typeof all) =>
    commits.filter(({ id }) => !edge.includes(id)).map(({ id, subject }) => ({ id, subject }));
  const atHead = await citedHashAtCommit(repo, head, path, namesakes);
  const known = { path: (namesakes.length === 1 && namesakes[0]) || planned.path, uncommitted: atHead !== today };
  if (atHead === planned.hash) return { ...known, commits: [], basis: "hash", shallow: false };

  const second = Math.floor(Date.parse(planned.at) / 1000);
  let older = 0;
  for (const { id, time } of all) {
    if ((await citedHashAtCommit(repo, id, path, namesakes)) === planned.hash) {
      const commits = changes(await commitsTouching(repo, `${id}..${head}`, pathspecs));
      return { ...known, commits, basis: "hash", shallow: false };
    }
    if (time < second && ++older >= MOST_OLDER_COMMITS) break;
  }

  const since = [];
  for (const commit of all.filter(({ time }) => time >= second)) {
    // Commits are dated to the second. One from the plan's own second is older if the session's branch contains it.
    if (commit.time > second || !(await isAncestor(repo, commit.id, planned.tip))) since.push(commit);
  }
  const edges = edge.split("\n").filter(Boolean);
  const times =
    edges.length > 0
      ? await repo.query(["log", "--no-walk", ...PLAIN_LOG, "--format=%ct", ...edges.slice(0, 500)])
      : "";
  const shallow = times.split("\n").some((time) => Number(time) >= second);
  return { ...known, commits: changes(since), basis: "time", shallow };
}

/** Keeps the output of `git log` the same, whatever the user's `log.*` settings say. */
const PLAIN_LOG = ["--no-show-signature", "--no-follow", "--encoding=UTF-8"];

async function commitsTouching(repo: Repo, range: string, pathspecs: string[]): Promise<(Commit & { time: number })[]> {
  const flags = [...PLAIN_LOG, "--date-order", "-z", "--format=%H %ct %s", `--max-count=${MOST_COMMITS}`];
  const listed = await repo.query(["log", ...flags, range, "--", ...pathspecs]);
  return listed
    .split("\0")
    .filter(Boolean)
    .map((line) => {
      const [id = "", time, ...words] = line.split(" ");
      return { id, time: Number(time), subject: words.join(" ") };
    });
}

/** The files that a short citation such as `export.ts` matches now, or did in recent history. */
async function matchingFiles(repo: Repo, head: string, pathspecs: string[]): Promise<string[]> {
  const flags = [...PLAIN_LOG, "--format=", "--name-only", "--no-renames", "-z", `--max-count=${MOST_COMMITS}`];
  const lists = await Promise.all([
    repo.query(["ls-files", "-z", "--", ...pathspecs]),
    repo.query(["log", ...flags, head, "--", ...pathspecs]),
  ]);
  return [...new Set(lists.join("\0").split("\0"))].filter(Boolean);
}
