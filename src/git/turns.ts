// Reads the entries under `turns/`. A folder's tree id names its content, so what was decoded once is never stale.
import { isUtf8 } from "node:buffer";
import { decodeText } from "../base/files.ts";
import { formatBytes, LIMITS } from "../base/limits.ts";
import type { Damage } from "../transcript/codec.ts";
import type { Entry, Skipped } from "../transcript/entry.ts";
import { dropCache, pruneCache, readCache, writeCache } from "./cache.ts";
import type { Repo } from "./repo.ts";
import { isFile, isFolder, readObject, readTree, type TreeItem } from "./trees.ts";

/** One decoded file, with either `entry` or `problem`. Its body is `size` bytes at `at` in `bytes`. */
interface DecodedFile {
  name: string;
  id: string;
  entry?: Entry | Skipped;
  problem?: string;
  size?: number;
  at: number;
  bytes: Buffer;
}

interface Folder {
  id: string;
  turns: DecodedFile[];
  entries: (Entry | Skipped)[];
  folders: TreeItem[];
}

export interface TurnsSource {
  repo: Repo;
  /** The folders of this session as last read, by path. Without it, nothing is cached. */
  last?: FolderMemory;
  /** Called before any file is read from git. */
  beforeFiles(): Promise<void>;
}

export type FolderMemory = Map<string, Folder>;

const NO_BYTES = Buffer.alloc(0);

export function isTurnFile(item: TreeItem): boolean {
  return !isFolder(item) && /\.md$/i.test(item.name);
}

export async function readTurns(
  reading: TurnsSource,
  id: string,
  path: string,
): Promise<{ entries: (Entry | Skipped)[]; damaged: Damage[] }> {
  const entries: (Entry | Skipped)[] = [];
  const damaged: Damage[] = [];
  // A copied folder adds no entry, and folders that repeat each other could otherwise multiply without end.
  const seen = new Set([id]);
  const queue = [{ id, path }];
  let grown = false;
  for (const { id, path } of queue) {
    const last = reading.last?.get(path);
    let folder = last?.id === id ? last : reading.last && loadFolder(reading.repo, id);
    if (!folder) {
      folder = await decodeFolder(reading, id, path, last);
      if (reading.last && folder.turns.length > 0) grown = saveFolder(reading.repo, folder, last) || grown;
    }
    reading.last?.set(path, folder);
    for (const entry of folder.entries) entries.push(entry);
    for (const { name, problem } of folder.turns) if (problem) damaged.push({ path: pathIn(path, name), problem });
    for (const child of folder.folders) {
      if (!seen.has(child.id)) queue.push({ id: child.id, path: pathIn(path, child.name) });
      seen.add(child.id);
    }
  }
  if (grown) pruneCache(reading.repo);
  return { entries, damaged };
}

function pathIn(folder: string, name: string): string {
  return `${folder}/${Buffer.from(name, "latin1")}`;
}

function folderOf(id: string, turns: DecodedFile[], folders: TreeItem[]): Folder {
  return { id, turns, folders, entries: turns.flatMap(({ entry }) => entry ?? []) };
}

const TURN = Symbol("turn");

/** Most commands read few bodies, so one stays bytes until it is asked for. One getter serves all entries. */
const LAZY_BODY = {
  enumerable: true,
  get(this: { [TURN]: DecodedFile }): string {
    const { bytes, at, size = 0 } = this[TURN];
    return bytes.toString("utf8", at, at + size);
  },
};

/** Adds the lazy body to the entry itself. Copying each entry with a spread would make a long log slow to read in V8. */
function withBody(turn: DecodedFile): DecodedFile {
  if (turn.size !== undefined) {
    Object.defineProperty(turn.entry, TURN, { value: turn });
    Object.defineProperty(turn.entry, "body", LAZY_BODY);
  }
  return turn;
}

async function decodeFolder(reading: TurnsSource, id: string, path: string, last: Folder | undefined): Promise<Folder> {
  const { items } = await readTree(reading.repo, id);
  const known = new Map(last?.turns.map((turn) => [`${turn.id} ${turn.name}`, turn]));
  const turns = await Promise.all(
    items.filter(isTurnFile).map((item) => known.get(`${item.id} ${item.name}`) ?? decodeTurn(reading, item, path)),
  );
  return folderOf(id, turns, items.filter(isFolder));
}

async function decodeTurn(reading: TurnsSource, item: TreeItem, folder: string): Promise<DecodedFile> {
  const turn = { name: item.name, id: item.id, at: 0, bytes: NO_BYTES };
  if (!isFile(item)) return { ...turn, problem: "it is not a regular file" };
  await reading.beforeFiles();
  const [{ data, size }, { decodeEntry }] = await Promise.all([
    readObject(reading.repo, item.id, "blob", LIMITS.entry),
    import("../transcript/codec.ts"),
  ]);
  if (size > LIMITS.entry) return { ...turn, problem: `it is larger than ${formatBytes(LIMITS.entry)}` };
  // A body keeps its carriage returns and control characters, which `decodeText` would not.
  const text = isUtf8(data) ? data.toString() : decodeText(data);
  if (text === undefined) return { ...turn, problem: "it is not text" };
  const decoded = decodeEntry(pathIn(folder, item.name), text);
  if ("damage" in decoded) return { ...turn, problem: decoded.damage.problem };
  if (decoded.entry.kind === "skipped") return { ...turn, entry: decoded.entry };
  const { body, ...fields } = decoded.entry;
  const bytes = Buffer.from(body);
  // Copied through JSON, so that it equals what the cache will give back, and keeps no slice of the whole file alive.
  return withBody({ ...turn, entry: JSON.parse(JSON.stringify(fields)), bytes, size: bytes.length });
}

function loadFolder(repo: Repo, id: string): Folder | undefined {
  const cached = readCache<Pick<Folder, "turns" | "folders">>(repo, id);
  if (!cached) return undefined;
  let at = 0;
  for (const turn of cached.value.turns) {
    turn.bytes = cached.bytes;
    turn.at = at;
    at += withBody(turn).size ?? 0;
  }
  return folderOf(id, cached.value.turns, cached.value.folders);
}

/** True if the cache has grown by a file. It has not if the folder only gained entries: the old file is then dropped. */
function saveFolder(repo: Repo, { id, turns, folders }: Folder, last: Folder | undefined): boolean {
  const bodies = turns.map(({ bytes, at, size = 0 }) => bytes.subarray(at, at + size));
  const stored = turns.map(({ bytes, at, entry, ...rest }) => ({
    ...rest,
    entry: entry && { ...entry, body: undefined },
  }));
  writeCache(repo, id, { turns: stored, folders }, bodies);
  const kept = new Set(turns);
  if (!last?.turns.every((turn) => kept.has(turn))) return true;
  dropCache(repo, last.id);
  return false;
}
