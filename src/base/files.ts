import { isUtf8 } from "node:buffer";
import * as fs from "node:fs";
import { dirname } from "node:path";
import type { Readable } from "node:stream";
import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import { getStreamAsBuffer, MaxBufferError } from "get-stream";
import { BfError, errnoOf, isMissing, messageOf } from "./errors.ts";
import { newId } from "./ids.ts";
import { formatBytes } from "./limits.ts";

export interface TextSource {
  /** Names the text in errors, such as a path or `The message`. */
  name: string;
  limit: number;
}

export function tooLarge({ name, limit }: TextSource): BfError {
  return new BfError("too-large", `${name} is larger than the limit of ${formatBytes(limit)}.`, {
    hint: "Shorten it, or move the long part to a file in the repository and name that file. Nothing was changed.",
  });
}

/** UTF-8, or UTF-16 with a byte order mark, with any line ending. Undefined if it is binary or would lose characters. */
export function decodeText(bytes: Uint8Array): string | undefined {
  const text = legacyHookDecode(bytes);
  const isText = !text.includes("\0") && (isUtf8(bytes) || !text.includes("\ufffd"));
  return isText ? text.replace(/\r\n?/g, "\n") : undefined;
}

/** Like `decodeText`, but throws if the bytes are not text, or are past the source's limit. */
export function decodeTextOrThrow(bytes: Uint8Array, source: TextSource): string {
  if (bytes.length > source.limit) throw tooLarge(source);
  const text = decodeText(bytes);
  if (text !== undefined) return text;
  throw new BfError("not-text", `${source.name} is not UTF-8 or UTF-16 text.`, {
    hint: "Save it as UTF-8 and try again. Nothing was changed.",
  });
}

/** Reads an ordinary file that a person may have saved. Undefined if there is no such file. */
export function readText(path: string, source: TextSource): string | undefined {
  try {
    const stat = fs.statSync(path);
    if (stat.isFile() && stat.size > source.limit) throw tooLarge(source);
    // A pipe or a device has no size, and may never end.
    if (!stat.isFile() && !stat.isDirectory()) throw new Error("it is not an ordinary file");
    return decodeTextOrThrow(fs.readFileSync(path), source);
  } catch (error) {
    return missingOrThrow(error, source);
  }
}

/** Like `readText`, for a path that the user chose, which may be a pipe, as in `--file <(…)`. */
export async function readTextOrPipe(path: string, source: TextSource): Promise<string | undefined> {
  return readStream(fs.createReadStream(path), source).catch((error) => missingOrThrow(error, source));
}

/** Reads a stream to its end, and never far past the limit. */
export async function readStream(stream: Readable, source: TextSource): Promise<string> {
  try {
    return decodeTextOrThrow(await getStreamAsBuffer(stream, { maxBuffer: source.limit }), source);
  } catch (error) {
    throw error instanceof MaxBufferError ? tooLarge(source) : error;
  }
}

function missingOrThrow(error: unknown, { name }: TextSource): undefined {
  if (error instanceof BfError) throw error;
  if (isMissing(error)) return undefined;
  const reason = errnoOf(error) === "EISDIR" ? "it is a folder" : messageOf(error);
  throw new BfError("unreadable", `Cannot read ${name}: ${reason}.`, {
    hint: "Check the path and its permissions. Nothing was changed.",
  });
}

/** Replaces a file in one step. With `durable`, it is on the disk when this returns. */
export function writeAtomic(path: string, content: string | Uint8Array, { durable = false, mode = 0o666 } = {}): void {
  fs.mkdirSync(dirname(path), { recursive: true });
  const temporary = `${path}.${newId()}.tmp`;
  try {
    fs.writeFileSync(temporary, content, { flag: "wx", flush: durable, mode });
    fs.renameSync(temporary, path);
  } catch (error) {
    fs.rmSync(temporary, { force: true });
    throw error;
  }
  if (durable && process.platform !== "win32") {
    const folder = fs.openSync(dirname(path), "r");
    try {
      fs.fsyncSync(folder);
    } finally {
      fs.closeSync(folder);
    }
  }
}
