// Decodes the entries under a session's `turns/`. Each folder of up to 100 is cached under its git tree id, which
// changes with its content, so a cached folder is never stale and a long session is not decoded on every command.
import { isUtf8 } from "node:buffer";
import { decodeText } from "../base/files.ts";
import { formatBytes, LIMITS } from "../base/limits.ts";
import { type Damage, decodeEntry } from "../transcript/codec.ts";
import { type Entry, RECORD_FILE } from "../transcript/entry.ts";
import { dropCache, pruneCache, readCache, writeCache } from "./cache.ts";
import type { Repo } from "./repo.ts";
import { isFile, isFolder, readObject, readTree, type TreeItem } from "./trees.ts";

/** One file of `turns/`, with either its `entry` or the `problem` that it has. `id` is its git blob's. */
interface DecodedFile {
  name: string;
  id: string;
  entry?: Entry;
  problem?: string;
}

interface DecodedFolder {
  id: string;
  files: DecodedFile[];
  folders: TreeItem[];
}

/** The folders of one session as this process last read them, by path. */
export type FolderMemory = Map<string, DecodedFolder>;

export interface TurnsSource {
  repo: Repo;
  /** Without it, nothing is read from the cache or written to it. */
  memory?: FolderMemory;
  /** Called before any file is read from git, so that a partial clone can fetch them all at once. */
  beforeFiles?(): Promise<void>;
}

export function isTurnFile(item: TreeItem): boolean {
  return !isFolder(item) && /\.md$/i.test(item.name) && `turns/${item.name}` !== RECORD_FILE;
}

/** Every entry in the tree `id` and the folders below it. `path` names that tree in reports of damage. */
export async function readTurns(
  source: TurnsSource,
  id: string,
  path: string,
): Promise<{ entries: Entry[]; damaged: Damage[] }> {
  const entries: Entry[] = [];
  const damaged: Damage[] = [];
  // Each tree is read once. A crafted commit can list one tree many times at each level, which would multiply without end.
  const seen = new Set([id]);
  const queue = [{ id, path }];
  for (const { id, path } of queue) {
    const { files, folders } = await readFolder(source, id, path);
    for (const { name, entry, problem } of files) {
      if (entry) entries.push(entry);
      if (problem) damaged.push({ path: joinPath(path, name), problem });
    }
    for (const child of folders) {
      if (!seen.has(child.id)) queue.push({ id: child.id, path: joinPath(path, child.name) });
      seen.add(child.id);
    }
  }
  return { entries, damaged };
}

function joinPath(folder: string, name: TreeItem["name"]): string {
  return `${folder}/${Buffer.from(name, "latin1")}`;
}

/** From memory, else from the cache, else from git. */
async function readFolder(source: TurnsSource, id: string, path: string): Promise<DecodedFolder> {
  const { repo, memory } = source;
  if (!memory) return decodeFolder(source, id, path);
  const previous = memory.get(path);
  let folder = previous?.id === id ? previous : readCache<DecodedFolder>(repo, id);
  if (!folder) {
    folder = await decodeFolder(source, id, path, previous);
    if (folder.files.length > 0) saveFolder(repo, folder, previous);
  }
  memory.set(path, folder);
  return folder;
}

/** A folder that has only gained entries since `previous` takes its place, so the cache does not grow with each turn. */
function saveFolder(repo: Repo, folder: DecodedFolder, previous: DecodedFolder | undefined): void {
  writeCache(repo, folder.id, folder);
  const files = new Set(folder.files);
  if (previous?.files.every((file) => files.has(file))) dropCache(repo, previous.id);
  else pruneCache(repo);
}

/** The files that `previous` has already are not decoded again. */
async function decodeFolder(
  source: TurnsSource,
  id: string,
  path: string,
  previous?: DecodedFolder,
): Promise<DecodedFolder> {
  const { items } = await readTree(source.repo, id);
  const known = new Map(previous?.files.map((file) => [`${file.id} ${file.name}`, file]));
  const files = await Promise.all(
    items.filter(isTurnFile).map((item) => known.get(`${item.id} ${item.name}`) ?? decodeFile(source, item, path)),
  );
  return { id, files, folders: items.filter(isFolder) };
}

async function decodeFile({ repo, beforeFiles }: TurnsSource, item: TreeItem, folder: string): Promise<DecodedFile> {
  const file = { name: item.name, id: item.id };
  if (!isFile(item)) return { ...file, problem: "it is not a regular file" };
  await beforeFiles?.();
  const { data, size } = await readObject(repo, item.id, "blob", LIMITS.entry);
  if (size > LIMITS.entry) return { ...file, problem: `it is larger than ${formatBytes(LIMITS.entry)}` };
  // A body must keep its carriage returns and control characters, and `decodeText` would change or refuse them.
  const text = isUtf8(data) ? data.toString() : decodeText(data);
  if (text === undefined) return { ...file, problem: "it is not text" };
  const decoded = decodeEntry(joinPath(folder, item.name), text);
  if ("damage" in decoded) return { ...file, problem: decoded.damage.problem };
  // Copied through JSON, so that a fresh entry is exactly what the cache gives back on the next run.
  return { ...file, entry: JSON.parse(JSON.stringify(decoded.entry)) };
}
