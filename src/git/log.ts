// Reads a session as one commit has it: its entries, its plan, and any other file of its folder.

import { decodeText } from "../base/files.ts";
import { formatBytes, LIMITS } from "../base/limits.ts";
import { type Damage, decodeRecord } from "../transcript/codec.ts";
import { type Entry, PLAN_FILE, RECORD_FILE, sessionFolder } from "../transcript/entry.ts";
import { bestCopies } from "../transcript/record.ts";
import { checkSessionName, isSessionName } from "./branch-names.ts";
import type { Repo } from "./repo.ts";
import { commitOf, isFile, isFolder, prefetch, readObject, readTree, type Tree, treeAt } from "./trees.ts";
import { type FolderMemory, readTurns, type TurnsSource } from "./turns.ts";

/** A session as one commit has it. Never modify an entry: later snapshots of the session hold the same objects. */
export interface Snapshot {
  commit: string;
  /** Its turn files and the lines of its record, in no particular order. */
  entries: Entry[];
  damaged: Damage[];
  plan: string | undefined;
}

const SESSIONS_IN_MEMORY = 4;

const memories = new WeakMap<Repo, Map<string, FolderMemory>>();

/** What was last read of the session, so that the next read decodes only new entries. Only the latest few are kept. */
function memoryOf(repo: Repo, name: string): FolderMemory {
  const sessions = memories.get(repo) ?? new Map<string, FolderMemory>();
  const memory = sessions.get(name) ?? new Map();
  sessions.delete(name);
  memories.set(repo, new Map([...sessions, [name, memory] as const].slice(-SESSIONS_IN_MEMORY)));
  return memory;
}

/** `.botference/sessions/<name>` in `commit`, if it has that folder. */
export function sessionTree(repo: Repo, name: string, commit: string): Promise<Tree | undefined> {
  return treeAt(repo, commit, sessionFolder(checkSessionName(name)));
}

const listings = new WeakMap<Repo, Map<string, Promise<ReadonlyMap<string, string>>>>();

/** The tree id of each session's folder in `commit`, by name. The answer is remembered, so pass a full id, not a ref. */
export function sessionFolders(repo: Repo, commit: string): Promise<ReadonlyMap<string, string>> {
  const known = listings.get(repo) ?? new Map();
  listings.set(repo, known);
  if (!known.has(commit)) known.set(commit, listFolders(repo, commit));
  return known.get(commit);
}

async function listFolders(repo: Repo, commit: string): Promise<Map<string, string>> {
  const items = (await treeAt(repo, commit, sessionFolder("").slice(0, -1)))?.items ?? [];
  const folders = items.filter((item) => isFolder(item) && isSessionName(item.name));
  return new Map(folders.map(({ name, id }) => [name, id]));
}

/** Undefined only if `rev` has no such session. A failed read throws. */
export async function readSession(repo: Repo, name: string, rev: string): Promise<Snapshot | undefined> {
  const commit = await commitOf(repo, rev);
  const tree = await sessionTree(repo, name, commit);
  if (!tree) return undefined;
  let fetched: Promise<void> | undefined;
  const beforeFiles = () => {
    fetched ??= prefetch(repo, [tree.id]);
    return fetched;
  };
  return snapshotOf({ repo, memory: memoryOf(repo, name), beforeFiles }, { name, commit, tree });
}

/** Decodes the session whose folder is `tree`. */
export async function snapshotOf(
  source: TurnsSource,
  { name, commit, tree }: { name: string; commit: string; tree: Tree },
): Promise<Snapshot> {
  const folder = sessionFolder(name);
  const turns = tree.items.find((item) => item.name === "turns" && isFolder(item));
  const log = turns ? await readTurns(source, turns.id, `${folder}/turns`) : { entries: [], damaged: [] };
  const snapshot: Snapshot = { commit, ...log, plan: undefined };
  const record = await recordIn(source.repo, tree);
  if (record !== undefined) {
    const lines = decodeRecord(`${folder}/${RECORD_FILE}`, record);
    snapshot.entries = bestCopies([...log.entries, ...lines.flatMap((line) => ("entry" in line ? line.entry : []))]);
    snapshot.damaged.push(...lines.flatMap((line) => ("damage" in line ? line.damage : [])));
  }

  const item = tree.items.find((item) => item.name === PLAN_FILE);
  if (!item) return snapshot;
  const blob = isFile(item) ? await readObject(source.repo, item.id, "blob", LIMITS.plan) : undefined;
  const tooLong = blob !== undefined && blob.size > LIMITS.plan;
  if (blob && !tooLong) snapshot.plan = decodeText(blob.data);
  if (snapshot.plan === undefined) {
    const problem = tooLong ? `it is larger than ${formatBytes(LIMITS.plan)}` : "it is not a text file";
    snapshot.damaged.push({ path: `${folder}/${PLAN_FILE}`, problem });
  }
  return snapshot;
}

/** The text of the record in a session's folder, if it has one. It is empty if the file is not text. */
export async function recordIn(repo: Repo, { items }: Tree): Promise<string | undefined> {
  const turns = items.find((item) => item.name === "turns" && isFolder(item));
  const inTurns = turns ? (await readTree(repo, turns.id)).items : [];
  const item = inTurns.find((item) => `turns/${item.name}` === RECORD_FILE && isFile(item));
  return item && (decodeText((await readObject(repo, item.id, "blob")).data) ?? "");
}
