// What the lead and the reviewers of an amendment are told beyond an ordinary revision.
import { fenced, oneLine, part, quote } from "../base/text.ts";
import { shortDiff } from "../plan/changes.ts";
import { type AmendmentEntry, changesInWords, planBefore, revisionFor } from "../transcript/amendments.ts";
import type { Session } from "../transcript/session.ts";

/** Each `TaskState`, explained to a seat. */
const MEANINGS: Record<string, string> = {
  verified: "built, and its command passed",
  passing: "taken as built; its command passed, but was not shown to fail without the work",
  changed: "built, and its files have changed since it was checked",
  reviewed: "built, in a seat's opinion",
  ticked: "claimed by the builder, and not checked",
  failed: "failed its check",
  stale: "changed since it was checked",
  todo: "not built",
  waiting: "not built",
};

const BUILT =
  "A task whose text changes loses its tick and its evidence, and so does every task that depends on it." +
  " Where built work has to be redone, a task must say so.";

/** In characters. The output of failed checks is cut so that all of it together fits in this. */
const FAILURE_ROOM = 20_000;

/** Both are told what is built. A reviewer is also told what changed. `knownPlan` is the hash of the text that its chat has. */
export function amendmentPrompt(
  session: Session,
  amendment: AmendmentEntry,
  task: "write" | "review",
  knownPlan?: string,
): string {
  const built = builtPart(session, amendment);
  return [task === "review" && changePart(session, amendment, knownPlan), built].filter(Boolean).join("\n\n");
}

function builtPart(session: Session, { amend }: AmendmentEntry): string {
  const tasks = amend.tasks ?? [];
  const room = FAILURE_ROOM / Math.max(1, tasks.filter(({ because }) => because).length);
  const lines = tasks.map(({ id, state, because }) => {
    const failure = failureText(session, id, because).slice(0, room).toWellFormed();
    return `${oneLine(id)}: ${state} (${MEANINGS[state] ?? "unknown"})${failure && `\n${quote(failure)}`}`;
  });
  const drift = quote((amend.drift ?? []).map((path) => oneLine(path)).join("\n"));
  return [
    tasks.some(({ state }) => state !== "todo" && state !== "waiting") &&
      part("What is built", lines.join("\n"), BUILT),
    amend.drift && part("Files that the plan cites, and that have changed since it was written", drift),
  ]
    .filter(Boolean)
    .join("\n\n");
}

/**
 * Why a task failed: a seat's reason, or how its commands ended. Their output stays on the clone.
 * `because` is the id of the entry that says so.
 */
function failureText({ byId }: Session, task: string, because = ""): string {
  const entry = byId.get(because);
  if (entry?.kind === "inspection") return entry.tasks?.find((each) => each.task === task)?.why ?? "";
  if (entry?.kind !== "evidence") return "";
  const failed = entry.commands.filter(({ exit }) => exit !== 0);
  return failed.map(({ command, exit, ended }) => `$ ${command}\n${ended ?? `exit ${exit}`}`).join("\n");
}

/**
 * The diff of the whole amendment, and what became of each task. If the text that the reviewer's chat has, `known`, is
 * the one that the amendment began from, the prompt's part on the plan has the same diff, so it is left out here.
 */
function changePart(session: Session, amendment: AmendmentEntry, known: string | undefined): string {
  const before = planBefore(session, amendment);
  const diff = before?.plan === known ? "" : shortDiff(before?.body ?? "", session.plan?.body ?? "");
  const tasks = changesInWords(revisionFor(session, amendment)?.amended ?? {});
  return part("The amendment", diff && fenced(diff, "diff"), tasks.length > 0 ? quote(tasks.join("\n")) : "");
}
