// Holding a session's lock while it is written.

import type { Content, Entry } from "../../transcript/entry.ts";
import type { Session } from "../../transcript/session.ts";
import { notify } from "../context.ts";
import { followMerge } from "./follow-merge.ts";
import type { Journal } from "./journal.ts";
import { refreshCheckpointQuietly, settlePlan } from "./plan-files.ts";
import { recoverSpool } from "./recover.ts";

/**
 * Runs `action` while no other command writes turns. Spooled replies and hand edits of the plan are committed first.
 * If a council is running, it hands over the lock between two turns. With `wantsFloor` it then stops, as for `bf undo`.
 * Without, it goes on afterwards, as for `bf sync`.
 */
export async function withSessionLock<T>(journal: Journal, wantsFloor: boolean, action: () => Promise<T>): Promise<T> {
  await acquire(journal, wantsFloor);
  return whileHeld(journal, action);
}

/** Lets the commands that are waiting have the session, then takes it back. */
export async function letOthersIn(journal: Journal): Promise<void> {
  await journal.flush();
  journal.lock.release();
  await acquire(journal, false);
  await catchUp(journal);
}

/** Adds an entry that calls no model, such as a ruling. A council that is running reads it at its next turn. */
export async function writeWithoutWaiting(
  journal: Journal,
  content: (session: Session) => Content | undefined,
): Promise<Entry | undefined> {
  if (journal.lock.tryAcquire()) {
    return whileHeld(journal, async () => {
      await followMerge(journal);
      return journal.write(content);
    });
  }
  await journal.branch.checkWritable();
  return journal.write(content);
}

function acquire({ lock, context }: Journal, wantsFloor: boolean): Promise<void> {
  const onWait = () => notify(context, "Another bf command is using this session. Waiting for its turn to end…");
  return lock.acquire({ signal: context.signal, wantsFloor, onWait });
}

async function whileHeld<T>(journal: Journal, action: () => Promise<T>): Promise<T> {
  try {
    await catchUp(journal);
    const result = await action();
    await journal.flush();
    refreshCheckpointQuietly(journal);
    return result;
  } catch (error) {
    // Commits under way must end before the lock is given up. Their failure must not hide `error`.
    await journal.flush().catch(() => {});
    throw error;
  } finally {
    journal.lock.release();
  }
}

/** Commits an earlier run's spooled replies, and any hand edit of the plan. The caller has just taken the lock. */
async function catchUp(journal: Journal): Promise<void> {
  await Promise.all([journal.refresh(), journal.branch.checkWritable()]);
  await recoverSpool(journal);
  await settlePlan(journal);
}
