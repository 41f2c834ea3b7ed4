// Finds the sessions of a repository: on local branches, on remote-tracking branches, and in HEAD.
// It starts the same few git processes however many sessions there are.

import { isNamedFor, isSessionName, type SideBranch, sideBranchOf } from "./branch-names.ts";
import { newNameOf } from "./leftovers.ts";
import { sessionFolders, sessionTree } from "./log.ts";
import { defaultBranches, mayHaveAmendmentBranch } from "./mainline.ts";
import { basesOf, mergedInto } from "./merged.ts";
import type { Repo } from "./repo.ts";
import { findCommit, tipOf } from "./trees.ts";

/** Where a session was found. */
export interface Located {
  name: string;
  /** The local branch that it has, or would get. */
  branch: string;
  /** `remote` is also for one that is only on a `SideBranch`. `merged` is for one whose folder is only in HEAD. */
  where: "local" | "remote" | "merged";
  commit: string;
  /** The git tree id of the session's folder. */
  tree: string;
  /** Whether the default branch, or the one it was planned against, has all its turns. See `mergedInto`. */
  merged: boolean;
  /** The branches on which release 0.2 amended it, the latest first. Their turns are part of the session. */
  amendments?: { branch: string; commit: string; tree: string }[];
}

type SessionRef = Omit<Located, "merged"> & { side?: SideBranch & { branch: string } };

interface Branch {
  branch: string;
  /** Undefined for a local branch. */
  remote?: string;
  commit: string;
  /** The `Botference-Session` trailer of the tip's commit message, or "". */
  trailer: string;
}

/**
 * The reasons to think that a branch belongs to the session `export`, the surest first:
 * - `usual`: it is `plan/export`.
 * - `renamed`: its reflog shows that `git branch -m` renamed it from a planning branch.
 * - `named`: its name ends with `export` and its tip's trailer says so too.
 * - `holds`: it is or was a planning branch, and has the session's folder.
 */
const SIGNS = ["usual", "renamed", "named", "holds"] as const;

/** Each session once: on its local branch, else a remote-tracking one, else in HEAD, else on a review branch. */
export function findSessions(repo: Repo, prefix: string): Promise<Located[]> {
  return locate(repo, prefix);
}

/** `seenOn` is the branch where it was last seen, which saves looking at the others. A former name finds it too. */
export async function findSession(
  repo: Repo,
  prefix: string,
  name: string,
  seenOn = `${prefix}${name}`,
): Promise<Located | undefined> {
  if (!isSessionName(name)) return undefined;
  const [amended, commit] = await Promise.all([
    mayHaveAmendmentBranch(repo, prefix + name),
    tipOf(repo, `refs/heads/${seenOn}`),
  ]);
  const tree = commit && !amended && (await sessionTree(repo, name, commit))?.id;
  const [found] =
    commit && tree
      ? await withMerged(repo, [{ name, branch: seenOn, where: "local", commit, tree }])
      : await locate(repo, prefix, name);
  const newName = newNameOf(repo, name);
  return found ?? (newName === undefined ? undefined : findSession(repo, prefix, newName));
}

async function withMerged(repo: Repo, sessions: SessionRef[]): Promise<Located[]> {
  const [defaults, bases] = await Promise.all([defaultBranches(repo), basesOf(repo, sessions)]);
  const located = sessions.map(async ({ side, ...found }) => {
    // A checkout of one commit, as in CI, has no default branch to compare with, so what HEAD has counts as merged.
    const alone = found.where === "merged" && defaults.length === 0;
    const copies = [found, ...(found.amendments ?? [])];
    const lines = await Promise.all(copies.map(({ tree }) => mergedInto(repo, { ...found, tree }, defaults, bases)));
    return { ...found, merged: alone || lines.every(Boolean) };
  });
  return Promise.all(located);
}

async function locate(repo: Repo, prefix: string, only?: string): Promise<Located[]> {
  const [onBranches, head, lines] = await Promise.all([
    sessionsOnBranches(repo, prefix),
    findCommit(repo, "HEAD"),
    defaultBranches(repo),
  ]);
  const held = onBranches.filter(({ side }) => side?.kind !== "review");
  for (const [name, tree] of head ? await sessionFolders(repo, head) : []) {
    if (head) held.push({ name, branch: `${prefix}${name}`, where: "merged", commit: head, tree });
  }
  // Once a plan is merged, a review branch of it may be an amendment that the team turned down.
  for (const proposed of onBranches.filter(({ side }) => side?.kind === "review")) {
    const folders = await Promise.all(lines.map(({ commit }) => sessionFolders(repo, commit)));
    if (!folders.some((each) => each.has(proposed.name))) held.push(proposed);
  }
  const byName = new Map<string, SessionRef>();
  for (const copy of held.filter(({ name }) => (only ?? name) === name)) {
    const { name, side, commit, tree } = copy;
    const best = byName.get(name) ?? copy;
    byName.set(name, best);
    if (side?.kind === "amendment")
      best.amendments = [...(best.amendments ?? []), { branch: side.branch, commit, tree }];
  }
  return withMerged(repo, [...byName.values()]);
}

/**
 * The sessions that have a branch, the preferred copy first: a local one, then that of `origin`, and in each place the
 * branch named by the prefix and the session. Side branches come last, and each is given as the planning branch that it
 * would start. A branch that was merely cut from a session's is not the session's.
 */
export async function sessionsOnBranches(repo: Repo, prefix: string): Promise<SessionRef[]> {
  const [branches, defaults] = await Promise.all([listBranches(repo), defaultBranches(repo)]);
  const hasPrefix = (branch: string) => prefix !== "" && branch.startsWith(prefix);
  // `marked` maps a branch to the session in its tip's trailer. The name must match too, since `main` has the same
  // trailer after a fast-forward. It is keyed without the remote, so that a local tip with no trailer, such as a hand
  // edit, is still recognised by the trailer on `origin`'s copy.
  const marked = new Map(
    branches.filter((ref) => isNamedFor(ref.branch, ref.trailer)).map((ref) => [ref.branch, ref.trailer]),
  );
  const mainlines = new Set(defaults.map(({ branch }) => branch));
  const unmarked = branches.filter(({ branch, remote }) => !remote && !marked.has(branch) && !mainlines.has(branch));
  const renamed = await renamedFrom(repo, prefix, unmarked);

  const found = branches.map(async ({ branch, remote, commit, trailer }) => {
    const ranked = (name: string, tree: string, sign: (typeof SIGNS)[number]) => {
      const session: SessionRef = { name, branch, where: remote ? "remote" : "local", commit, tree };
      return { session, rank: SIGNS.indexOf(sign) + SIGNS.length * (!remote ? 0 : remote === "origin" ? 1 : 2) };
    };
    const usual = branch.startsWith(prefix) ? branch.slice(prefix.length) : "";
    for (const name of [usual, marked.get(branch) ?? ""]) {
      const tree = isSessionName(name) ? await sessionTree(repo, name, commit) : undefined;
      if (tree) return [ranked(name, tree.id, name === usual ? "usual" : "named")];
    }
    const side = sideBranchOf(branch);
    const name = side?.planning.startsWith(prefix) ? side.planning.slice(prefix.length) : "";
    const tree = isSessionName(name) ? (await sessionTree(repo, name, commit))?.id : undefined;
    if (side && tree) {
      const session: SessionRef = { name, branch: side.planning, where: "remote", commit, tree };
      return [{ session: { ...session, side: { ...side, branch } }, rank: Number.MAX_SAFE_INTEGER - side.number }];
    }
    const wasRenamed = !remote && renamed.has(branch);
    if (!hasPrefix(branch) && !wasRenamed) return [];
    // `branch` is not named after any session, as after `git branch -m plan/export plan/v2`.
    // So look at each session folder in it, and skip those that the default branch already has.
    const held = [...(await sessionFolders(repo, commit))].map(async ([name, tree]) => {
      if (name !== trailer && (await mergedInto(repo, { name, tree }, defaults))) return [];
      return [ranked(name, tree, wasRenamed && (trailer || name) === name ? "renamed" : "holds")];
    });
    return (await Promise.all(held)).flat();
  });
  return (await Promise.all(found))
    .flat()
    .sort((a, b) => a.rank - b.rank)
    .map(({ session }) => session);
}

async function listBranches(repo: Repo): Promise<Branch[]> {
  const format =
    "%(objectname) %(refname) %(symref) %(trailers:key=Botference-Session,valueonly,unfold,separator=%x20)";
  const listed = await repo.query(["for-each-ref", `--format=${format}`, "refs/heads", "refs/remotes"]);
  return listed.split("\n").flatMap((line) => {
    const [commit, ref, symbolic, trailer = ""] = line.split(" ");
    if (!commit || !ref || symbolic) return [];
    const [, place, ...parts] = ref.split("/");
    const remote = place === "remotes" ? parts.shift() : undefined;
    return [{ commit, remote, branch: parts.join("/"), trailer }];
  });
}

/** The names of those `branches` that were renamed from a planning branch, as `git branch -m` notes in the reflog. */
async function renamedFrom(repo: Repo, prefix: string, branches: Branch[]): Promise<Set<string>> {
  if (prefix === "" || branches.length === 0) return new Set();
  const filter = ["--fixed-strings", `--grep-reflog=Branch: renamed refs/heads/${prefix}`];
  const refs = branches.map(({ branch }) => `refs/heads/${branch}`);
  const format = ["--format=%gD", "--no-show-signature", "--no-patch"];
  const listed = await repo.query(["log", "--walk-reflogs", ...filter, ...format, ...refs, "--"]);
  return new Set([...listed.matchAll(/^refs\/heads\/(.+)@\{/gm)].map(([, branch = ""]) => branch));
}
