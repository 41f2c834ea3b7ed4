// Values that are slow to work out, kept between runs in `.git/botference/cache/`. Any of them may be lost at any time,
// so a write that fails, as on a full disk or in a read-only repository, is ignored.

import { readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { deserialize, serialize } from "node:v8";
import { crc32 } from "node:zlib";
import { attempt } from "../base/errors.ts";
import { writeAtomic } from "../base/files.ts";
import type { Repo } from "./repo.ts";

/** bin/bundle.js defines it, and it changes whenever bf's sources do. Tests that import the sources have none. */
declare const BUILD_ID: number | undefined;

/** Starts each file's name, so a build of bf never reads a value that other code worked out. */
const VERSION = typeof BUILD_ID === "number" ? BUILD_ID.toString(36) : "source";

export const CACHE_LIMITS = { files: 2000, bytes: 256_000_000, file: 32_000_000 };

/** A file is a checksum, then the value in V8's format, which reads long texts twice as fast as JSON does. */
const CHECKSUM_BYTES = 4;

function cachePath(repo: Repo, key: string): string {
  return join(repo.stateDir, "cache", `${VERSION}-${key}`);
}

/** Undefined if nothing is kept under `key`, or its file is damaged. */
export function readCache<T>(repo: Repo, key: string): T | undefined {
  return attempt(() => {
    const file = readFileSync(cachePath(repo, key));
    const bytes = file.subarray(CHECKSUM_BYTES);
    return file.readUInt32BE() === crc32(bytes) ? deserialize(bytes) : undefined;
  });
}

export function writeCache(repo: Repo, key: string, value: unknown): void {
  const bytes = serialize(value);
  if (bytes.length > CACHE_LIMITS.file) return;
  const checksum = Buffer.alloc(CHECKSUM_BYTES);
  checksum.writeUInt32BE(crc32(bytes));
  attempt(() => writeAtomic(cachePath(repo, key), Buffer.concat([checksum, bytes])));
}

export function dropCache(repo: Repo, key: string): void {
  attempt(() => rmSync(cachePath(repo, key), { force: true }));
}

const pruned = new WeakSet<Repo>();

/** Deletes the oldest cached files. That reads the whole folder, so only the first call of a command does it. */
export function pruneCache(repo: Repo): void {
  if (pruned.has(repo)) return;
  pruned.add(repo);
  deleteOldest(join(repo.stateDir, "cache"), CACHE_LIMITS);
}

/** Deletes the oldest files under `folder` until the rest are within `limits`. */
export function deleteOldest(folder: string, limits: { files: number; bytes: number; days?: number }): void {
  const earliest = limits.days === undefined ? 0 : Date.now() - limits.days * 86_400_000;
  attempt(() => {
    const files = readdirSync(folder, { recursive: true, encoding: "utf8" }).flatMap((name) => {
      const path = join(folder, name);
      const stat = statSync(path, { throwIfNoEntry: false });
      return stat?.isFile() ? [{ path, size: stat.size, time: stat.mtimeMs }] : [];
    });
    let bytes = 0;
    for (const [index, { path, size, time }] of files.sort((a, b) => b.time - a.time).entries()) {
      bytes += size;
      if (index >= limits.files || bytes > limits.bytes || time < earliest) rmSync(path, { force: true });
    }
  });
}
