// Whether the plan and its checkpoint have kept up with the record.
import { shortHash } from "../base/ids.ts";
import { listOf } from "../base/text.ts";
import { type Entry, outerAgentOf } from "./entry.ts";
import { hasTrait } from "./kinds.ts";
import { certaintyIn } from "./knowledge.ts";
import { isSameText } from "./plan-hash.ts";
import type { PlanEntry, Ruling, Session } from "./session.ts";
import { stageOf, standingRulings } from "./standing.ts";

/** How the plan was written, as to a ruling: before it was made, without it, or with no proof of having had it. */
const GAPS = ["was written before", "was written without", "may have been written without"] as const;

export interface Unheard {
  ruling: Ruling;
  gap: (typeof GAPS)[number];
}

export function unheardRulings(session: Session): Unheard[] {
  const written = writingOf(session);
  const rulings = standingRulings(session);
  if (!written || rulings.length === 0) return [];
  // A lead that was sent a ruling, and left this text or a later one as it is, has weighed the ruling too.
  const texts = session.plans.slice(session.plans.indexOf(written)).map(({ plan }) => plan);
  const answers = session.entries.filter((entry) => entry.kind === "answer");
  const upheld = answers.filter(({ incomplete, leaves }) => !incomplete && texts.includes(leaves ?? ""));
  const listed = hasTrait(written, "writesPlan") ? written.rulings : undefined;
  const sent = new Set([...(listed ?? []), ...upheld.flatMap((answer) => answer.rulings ?? [])]);
  const missed = rulings.filter(({ ref }) => !sent.has(ref));
  if (missed.length === 0) return [];
  const wasKnown = certaintyIn([...session.entries, ...session.undone]);
  const gapOf = ({ entry }: Ruling) => (wasKnown(written, entry) ? GAPS[0] : GAPS[1]);
  // An agent outside the council is sent no rulings.
  if (listed || outerAgentOf(written.by)) return missed.map((ruling) => ({ ruling, gap: gapOf(ruling) }));

  // The entry does not say, so its number must. A ruling made during a turn is newer than that turn's thread.
  const begun = session.byId.get(written.thread) ?? written;
  const isLater = ({ entry }: Ruling) => session.entries.indexOf(entry) > session.entries.indexOf(written);
  return missed
    .filter(({ entry }) => !wasKnown(entry, begun))
    .map((ruling) => ({ ruling, gap: isLater(ruling) ? gapOf(ruling) : GAPS[2] }));
}

/** The lead's version that the plan is, or was edited from. With no such version, the last that a person wrote. */
function writingOf(session: Session): PlanEntry | undefined {
  const written = session.plans.filter((entry) => hasTrait(entry, "writesPlan"));
  // A sync of two revisions may keep the text of the one that sorts first.
  const same = written.findLast(({ plan }) => isSameText(session, plan, session.plan?.plan));
  return same ?? written.at(-1) ?? session.plan;
}

/** The warnings about unheard rulings, each of which is named by `nameOf`. */
export function unheardCautions(session: Session, nameOf = ({ label }: Ruling) => label): string[] {
  const unheard = unheardRulings(session);
  return GAPS.flatMap((kind) => {
    const names = unheard.filter(({ gap }) => gap === kind).map(({ ruling }) => nameOf(ruling));
    return names.length > 0 ? `The plan ${kind} ${listOf(names)}. Where they differ, the ruling holds.` : [];
  });
}

function toFinalize({ entries }: Session): Entry[] {
  return entries.filter((entry) => entry.kind !== "checkpoint" && !hasTrait(entry, "keepsFinal"));
}

/** What a checkpoint stores as `covers`. */
export function coverOf(session: Session): string {
  return shortHash(
    toFinalize(session)
      .map(({ id }) => id)
      .join(" "),
  );
}

/** Whether the plan is finalized and nothing has been added or taken back since, wherever a sync has sorted it. */
export function isUpToDate(session: Session): boolean {
  const { checkpoint, entries, undone } = session;
  if (!checkpoint || stageOf(session) !== "finalized") return false;
  if (checkpoint.covers) return checkpoint.covers === coverOf(session);
  const wasKnown = certaintyIn([...entries, ...undone]);
  return toFinalize(session).every((entry) => wasKnown(entry, checkpoint));
}
