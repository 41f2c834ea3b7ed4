// Keeps three texts in step: the log's plan, the plan file on the branch, and the working copy.

import { WorkingCopy } from "../../git/working-copy.ts";
import { plainPlan, tickless } from "../../transcript/plan-hash.ts";
import { notify } from "../context.ts";
import { checkpointPage } from "../finalized-pages.ts";
import { readMainlineSide, sideOf } from "../load/mainline.ts";
import { planTextOf } from "../load/plan-file.ts";
import type { Journal } from "./journal.ts";
import { mergePlans, planFields } from "./plan-versions.ts";

export function workingCopyOf({ context, name }: Journal): WorkingCopy {
  return new WorkingCopy(context.repo.root, name);
}

/**
 * Brings the three texts together. A person may have edited either of the last two:
 * 1. A plan file on the branch that is not the log's plan was committed by hand. It becomes an `edit` entry.
 * 2. An edit of the working copy is merged onto the log's plan, which may have moved on, and becomes another.
 * 3. The working copy is rewritten from the log, unless `bf edit` has it open.
 */
export async function settlePlan(journal: Journal): Promise<void> {
  if (journal.leavesPlan) return;
  const copy = workingCopyOf(journal);
  const differs = (text: string | undefined) => plainPlan(text ?? "") !== plainPlan(journal.session.plan?.body ?? "");
  if (copy.edit() || differs(planTextOf(journal.snapshot, journal.session))) await journal.flush();

  const onBranch = planTextOf(journal.snapshot, journal.session);
  if (onBranch !== undefined && differs(onBranch)) {
    await commitEdit(journal, onBranch, await landedOn(journal, onBranch));
  }
  // An editor may save again while the commit is made, so the copy is only replaced once it is seen unchanged.
  for (let edit = copy.edit(); edit; ) {
    const { text } = edit;
    const latest = journal.session.plan?.body ?? "";
    // `edit.base` is unknown if somebody deleted `.base`. A copy that equals an earlier version is then old, not edited.
    const stale =
      edit.base === undefined && journal.session.plans.some(({ body }) => plainPlan(body) === plainPlan(text));
    const base = stale ? text : (edit.base ?? latest);
    const merged = await mergePlans(journal.context, { base, edited: text, latest });
    if (differs(merged)) await commitEdit(journal, merged);
    copy.markTaken(text);
    const again = copy.edit();
    edit = again && again.text !== text ? { text: again.text, base: text } : undefined;
  }
  if (copy.writePlan(journal.session.plan?.body)) {
    journal.context.emit({ type: "file", what: "plan", path: copy.planPath });
  }
}

export async function refreshCheckpointCopy(journal: Journal): Promise<void> {
  const copy = workingCopyOf(journal);
  if (copy.writeCheckpoint(checkpointPage(journal.session))) {
    journal.context.emit({ type: "file", what: "checkpoint", path: copy.checkpointPath });
  }
}

/** Rewrites the working copy of the checkpoint without telling the user, since any ruling or finding changes it. */
export function refreshCheckpointQuietly(journal: Journal): void {
  const copy = workingCopyOf(journal);
  if (!journal.session.checkpoint || journal.leavesPlan || !copy.exists()) return;
  copy.writeCheckpoint(checkpointPage(journal.session));
}

/** Says where the working copies are, whether or not they have just changed. */
export function announceFiles(journal: Journal, withCheckpoint: boolean): void {
  const { planPath, checkpointPath } = workingCopyOf(journal);
  if (journal.session.plan) journal.context.emit({ type: "file", what: "plan", path: planPath });
  if (withCheckpoint) journal.context.emit({ type: "file", what: "checkpoint", path: checkpointPath });
}

/**
 * The branch, such as `main`, that the session was merged into and whose plan is `text` apart from ticks. `bf verify`
 * starts a merged session's branch there, with the builder's ticks in the plan file. An `edit` entry that names that
 * branch as `landed` does not reopen the session.
 */
async function landedOn({ context, name, session }: Journal, text: string): Promise<string | undefined> {
  const refs = (await readMainlineSide(context.repo, name, session))?.refs ?? [];
  return refs.find(({ snapshot }) => tickless(sideOf(snapshot).text) === tickless(text))?.branch;
}

async function commitEdit(journal: Journal, text: string, landed?: string): Promise<void> {
  const { context, session } = journal;
  const fields = await planFields(context, session, `${plainPlan(text)}\n`, session.plan?.cites);
  await journal.write({ kind: "edit", ...fields, landed });
  if (!landed) notify(context, "Committed a hand edit of the plan.");
}
