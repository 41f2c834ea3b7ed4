// What a pull request amends, when the plan has been merged before.

import type { Snapshot } from "../git/log.ts";
import { tasksIn } from "../plan/read.ts";
import { taskChanges } from "../plan/same-task.ts";
import { sideOf } from "../session/load/mainline.ts";
import { type AmendmentEntry, isAmendment } from "../transcript/amendments.ts";
import type { Entry, TaskChanges } from "../transcript/entry.ts";
import type { Session } from "../transcript/session.ts";

export interface Amending {
  /** The reports that the request answers, oldest first. */
  reports: [AmendmentEntry, ...AmendmentEntry[]];
  /** The branch that has the plan, and the plan's text there. */
  branch: string;
  before: string;
  tasks: TaskChanges;
  /** False for what an earlier request has merged. */
  isNew(entry: Entry): boolean;
}

/** `snapshot` is the session as `branch`, the base of the request, has it. */
export function amendingIn(
  session: Session,
  plan: string,
  { branch, snapshot }: { branch: string; snapshot?: Snapshot },
): Amending | undefined {
  const merged = new Set(snapshot?.entries.map(({ id }) => id));
  const isNew = ({ id }: Entry) => !merged.has(id);
  const [first, ...others] = session.entries.filter(isAmendment).filter(isNew);
  if (!snapshot || !first) return undefined;
  const before = sideOf(snapshot).text;
  return { reports: [first, ...others], branch, before, tasks: taskChanges(tasksIn(before), tasksIn(plan)), isNew };
}
