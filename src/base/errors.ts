import { bf } from "./hints.ts";

export const EXIT = { done: 0, failed: 1, usage: 2, interrupted: 130 } as const;

interface ErrorDetails {
  /** What to type or do next. */
  hint?: string;
  exit?: number;
  cause?: unknown;
}

/** An error for the user to read. Scripts rely on `code`, such as `no-lead`, so never rename one. The message may change. */
export class BfError extends Error {
  readonly code: string;
  readonly hint: string | undefined;
  readonly exit: number;

  constructor(code: string, message: string, { hint, exit = EXIT.failed, cause }: ErrorDetails = {}) {
    super(message, { cause });
    this.name = "BfError";
    this.code = code;
    this.hint = hint;
    this.exit = exit;
  }
}

export function usageError(code: string, message: string, hint?: string): BfError {
  return new BfError(code, message, { hint, exit: EXIT.usage });
}

export function interruption(message: string, hint?: string): BfError {
  return new BfError("interrupted", message, { hint, exit: EXIT.interrupted });
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The `code` of a failed system call, such as `ENOENT`. */
export function errnoOf(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException | undefined)?.code;
}

/** What `read` returns, or undefined if it throws: for example, to read a file that need not exist. */
export function attempt<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

/** Whether a system call failed because there is nothing at its path. */
export function isMissing(error: unknown): boolean {
  return errnoOf(error) === "ENOENT" || errnoOf(error) === "ENOTDIR";
}

/** Whether `error` is a `BfError` with one of `codes`. With no codes, any `BfError` counts. */
export function isBfError(error: unknown, ...codes: string[]): error is BfError {
  return error instanceof BfError && (codes.length === 0 || codes.includes(error.code));
}

/** For `.catch(tolerate("not-a-repository"))`: gives undefined for such an error (see `isBfError`), and rethrows others. */
export function tolerate(...codes: string[]): (error: unknown) => undefined {
  return (error) => {
    if (isBfError(error, ...codes)) return undefined;
    throw error;
  };
}

const DISK_HINTS: Record<string, string> = {
  ENOSPC: "Make room on the disk",
  EDQUOT: "Make room on the disk",
  EROFS: "Make the folder writable",
  EACCES: "Check that file's permissions",
  EPERM: "Check that file's permissions",
};

/** Makes any thrown value fit to print. One that is neither a `BfError` nor a disk's failure is reported as a bug. */
export function asBfError(error: unknown): BfError {
  if (error instanceof BfError) return error;
  const remedy = DISK_HINTS[errnoOf(error) ?? ""];
  const safe = `Committed turns are safe, and ${bf("continue")} picks up any finished reply.`;
  if (remedy) return new BfError("disk", messageOf(error), { hint: `${remedy}, then try again. ${safe}` });
  const detail = error instanceof Error ? (error.stack ?? error.message) : String(error);
  return new BfError("internal", `bf hit a fault of its own: ${detail}`, { hint: `Please report it. ${safe}` });
}

/** The `error` event. Its fields are a promise; see docs/scripting.md. */
export function errorJson(error: unknown) {
  const { code, message, hint = null } = asBfError(error);
  return { type: "error" as const, code, message, hint };
}
