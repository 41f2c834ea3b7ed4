// The branches that sessions start from and are merged into, as this clone last saw them.

import { isBranchName } from "./branch-names.ts";
import type { Repo } from "./repo.ts";
import { findCommit } from "./trees.ts";

/** One copy of such a branch: `origin/main` is `{ remote: "origin", branch: "main" }`. */
export interface Mainline {
  commit: string;
  /** The name without its remote: `main` for `origin/main`. */
  branch: string;
  /** Undefined for a local branch. */
  remote?: string;
}

const USUAL_NAMES = ["main", "master"];

const LIST = ["for-each-ref", "--format=%(objectname) %(refname) %(symref)"];

/** The refs that every command looks for, in one listing: each remote's default branch, and 0.2's amendment branches. */
async function wellKnownRefs(repo: Repo): Promise<string[]> {
  const defaults = ["HEAD", ...USUAL_NAMES].map((name) => `refs/remotes/*/${name}`);
  const amendments = ["heads", "remotes"].map((place) => `refs/${place}/**/*-amend-*`);
  return (await repo.cachedQuery([...LIST, ...defaults, ...amendments])).split("\n");
}

/** Whether `branch` may have been amended by release 0.2, here or on a remote. See branch-names.ts. */
export async function mayHaveAmendmentBranch(repo: Repo, branch: string): Promise<boolean> {
  return (await wellKnownRefs(repo)).some((line) => line.includes(`/${branch}-amend-`));
}

async function remoteBranches(repo: Repo, ...filters: string[]): Promise<Mainline[]> {
  return parseRemoteBranches((await repo.query([...LIST, ...filters])).split("\n"));
}

/** Remote-tracking branches by name, those of `origin` first. A remote's HEAD stands for the branch that it leads to. */
function parseRemoteBranches(listed: string[]): Mainline[] {
  return listed
    .flatMap((line) => {
      const [commit, ref, target] = line.split(" ");
      const [, , remote, ...branch] = (target || ref || "").split("/");
      return commit ? [{ commit, remote, branch: branch.join("/") }] : [];
    })
    .sort((a, b) => Number(b.remote === "origin") - Number(a.remote === "origin"));
}

/** Each remote's default branch: its HEAD, else `main`, else `master`, which is the order in which git lists them. */
async function remoteDefaults(repo: Repo): Promise<Mainline[]> {
  const listed = await wellKnownRefs(repo);
  const lines = parseRemoteBranches(listed.filter((line) => !/^\S+ \S*-amend-[^/ ]* /.test(line)));
  const defaults = lines.filter((line) => line === lines.find(({ remote }) => remote === line.remote));
  // `cachedQuery` may give an old list, and the user may have fetched since, so each tip is read again.
  const now = defaults.map(async (line) => {
    return { ...line, commit: (await findCommit(repo, `refs/remotes/${line.remote}/${line.branch}`)) ?? line.commit };
  });
  return Promise.all(now);
}

/** The default branch of `origin`, or else of the first remote that has one. */
export async function remoteDefault(repo: Repo): Promise<Mainline | undefined> {
  return (await remoteDefaults(repo))[0];
}

/** Each remote's default branch, then the local branches of those names. With no remote, local `main` and `master`. */
export async function defaultBranches(repo: Repo): Promise<Mainline[]> {
  const remotes = await remoteDefaults(repo);
  const names = remotes.length > 0 ? new Set(remotes.map(({ branch }) => branch)) : USUAL_NAMES;
  const locals = await Promise.all([...names].map((branch) => copiesOf(repo, branch, [])));
  return [...remotes, ...locals.flat()];
}

/** Those that exist of `<remote>/<branch>` for each of `remotes`, and then the local `branch`. */
export async function copiesOf(repo: Repo, branch: string, remotes: Iterable<string>): Promise<Mainline[]> {
  if (!isBranchName(branch)) return [];
  const copies = [...remotes, undefined].map(async (remote) => {
    const commit = await findCommit(repo, remote ? `refs/remotes/${remote}/${branch}` : `refs/heads/${branch}`);
    return commit ? [{ commit, branch, remote }] : [];
  });
  return (await Promise.all(copies)).flat();
}

export async function headBranch(repo: Repo): Promise<string | undefined> {
  return (await repo.lookUp(["symbolic-ref", "--quiet", "HEAD"]))?.replace(/^refs\/heads\//, "");
}

/** The last commit that HEAD shares with the remote's default branch. */
export async function defaultBase(repo: Repo): Promise<string | undefined> {
  const [head, remote] = await Promise.all([findCommit(repo, "HEAD"), remoteDefault(repo)]);
  return head && sharedWith(repo, head, remote);
}

/** The merge base of `head` and `line`, or `head` itself if they have none. */
async function sharedWith(repo: Repo, head: string, line: Mainline | undefined): Promise<string> {
  if (line === undefined || line.commit === head) return head;
  return (await repo.lookUp(["merge-base", head, line.commit])) ?? head;
}

function isPlanning(branch: string, prefix: string): boolean {
  return prefix !== "" && branch.startsWith(prefix);
}

/**
 * The branch that a new session is planned against, and the commit that it starts at. That commit is published work, so
 * that publishing the plan publishes nothing else. `prefix` is that of planning branches, which are never the base.
 */
export async function startingPoint(repo: Repo, prefix: string): Promise<{ commit?: string; base?: string }> {
  const [head, current, all] = await Promise.all([
    findCommit(repo, "HEAD"),
    headBranch(repo),
    remoteBranches(repo, "refs/remotes"),
  ]);
  const published = all.filter(({ branch }) => !isPlanning(branch, prefix));
  const own = current === undefined || isPlanning(current, prefix) ? undefined : current;
  if (head === undefined || published.length === 0) return { commit: head, base: own };

  const upstream = own && (await repo.query(["for-each-ref", "--format=%(upstream)", `refs/heads/${own}`]));
  const followed =
    published.find(({ remote, branch }) => upstream === `refs/remotes/${remote}/${branch}`) ??
    published.find(({ branch }) => branch === own);
  const nearest = followed ? undefined : await nearestPublishedBranch(repo, head, prefix);
  const line = followed ?? nearest;
  // With no `origin/HEAD`, `main` is only a guess at the default branch, and may be long out of use. No base is recorded
  // then, so `bf pr` asks the forge.
  const guessed = nearest?.isDefault && !(await findCommit(repo, `refs/remotes/${nearest.remote}/HEAD`));
  // Start from what `origin` has. If it is a fork that is behind `upstream`, a push would otherwise carry their difference.
  const pushedTo = published.find(({ branch, remote }) => branch === line?.branch && remote === published[0]?.remote);
  return {
    commit: await sharedWith(repo, head, pushedTo ?? (await remoteDefault(repo)) ?? line),
    base: guessed ? undefined : line?.branch,
  };
}

/** The published branch that has the most of this commit's history. The default branch wins a tie. */
export async function nearestPublishedBranch(
  repo: Repo,
  commit: string,
  prefix: string,
): Promise<(Mainline & { isDefault?: true }) | undefined> {
  const others = [...(prefix === "" ? [] : [`--exclude=*/${prefix}*`]), "--remotes"];
  const unpublished = await repo.query(["rev-list", "--boundary", commit, "--not", ...others, "--"]);
  const shared = unpublished === "" ? commit : /^-(\w+)$/m.exec(unpublished)?.[1];
  if (shared === undefined) return undefined;
  const [all, main] = await Promise.all([
    remoteBranches(repo, "--contains", shared, "refs/remotes"),
    remoteDefault(repo),
  ]);
  const holders = all.filter(({ branch }) => !isPlanning(branch, prefix));
  const usual = holders.find(({ branch }) => branch === main?.branch);
  if (usual) return { ...usual, isDefault: true };
  // Of several, the user works on the one that they have a copy of; the rest are likely to be teammates' work on it.
  const copies = await Promise.all(holders.map(({ branch }) => copiesOf(repo, branch, [])));
  return (
    holders.find((_, index) => copies[index]?.length) ?? holders.find((line) => line.commit === shared) ?? holders[0]
  );
}
