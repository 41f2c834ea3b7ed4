import { readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { crc32 } from "node:zlib";
import { writeAtomic } from "../base/files.ts";
import { KINDS } from "../transcript/kinds.ts";
import { HEADER } from "../transcript/schema.ts";
import type { Repo } from "./repo.ts";

/** A fingerprint of the code that decodes entries and lays out these files. A test gives the value when it changes. */
export const CACHE_VERSION = "050cda65";

/** The same for the table of kinds: a release that knows another kind or field reads the same files differently. */
const KINDS_VERSION = crc32(
  JSON.stringify([HEADER, KINDS], (_, value) => (value instanceof RegExp ? value.source : value)),
).toString(16);

export const CACHE_LIMITS = { files: 2000, bytes: 256_000_000, file: 32_000_000 };

/** A file is a checksum, the length of its JSON, the JSON, then any bytes. */
const PREAMBLE = 8;

function pathOf(repo: Repo, key = ""): string {
  return join(repo.stateDir, "cache", key && `${CACHE_VERSION}.${KINDS_VERSION}-${key}`);
}

export function readCache<T>(repo: Repo, key: string): { value: T; bytes: Buffer } | undefined {
  try {
    const file = readFileSync(pathOf(repo, key));
    if (file.readUInt32BE(0) !== crc32(file.subarray(4))) return undefined;
    const end = PREAMBLE + file.readUInt32BE(4);
    return { value: JSON.parse(file.toString("utf8", PREAMBLE, end)), bytes: file.subarray(end) };
  } catch {
    return undefined;
  }
}

export function writeCache(repo: Repo, key: string, value: unknown, bytes: readonly Buffer[] = []): void {
  const json = Buffer.from(JSON.stringify(value));
  if (bytes.reduce((sum, part) => sum + part.length, json.length) > CACHE_LIMITS.file) return;
  const file = Buffer.concat([Buffer.alloc(PREAMBLE), json, ...bytes]);
  file.writeUInt32BE(json.length, 4);
  file.writeUInt32BE(crc32(file.subarray(4)), 0);
  quietly(() => writeAtomic(pathOf(repo, key), file));
}

export function dropCache(repo: Repo, key: string): void {
  quietly(() => rmSync(pathOf(repo, key), { force: true }));
}

const pruned = new WeakSet<Repo>();

/** Deletes the oldest files until the rest are within the limits. It reads the whole folder, so it runs once a command. */
export function pruneCache(repo: Repo): void {
  if (pruned.has(repo)) return;
  pruned.add(repo);
  quietly(() => {
    const files = readdirSync(pathOf(repo)).flatMap((name) => {
      const path = join(pathOf(repo), name);
      const stat = statSync(path, { throwIfNoEntry: false });
      return stat ? [{ path, size: stat.size, time: stat.mtimeMs }] : [];
    });
    let bytes = 0;
    for (const [index, { path, size }] of files.sort((a, b) => b.time - a.time).entries()) {
      bytes += size;
      if (index >= CACHE_LIMITS.files || bytes > CACHE_LIMITS.bytes) rmSync(path, { force: true, recursive: true });
    }
  });
}

function quietly(work: () => void): void {
  try {
    work();
  } catch {
    // A full disk or a read-only repository costs only speed.
  }
}
