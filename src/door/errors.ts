import { BfError, errnoOf, messageOf } from "../base/errors.ts";

const DISK_HINTS: Record<string, string> = {
  ENOSPC: "Make room on the disk",
  EDQUOT: "Make room on the disk",
  EROFS: "Make the folder writable",
  EACCES: "Check that file's permissions",
  EPERM: "Check that file's permissions",
};

export function asBfError(error: unknown): BfError {
  if (error instanceof BfError) return error;
  const remedy = DISK_HINTS[errnoOf(error) ?? ""];
  const safe = "Committed turns are safe, and `bf continue` picks up any finished reply.";
  if (remedy) return new BfError("disk", messageOf(error), { hint: `${remedy}, then try again. ${safe}` });
  const detail = error instanceof Error ? (error.stack ?? error.message) : String(error);
  return new BfError("internal", `bf hit a fault of its own: ${detail}`, { hint: `Please report it. ${safe}` });
}

/** The `error` event. Its fields are a promise; see docs/scripting.md. */
export function errorJson(error: unknown) {
  const { code, message, hint = null } = asBfError(error);
  return { type: "error" as const, code, message, hint };
}
