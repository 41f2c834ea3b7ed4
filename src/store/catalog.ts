// Finds sessions. However many there are, it takes the same few git processes.
import { BfError } from "../base/errors.ts";
import { sessionFolder, USER } from "../transcript/entry.ts";
import { readCache, writeCache } from "./cache.ts";
import { isSessionName } from "./failures.ts";
import { type Snapshot, sessionTree, snapshotOf } from "./log.ts";
import { headBranch, type Mainline, remoteDefault } from "./mainline.ts";
import type { Repo } from "./repo.ts";
import { findCommit, isFolder, prefetch, readTree, type TreeItem, tipOf, treeAt } from "./trees.ts";
import { isTurnFile } from "./turns.ts";

export interface Located {
  name: string;
  /** The local branch that it has, or would get. */
  branch: string;
  where: "local" | "remote" | "merged";
  commit: string;
  /** The id of the session's folder. */
  tree: string;
  merged: boolean;
}

type SessionRef = Omit<Located, "tree" | "merged">;

/** A line that sessions are merged into, with the id of each session's folder there. */
interface Destination extends Mainline {
  sessions: Map<string, string>;
}

interface Destinations {
  head?: Destination;
  remote?: Destination;
}

const MOST_SUMMARIES = 5000;
const SUMMARIES_AT_ONCE = 16;
const LARGEST_FILING = 4000;

/** One for each name: the local branch, else a remote-tracking branch, else the folder in HEAD. */
export function findSessions(repo: Repo, prefix: string): Promise<Located[]> {
  return locate(repo, prefix, destinations(repo));
}

export async function findSession(repo: Repo, prefix: string, name: string): Promise<Located | undefined> {
  if (!isSessionName(name)) return undefined;
  const branch = `${prefix}${name}`;
  const lines = destinations(repo, name);
  const [commit, { head, remote }] = await Promise.all([tipOf(repo, `refs/heads/${branch}`), lines]);
  const tree = commit === undefined ? undefined : await sessionTree(repo, name, commit);
  if (!commit || !tree) return (await locate(repo, prefix, lines, name))[0];
  const merged = await isMergedInto(repo, name, tree.id, [head, remote]);
  return { name, branch, where: "local", commit, tree: tree.id, merged };
}

async function locate(repo: Repo, prefix: string, lines: Promise<Destinations>, only?: string): Promise<Located[]> {
  const [candidates, { head, remote }] = await Promise.all([branchCandidates(repo, prefix), lines]);
  const held = await Promise.all(
    candidates
      .filter(({ name }) => only === undefined || name === only)
      .map(async (found) => ({ ...found, tree: (await sessionTree(repo, found.name, found.commit))?.id })),
  );
  for (const [name, tree] of head?.sessions ?? []) {
    if (head) held.push({ name, branch: `${prefix}${name}`, where: "merged", commit: head.commit, tree });
  }
  const byName = new Map<string, Omit<Located, "merged">>();
  for (const { tree, ...found } of held) {
    if (tree !== undefined && !byName.has(found.name)) byName.set(found.name, { ...found, tree });
  }
  return Promise.all(
    [...byName.values()].map(async (found) => ({
      ...found,
      merged: found.where === "merged" || (await isMergedInto(repo, found.name, found.tree, [head, remote])),
    })),
  );
}

/** The branches that may hold a session, the preferred first. */
async function branchCandidates(repo: Repo, prefix: string): Promise<SessionRef[]> {
  const format =
    "%(objectname) %(refname) %(symref) %(trailers:key=Botference-Session,valueonly,unfold,separator=%x20)";
  const listed = await repo.query(["for-each-ref", `--format=${format}`, "refs/heads", "refs/remotes"]);
  const refs = listed.split("\n").flatMap((line) => {
    const [commit, ref, symbolic, trailer = ""] = line.split(" ");
    if (!commit || !ref || symbolic) return [];
    const local = ref.startsWith("refs/heads/");
    const parts = ref.split("/");
    return [{ commit, local, origin: parts[2] === "origin", branch: parts.slice(local ? 2 : 3).join("/"), trailer }];
  });
  // The main line has the trailer too after a fast-forward, so the branch must also be named for the session. A hand
  // edit at the tip has none, so what one copy of a branch says holds for the others.
  const marked = new Map(
    refs.filter((ref) => isNamedFor(ref.branch, ref.trailer)).map((ref) => [ref.branch, ref.trailer]),
  );
  return refs
    .flatMap(({ commit, local, origin, branch }) => {
      const own = branch.startsWith(prefix) && isSessionName(branch.slice(prefix.length));
      const name = own ? branch.slice(prefix.length) : (marked.get(branch) ?? "");
      const candidate: SessionRef = { name, branch, where: local ? "local" : "remote", commit };
      return isSessionName(name) ? [{ candidate, rank: (local ? 0 : origin ? 2 : 4) + (own ? 0 : 1) }] : [];
    })
    .sort((a, b) => a.rank - b.rank)
    .map(({ candidate }) => candidate);
}

/** Whether a branch is some prefix and then the session's name. */
function isNamedFor(branch: string, name: string): boolean {
  return name !== "" && branch.endsWith(name) && /[^a-z0-9]/i.test(branch.at(-name.length - 1) ?? "a");
}

async function destinations(repo: Repo, only?: string): Promise<Destinations> {
  const sessionsAt = async (commit: string) => {
    const items = (await treeAt(repo, commit, sessionFolder("").slice(0, -1)))?.items ?? [];
    const wanted = items.filter(
      (item) => isFolder(item) && (only ?? item.name) === item.name && isSessionName(item.name),
    );
    return new Map(wanted.map(({ name, id }) => [name, id]));
  };
  const [head, remote] = await Promise.all([
    findCommit(repo, "HEAD").then(async (commit) => {
      if (commit === undefined) return undefined;
      const sessions = await sessionsAt(commit);
      return { commit, sessions, branch: sessions.size > 0 ? await headBranch(repo) : undefined };
    }),
    remoteDefault(repo).then(async (line) => line && { ...line, sessions: await sessionsAt(line.commit) }),
  ]);
  return { head, remote };
}

/** Whether one of these lines has every turn that the session's folder has. */
async function isMergedInto(
  repo: Repo,
  name: string,
  tree: string,
  lines: (Destination | undefined)[],
): Promise<boolean> {
  for (const line of lines) {
    const theirs = line?.sessions.get(name);
    // A detached HEAD is somebody looking at the plan, or rebasing it.
    if (theirs === undefined || line?.branch === undefined || isNamedFor(line.branch, name)) continue;
    if (await hasTurns(repo, theirs, tree, true)) return true;
  }
  return false;
}

/** Compares file names, which hold the entries' ids: a squash keeps them, and so does a corrected typing error. */
async function hasTurns(repo: Repo, theirs: string | undefined, ours: string, top = false): Promise<boolean> {
  if (theirs === ours) return true;
  const [their, our] = await Promise.all([theirs ? readTree(repo, theirs) : undefined, readTree(repo, ours)]);
  const others = new Map(their?.items.map((item) => [item.name, item]));
  for (const item of our.items) {
    if (top ? item.name !== "turns" : !isFolder(item) && !isTurnFile(item)) continue;
    const other = others.get(item.name);
    if (other && isFolder(other) !== isFolder(item)) return false;
    if (!(isFolder(item) ? await hasTurns(repo, other?.id, item.id) : other || (await isFiling(repo, item)))) {
      return false;
    }
  }
  return true;
}

/** Renaming, filing or archiving a merged session does not open it again. */
async function isFiling(repo: Repo, { name, id }: TreeItem): Promise<boolean> {
  if (!name.includes(`-${USER}-`)) return false;
  // Offline, a partial clone may not have the file.
  const file = await repo.objects.read(id, LARGEST_FILING).catch(() => undefined);
  const kind = /^kind: (.*)/m.exec(file?.data.toString() ?? "")?.[1];
  return kind === "title" || kind === "project" || kind === "archive";
}

/**
 * What `make` says of each session, by name, or why it cannot be read. A summary must be JSON, and must depend only on
 * the session's files: it is kept until they or `version` change.
 */
export async function summarize<T>(
  repo: Repo,
  located: readonly Located[],
  version: string,
  make: (snapshot: Snapshot) => T,
): Promise<Map<string, T | BfError>> {
  type Kept = [name: string, { tree: string; summary: T }];
  const stored = readCache<{ version: string; kept: Kept[] }>(repo, "summaries")?.value;
  const kept = new Map(stored?.version === version ? stored.kept : []);
  const failures = new Map<string, BfError>();
  const stale = located.filter(({ name, tree }) => kept.get(name)?.tree !== tree);

  // Offline, a partial clone still lists the sessions that it has.
  await prefetch(
    repo,
    stale.map(({ tree }) => tree),
  ).catch(() => {});
  const queue = stale.values();
  const work = async () => {
    for (const { name, commit, tree } of queue) {
      kept.delete(name);
      try {
        const session = { name, commit, tree: await readTree(repo, tree) };
        kept.set(name, { tree, summary: make(await snapshotOf({ repo, beforeFiles: async () => {} }, session)) });
      } catch (error) {
        if (!(error instanceof BfError)) throw error;
        failures.set(name, error);
      }
    }
  };
  await Promise.all(Array.from({ length: SUMMARIES_AT_ONCE }, work));
  if (stale.length > failures.size) writeCache(repo, "summaries", { version, kept: [...kept].slice(-MOST_SUMMARIES) });
  return new Map(located.map(({ name }) => [name, failures.get(name) ?? (kept.get(name)?.summary as T)]));
}
