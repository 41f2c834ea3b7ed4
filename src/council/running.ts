import { BfError } from "../base/errors.ts";
import { SessionLock } from "../git/lock.ts";
import type { Repo } from "../git/repo.ts";
import type { Context } from "../session/context.ts";
import type { View } from "../session/view.ts";
import { type Status, statusOf } from "./status.ts";

/** Whether some command is at work on the session now. From the log alone, that looks like one that was cut short. */
export function isAtWork(repo: Repo, name: string): boolean {
  const lock = new SessionLock(repo, name);
  try {
    return !lock.tryAcquire();
  } catch (error) {
    // A repository that cannot be written to can still be read.
    if (error instanceof BfError) return false;
    throw error;
  } finally {
    lock.release();
  }
}

export function liveStatusOf(context: Context, view: View): Status & { running: boolean } {
  const status = statusOf(context, view);
  const halfDone = status.floor.reason === "unfinished" || status.spooled > 0;
  return { ...status, running: halfDone && isAtWork(context.repo, status.session) };
}
