// The entry that opens a piece of work names its seats. If `bf seat remove` then takes one away, the seats that are
// left take over the turns that it still owed.

import { isSeated } from "../../transcript/seating.ts";
import type { Session, Work } from "../../transcript/session.ts";
import { authorOf } from "../../transcript/standing.ts";
import { namesOf, presentIn } from "./attendance.ts";

/**
 * A copy of `work`, as if it had been opened with the seats that the session has now. Undefined if no seat needs
 * replacing.
 */
export function withStandIns(session: Session, work: Work): Work | undefined {
  const { opening, turns } = work;
  const named = seatsNamedIn(opening);
  const gone = [...named, ...turns.map(({ by }) => by)].filter((seat) => !isSeated(session, seat));
  if (gone.length === 0) return undefined;

  const present = orElse(presentIn(session, work), namesOf(session.seats));
  const added = session.entries
    .slice(session.entries.indexOf(opening))
    .flatMap((entry) => (entry.kind === "seat" && entry.change === "add" ? [entry.seat] : []));
  // The work's own seats that are left, and any that were added since it opened.
  const team = [...new Set([...named, ...added])].filter((seat) => present.includes(seat));
  const absent = [...work.absent, ...gone];

  if (opening.kind === "message") {
    const answered = opening.to.filter((seat) => turns.some(({ by }) => by === seat));
    if (opening.to.every((seat) => answered.includes(seat) || !gone.includes(seat))) return undefined;
    return { ...work, absent, opening: { ...opening, to: orElse([...new Set([...answered, ...team])], present) } };
  }
  if (opening.kind === "caucus") return { ...work, absent, opening: { ...opening, seats: orElse(team, present) } };
  if ("lead" in opening) {
    const lead = [opening.lead, session.lead].find((seat) => seat && present.includes(seat)) ?? present[0] ?? "";
    return { ...work, absent, opening: { ...opening, lead, reviewers: present.filter((seat) => seat !== lead) } };
  }
  const others = present.filter((seat) => seat !== authorOf(session));
  const reviewers = orElse(team, orElse(others, present));
  if (opening.kind === "start-review") return { ...work, absent, opening: { ...opening, reviewers } };
  return { ...work, absent, opening: { ...opening, seat: reviewers[0] ?? opening.seat } };
}

function orElse(seats: string[], others: string[]): string[] {
  return seats.length > 0 ? seats : others;
}

function seatsNamedIn(opening: Work["opening"]): string[] {
  if (opening.kind === "message") return opening.to;
  if (opening.kind === "caucus") return opening.seats;
  if (opening.kind === "start-verify") return [opening.seat];
  return "lead" in opening ? [opening.lead, ...opening.reviewers] : opening.reviewers;
}
