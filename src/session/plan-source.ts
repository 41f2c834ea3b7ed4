// The text of a plan to check or hand off, and the file in which a person finds it.

import { join } from "node:path";
import { BfError, errnoOf } from "../base/errors.ts";
import { readText } from "../base/files.ts";
import { bf } from "../base/hints.ts";
import { LIMITS } from "../base/limits.ts";
import { SessionLock } from "../git/lock.ts";
import type { Repo } from "../git/repo.ts";
import { WorkingCopy } from "../git/working-copy.ts";
import { plainPlan } from "../transcript/plan-hash.ts";
import { checkedOutPlan, committedPath } from "./checked-out.ts";
import type { ChosenView } from "./choose.ts";

export interface PlanSource {
  text: string;
  /** Absolute. */
  path: string;
  /** The folder that its citations start from. */
  root: string;
  /** Left out for a plain file. */
  stored?: { repo: Repo; view: ChosenView };
  /** The session's other copies of the plan, where somebody may have ticked a task. */
  copies: string[];
  notes: string[];
}

/**
 * A session's plan with the edits that no command has committed yet. `view` has a plan. Unless `needsFile` is false,
 * the working copy is refreshed where no other file holds that text.
 */
export function subjectOf(repo: Repo, view: ChosenView, needsFile = true): PlanSource {
  const { name } = view.located;
  const inTree = join(repo.root, committedPath(name));
  const saved = checkedOutPlan(repo, name);
  const checkedOut = view.inHead && saved?.trim() ? saved : undefined;
  const text = checkedOut ?? view.plan?.text ?? "";
  const copy = new WorkingCopy(repo.root, name);
  const edit = copy.edit();
  const subject: PlanSource = { text, path: inTree, root: repo.root, stored: { repo, view }, copies: [], notes: [] };
  if (saved && !view.inHead) subject.copies.push(saved);

  if (edit && [edit.base ?? "", edit.text].some((other) => plainPlan(other) === plainPlan(text))) {
    return { ...subject, text: edit.text, path: copy.planPath };
  }
  if (edit) {
    subject.copies.push(edit.text);
    subject.notes.push(`The working copy has edits to another version of the plan. ${bf("edit")} merges them.`);
  }
  if (checkedOut !== undefined || !needsFile) return subject;
  if (!edit && bringOut(repo, name, copy, text)) return { ...subject, path: copy.planPath };
  subject.notes.push(`The plan is not in the working tree. \`bf show --session ${name}\` prints it.`);
  return subject;
}

/** Brings the working copy up to date, unless a running council is seeing to that or nothing can be written here. */
function bringOut(repo: Repo, name: string, copy: WorkingCopy, text: string): boolean {
  const held = readText(copy.planPath, { name: copy.planPath, limit: LIMITS.plan });
  if (held !== undefined && plainPlan(held) === plainPlan(text)) return true;
  const lock = new SessionLock(repo, name);
  try {
    if (!lock.tryAcquire()) return false;
    try {
      copy.writePlan(text);
    } finally {
      lock.release();
    }
    return true;
  } catch (error) {
    if (error instanceof BfError || errnoOf(error)) return false;
    throw error;
  }
}
