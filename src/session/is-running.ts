import { BfError } from "../base/errors.ts";
import { SessionLock } from "../git/lock.ts";
import type { Repo } from "../git/repo.ts";

/** Whether another command holds the session's lock now. The log cannot tell a turn under way from one cut short. */
export function isSessionRunning(repo: Repo, name: string): boolean {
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
