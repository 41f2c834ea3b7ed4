// Decides the text of the plan after a merge. An empty text means no plan.

import { formatBytes, LIMITS } from "../base/limits.ts";
import type { Snapshot } from "../git/log.ts";
import { mergeText, type Side, type Texts, type Three } from "../git/merge.ts";
import type { Journal } from "../session/journal/journal.ts";
import { planTextOf } from "../session/load/plan-file.ts";
import type { Entry } from "../transcript/entry.ts";
import { hasTrait } from "../transcript/kinds.ts";
import { tidyPlan } from "../transcript/plan-hash.ts";
import { bestCopies, lacksWords } from "../transcript/record.ts";
import { loggedPlan, replay } from "../transcript/replay.ts";
import { ConflictFiles } from "./conflict.ts";
import { missingFrom } from "./survey.ts";

export interface MergedPlan {
  text: string;
  /** A conflict was settled by the user's choice of a side. */
  chosen?: boolean;
  /** The text of conflict.md, if the user mended it and `text` is made from that. */
  mended?: string;
  /** The merge with the remote's lines where the two clashed. `bf undo` of the `mended` version goes back to this. */
  unmended?: string;
}

const MARKER = /^(?:<{7}|>{7}|\|{7})(?: |$)|^={7}\s*$/;

function planAt(snapshot: Snapshot | undefined): string {
  return tidyPlan(snapshot && planTextOf(snapshot, replay(snapshot.entries)));
}

/** The entries that both sides have and their merge base lacks. A rebase or a squash leaves such entries. */
export function sharedSince({ base, ours, theirs }: Three<Snapshot>): Snapshot["entries"] {
  const their = new Set(theirs.entries.map(({ id }) => id));
  // Two clones may each have pulled the same comment.
  return missingFrom(base, ours).filter(({ id, kind }) => their.has(id) && kind !== "comment");
}

/** The three texts to merge. As a rule each is that commit's plan file; the exceptions are noted below. */
function textsOf(sides: Three<Snapshot>): Texts {
  // One side may have only the record's line for a version whose text the other has.
  const best = bestCopies([...sides.ours.entries, ...sides.theirs.entries]);
  const planOf = (entries: Entry[]) => {
    const ids = new Set(entries.map(({ id }) => id));
    const { plans } = replay(bestCopies([...entries, ...best.filter(({ id }) => ids.has(id))]));
    return plans.findLast((version) => !lacksWords(version));
  };
  // After a rebase or a pull request, git's merge base is older than the last plan that both sides had.
  const shared = sharedSince(sides);
  const later = shared.some((entry) => hasTrait(entry, "holdsPlan") || entry.kind === "undo");
  const lastShared = planOf([...(sides.base?.entries ?? []), ...shared]);
  const base = importedByBoth(sides, lastShared) ?? (later ? tidyPlan(lastShared?.body) : planAt(sides.base));
  const textOf = (side: Snapshot, other: Snapshot) => {
    const text = planAt(side);
    if (text === base || text !== loggedPlan(side.entries)) return text;
    // An undo on `side` may have gone back to a version that `other` has undone too, so apply the undos of both.
    const undos = missingFrom(side, other).filter(({ kind }) => kind === "undo");
    return tidyPlan(planOf([...side.entries, ...undos])?.body);
  };
  return { base, ours: textOf(sides.ours, sides.theirs), theirs: textOf(sides.theirs, sides.ours) };
}

/** The last text, after the version `since`, that each side took in for itself, as from a reviewer's commit. */
function importedByBoth({ ours, theirs }: Three<Snapshot>, since?: Entry): string | undefined {
  const importsOf = (side: Snapshot, other: Snapshot) =>
    replay(missingFrom(other, side))
      .plans.filter((version) => version.kind === "edit" && version.landed && version.seq > (since?.seq ?? 0))
      .flatMap(({ body }) => tidyPlan(body) || []);
  const theirImports = importsOf(theirs, ours);
  return importsOf(ours, theirs).findLast((text) => theirImports.includes(text));
}

/** The first line, from 1, that is a conflict marker and that none of the `known` texts has. 0 if there is none. */
function markerIn(text: string, known: string[]): number {
  const old = new Set(known.flatMap((each) => each.split("\n").filter((line) => MARKER.test(line))));
  return text.split("\n").findIndex((line) => MARKER.test(line) && !old.has(line)) + 1;
}

/**
 * Merges the two plans. The cases, in order:
 * 1. They merge cleanly: that is the plan.
 * 2. `--ours` or `--theirs` was given: that side wins where they clash.
 * 3. The user has not touched conflict.md: it is written, and the sync is refused.
 * 4. The user has mended conflict.md: it is the plan, with whatever either side has changed since merged into it.
 * A plan that was pushed with conflict markers in it, or a result over the size limit, counts as a clash.
 */
export async function mergePlan(
  journal: Journal,
  sides: Three<Snapshot>,
  { remote, prefer }: { remote: string; prefer?: Side },
): Promise<MergedPlan> {
  const texts = textsOf(sides);
  const { base, ours, theirs } = texts;
  const files = new ConflictFiles(journal);
  const merge = (three: Texts, side?: Side) =>
    mergeText(journal.context.repo, three, { label: `theirs (${remote})`, prefer: side });

  const merged = await merge(texts);
  // A teammate may have merged with git, and committed the plan with its conflict markers.
  const byHand = planAt(sides.theirs) !== loggedPlan(sides.theirs.entries);
  const hasMarkers = byHand && /^<{7} /m.test(theirs) && /^>{7} /m.test(theirs) && markerIn(theirs, [base, ours]) > 0;
  const tooLong = (text: string) => Buffer.byteLength(text) > LIMITS.plan;
  if (merged.clean && !hasMarkers && !tooLong(merged.text)) return merged;
  if (prefer && !(hasMarkers && prefer === "theirs")) {
    const { text } = await merge(texts, prefer);
    return { text: hasMarkers || tooLong(text) ? texts[prefer] : text, chosen: true };
  }

  const overLimit = `larger than the limit of ${formatBytes(LIMITS.plan)}`;
  const mended = files.mended();
  if (!mended) {
    files.offer({ ours, theirs, marked: merged.text });
    const withMarkers = `The plan on ${remote} was committed with conflict markers in it, so --theirs cannot take it.`;
    if (hasMarkers) throw files.refusal(withMarkers, remote);
    throw files.refusal(merged.clean ? `The merged plan would be ${overLimit}.` : clashOf(texts, remote), remote);
  }
  const line = markerIn(mended.text, hasMarkers ? [base, ours] : [base, ours, theirs]);
  if (line > 0) throw files.refusal(`conflict.md still has a conflict marker, on line ${line}.`, remote);

  // Either side may have gone on since the conflict, and what it added is carried over to the mended text.
  const mergedUpTo = { ours: mended.ours, theirs: mended.theirs };
  let text = tidyPlan(mended.text);
  for (const side of ["ours", "theirs"] as const) {
    const next = await merge({ base: mergedUpTo[side], ours: text, theirs: texts[side] });
    mergedUpTo[side] = texts[side];
    text = next.text;
    if (next.clean) continue;
    files.offer({ ...mergedUpTo, marked: text });
    throw files.refusal("The plan has changed again since that conflict, in lines that you mended.", remote);
  }
  if (tooLong(text)) throw files.refusal(`conflict.md is ${overLimit}.`, remote);
  const unmended = hasMarkers ? "" : (await merge(texts, "theirs")).text;
  return { text, mended: mended.text, unmended: tooLong(unmended) ? "" : unmended };
}

function clashOf({ base, ours, theirs }: Texts, remote: string): string {
  if (base === "") return `You and ${remote} each have a first draft of the plan.`;
  if (ours === "") return `You took the plan back, and it was changed on ${remote}.`;
  if (theirs === "") return `You changed the plan, and it was taken back on ${remote}.`;
  return `The same lines of the plan were changed here and on ${remote}.`;
}
