// Whether the plan and its checkpoint have kept up with the record: was the plan written knowing every ruling, and has
// anything happened since it was finalized?
import { shortHash } from "../base/ids.ts";
import { listOf } from "../base/text.ts";
import { type Entry, outerAgentOf } from "./entry.ts";
import { hasTrait } from "./kinds.ts";
import { certaintyIn } from "./knowledge.ts";
import { isSameText } from "./plan-hash.ts";
import type { PlanEntry, Ruling, Session } from "./session.ts";
import { stageOf, standingRulings } from "./standing.ts";

/** Why a plan may not follow a ruling. Each completes the sentence "The plan … R1". */
const GAPS = {
  /** The ruling was made later. */
  before: "was written before",
  /** The ruling was not sent to the writer, as when it was made on another clone. */
  without: "was written without",
  /** The plan's entry does not list what its writer was sent, and the log cannot prove it. */
  unknown: "may have been written without",
} as const;

/** A ruling in force that the plan's writer did not have. */
interface Unheard {
  ruling: Ruling;
  gap: (typeof GAPS)[keyof typeof GAPS];
}

export function unheardRulings(session: Session): Unheard[] {
  const written = lastWriting(session);
  const rulings = standingRulings(session);
  if (!written || rulings.length === 0) return [];
  // A ruling counts as heard if the entry that wrote the plan lists it. It also does if the lead was sent it later, and
  // answered that the plan can stay as it is.
  const texts = session.plans.slice(session.plans.indexOf(written)).map(({ plan }) => plan);
  const answers = session.entries.filter((entry) => entry.kind === "answer");
  const upheld = answers.filter(({ incomplete, leaves }) => !incomplete && texts.includes(leaves ?? ""));
  const listed = hasTrait(written, "writesPlan") ? written.rulings : undefined;
  const sent = new Set([...(listed ?? []), ...upheld.flatMap((answer) => answer.rulings ?? [])]);
  const missed = rulings.filter(({ ref }) => !sent.has(ref));
  if (missed.length === 0) return [];
  const wasKnown = certaintyIn([...session.entries, ...session.undone]);
  const gapOf = ({ entry }: Ruling) => (wasKnown(written, entry) ? GAPS.before : GAPS.without);
  // An outer agent's entry has no list because such an agent is never sent any rulings.
  if (listed || outerAgentOf(written.by)) return missed.map((ruling) => ({ ruling, gap: gapOf(ruling) }));

  // A hand edit, and a draft that 0.1 stored, have no list, so the order of the log has to decide. The writer had a
  // ruling if it was in the log when the writer's thread was opened. One made during the turn came too late.
  const begun = session.byId.get(written.thread) ?? written;
  const isLater = ({ entry }: Ruling) => session.entries.indexOf(entry) > session.entries.indexOf(written);
  return missed
    .filter(({ entry }) => !wasKnown(entry, begun))
    .map((ruling) => ({ ruling, gap: isLater(ruling) ? gapOf(ruling) : GAPS.unknown }));
}

/** The last version of the plan that a lead wrote, ignoring later hand edits. If no lead wrote any, the current version. */
function lastWriting(session: Session): PlanEntry | undefined {
  const written = session.plans.filter((entry) => hasTrait(entry, "writesPlan"));
  // If two clones each revised the plan, the sync may have kept the text of the earlier revision. That one then counts.
  const same = written.findLast(({ plan }) => isSameText(session, plan, session.plan?.plan));
  return same ?? written.at(-1) ?? session.plan;
}

/** Warnings such as "The plan was written before R1 and R2. …". `nameOf` gives another name for a ruling than its label. */
export function unheardCautions(session: Session, nameOf = ({ label }: Ruling) => label): string[] {
  const unheard = unheardRulings(session);
  return Object.values(GAPS).flatMap((kind) => {
    const names = unheard.filter(({ gap }) => gap === kind).map(({ ruling }) => nameOf(ruling));
    return names.length > 0 ? `The plan ${kind} ${listOf(names)}. Where they differ, the ruling holds.` : [];
  });
}

/** The entries that a checkpoint vouches for. If one is added or undone, the plan needs finalizing again. */
function entriesToFinalize({ entries }: Session): Entry[] {
  return entries.filter((entry) => entry.kind !== "checkpoint" && !hasTrait(entry, "keepsFinal"));
}

/** A hash of the ids of those entries, which a checkpoint stores as `covers`. */
export function coverOf(session: Session): string {
  return shortHash(
    entriesToFinalize(session)
      .map(({ id }) => id)
      .join(" "),
  );
}

/**
 * Whether the plan is finalized, and nothing has been added or undone since. It is not enough that the checkpoint is
 * last in the log, because a sync may sort a teammate's newer entry in before it.
 */
export function isUpToDate(session: Session): boolean {
  const { checkpoint, entries, undone } = session;
  if (!checkpoint || stageOf(session) !== "finalized") return false;
  if (checkpoint.covers) return checkpoint.covers === coverOf(session);
  // A checkpoint that 0.1 stored has no `covers`.
  const wasKnown = certaintyIn([...entries, ...undone]);
  return entriesToFinalize(session).every((entry) => wasKnown(entry, checkpoint));
}
