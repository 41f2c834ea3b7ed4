// What a pull request amends, when the plan has been merged before.
import { tasksIn } from "../plan/read.ts";
import { taskChanges } from "../plan/same-task.ts";
import type { Journal } from "../session/journal/journal.ts";
import { readMainlineSide, sideOf } from "../session/load/mainline.ts";
import { type AmendmentEntry, isAmendment } from "../transcript/amendments.ts";
import type { Entry, TaskChanges } from "../transcript/entry.ts";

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

export async function amendingIn({ context, name, session }: Journal, plan: string): Promise<Amending | undefined> {
  if (!session.entries.some(isAmendment)) return undefined;
  const line = (await readMainlineSide(context.repo, name, session))?.lines[0];
  const merged = new Set(line?.snapshot.entries.map(({ id }) => id));
  const isNew = ({ id }: Entry) => !merged.has(id);
  const [first, ...others] = session.entries.filter(isAmendment).filter(isNew);
  if (!line || !first) return undefined;
  const before = sideOf(line.snapshot).text;
  const tasks = taskChanges(tasksIn(before), tasksIn(plan));
  return { reports: [first, ...others], branch: line.branch, before, tasks, isNew };
}
