import { readFileSync, statSync } from "node:fs";
import { attempt, BfError } from "../base/errors.ts";
import { formatBytes, LIMITS } from "../base/limits.ts";
import { TurnFailure } from "./failures.ts";

export interface Image {
  path: string;
  format: string;
  bytes: Buffer;
}

const SIGNATURES = { png: /^\x89PNG/, jpeg: /^\xff\xd8\xff/, gif: /^GIF8/, webp: /^RIFF.{4}WEBP/s };

/** Checked here because Codex goes on without an image that it cannot read, and says nothing. */
export function readImage(path: string): Image {
  const cause = "cannot be shown the image";
  if ((attempt(() => statSync(path).size) ?? 0) > LIMITS.image) {
    throw new TurnFailure("too-large", path, { cause, remedy: `Shrink it to ${formatBytes(LIMITS.image)} or less.` });
  }
  const bytes = attempt(() => readFileSync(path)) ?? Buffer.alloc(0);
  const start = bytes.toString("latin1", 0, 12);
  const format = Object.entries(SIGNATURES).find(([, signature]) => signature.test(start))?.[0];
  if (format) return { path, format, bytes };
  throw new TurnFailure("crash", path, { cause, remedy: "Check that it is a PNG, JPEG, GIF or WebP file." });
}

/** Refuses a file that no agent could be shown, before anything is recorded. */
export function checkImage(path: string): void {
  if (!attempt(() => statSync(path).isFile())) {
    throw new BfError("bad-image", `There is no image file ${path}.`, { hint: "Check the path. Nothing was sent." });
  }
  try {
    readImage(path);
  } catch (error) {
    if (!(error instanceof TurnFailure)) throw error;
    throw new BfError("bad-image", `The seats cannot be shown ${path}.`, { hint: error.instead.remedy });
  }
}
