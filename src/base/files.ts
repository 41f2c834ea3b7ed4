import * as fs from "node:fs";
import { dirname } from "node:path";
import { BfError, errnoOf, messageOf } from "./errors.ts";
import { newId } from "./ids.ts";
import { formatBytes } from "./limits.ts";
import { decodeText } from "./text.ts";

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

export function textOf(bytes: Uint8Array, source: TextSource): string {
  if (bytes.length > source.limit) throw tooLarge(source);
  const text = decodeText(bytes);
  if (text !== undefined) return text;
  throw new BfError("not-text", `${source.name} is not UTF-8 or UTF-16 text.`, {
    hint: "Save it as UTF-8 and try again. Nothing was changed.",
  });
}

/** Reads a file that a person wrote, or a pipe, never further than the limit. Undefined if there is no such file. */
export function readText(path: string, source: TextSource): string | undefined {
  const buffer = Buffer.allocUnsafe(source.limit + 1);
  let size = 0;
  try {
    const file = fs.openSync(path, "r");
    try {
      for (let got = -1; got !== 0 && size < buffer.length; size += got) {
        got = fs.readSync(file, buffer, size, buffer.length - size, null);
      }
    } finally {
      fs.closeSync(file);
    }
  } catch (error) {
    const errno = errnoOf(error);
    if (errno === "ENOENT" || errno === "ENOTDIR") return undefined;
    const reason = errno === "EISDIR" ? "it is a folder" : messageOf(error);
    throw new BfError("unreadable", `Cannot read ${source.name}: ${reason}.`, {
      hint: "Check the path and its permissions. Nothing was changed.",
    });
  }
  return textOf(buffer.subarray(0, size), source);
}

/** Replaces a file in one step. With `durable`, it is on the disk when this returns. */
export function writeAtomic(path: string, content: string | Uint8Array, { durable = false } = {}): void {
  fs.mkdirSync(dirname(path), { recursive: true });
  const temporary = `${path}.${newId()}.tmp`;
  try {
    fs.writeFileSync(temporary, content, { flag: "wx", flush: durable });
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
