// Claude Code, Codex and Gemini CLI keep a chat as a file of JSON lines, which can be far too large to read whole. Anything here that cannot
// be read counts as absent: the files are the CLIs' own, and may be removed or half written at any moment.

import * as fs from "node:fs";
import { attempt } from "../base/errors.ts";
import type { NativeChat } from "./agent.ts";
import { type Json, object, parseJson } from "./json.ts";

const CHUNK = 64 * 1024;
const NEWLINE = 10;

export const UUID = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/i;

/** The records of a file from one end, reading no further than is asked for and never more than `maxBytes`. */
export function* records(path: string | undefined, from: "start" | "end", maxBytes: number): Generator<Json> {
  const file = path && attempt(() => fs.openSync(path, "r"));
  if (typeof file !== "number") return;
  try {
    const { size } = fs.fstatSync(file);
    const forward = from === "start";
    let pieces: Buffer[] = [];
    const takeLine = () => {
      const line = Buffer.concat(forward ? pieces : pieces.reverse()).toString();
      pieces = [];
      return object(line === "" ? undefined : parseJson(line));
    };
    for (let done = 0; done < Math.min(size, maxBytes); done += CHUNK) {
      let chunk = Buffer.alloc(Math.min(CHUNK, size - done));
      const position = forward ? done : size - done - chunk.length;
      if (!attempt(() => fs.readSync(file, chunk, 0, chunk.length, position))) return;
      const nextBreak = () => (forward ? chunk.indexOf(NEWLINE) : chunk.lastIndexOf(NEWLINE));
      for (let at = nextBreak(); at !== -1; at = nextBreak()) {
        const [before, after] = [chunk.subarray(0, at), chunk.subarray(at + 1)];
        pieces.push(forward ? before : after);
        chunk = forward ? after : before;
        yield takeLine();
      }
      pieces.push(chunk);
    }
    if (size <= maxBytes) yield takeLine();
  } finally {
    fs.closeSync(file);
  }
}

/** The records written since `startedAt`, newest first. */
export function* recordsSince(path: string | undefined, startedAt: number): Generator<Json> {
  for (const record of records(path, "end", 256_000_000)) {
    if (Date.parse(String(record.timestamp)) < startedAt) return;
    yield record;
  }
}

export function first<T>(all: Iterable<Json>, pick: (record: Json) => T | undefined | false | ""): T | undefined {
  for (const record of all) {
    const picked = pick(record);
    if (picked) return picked;
  }
  return undefined;
}

/** Opens files newest first, and only until `limit` of them have turned out to be chats worth listing. */
export function newestChats(
  paths: Iterable<string>,
  limit: number,
  read: (path: string) => Omit<NativeChat, "updatedAt"> | undefined,
): NativeChat[] {
  const files = [...paths].flatMap((path) => {
    const stats = attempt(() => fs.statSync(path));
    return stats?.isFile() ? [{ path, updatedAt: stats.mtime }] : [];
  });
  const chats: NativeChat[] = [];
  for (const { path, updatedAt } of files.sort((a, b) => +b.updatedAt - +a.updatedAt)) {
    if (chats.length >= limit) break;
    const chat = read(path);
    if (chat) chats.push({ ...chat, updatedAt });
  }
  return chats;
}
