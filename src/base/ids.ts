import { createHash, randomInt } from "node:crypto";

/** The first 16 hex digits of the SHA-256. Plan hashes and comment ids are made with it, so it can never change. */
export function shortHash(text: string): string {
  return createHash("sha256").update(text).digest("hex").slice(0, 16);
}

/** 12 letters and digits. Lower case only: ids are in file names, and some file systems ignore case. */
export function newId(): string {
  return Array.from({ length: 12 }, () => randomInt(36).toString(36)).join("");
}
