// Work names its seats when it opens. This gives what a removed seat still owed to those that are left.
import { isSeated } from "../../transcript/seating.ts";
import type { Session, Work } from "../../transcript/session.ts";
import { authorOf } from "../../transcript/standing.ts";

/** The work as if it had been opened with today's council. Undefined if all of its seats are still there. */
export function withStandIns(session: Session, work: Work): Work | undefined {
  const { opening, turns } = work;
  const cast = castOf(opening);
  const gone = [...cast, ...turns.map(({ by }) => by)].filter((seat) => !isSeated(session, seat));
  if (gone.length === 0) return undefined;

  const seated = session.seats.map(({ name }) => name);
  const here = seated.filter((seat) => !work.absent.includes(seat));
  const present = here.length > 0 ? here : seated;
  const added = session.entries
    .slice(session.entries.indexOf(opening))
    .flatMap((entry) => (entry.kind === "seat" && entry.change === "add" ? [entry.seat] : []));
  const team = [...new Set([...cast, ...added])].filter((seat) => present.includes(seat));
  const orElse = (seats: string[], others: string[]) => (seats.length > 0 ? seats : others);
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

function castOf(opening: Work["opening"]): string[] {
  if (opening.kind === "message") return opening.to;
  if (opening.kind === "caucus") return opening.seats;
  if (opening.kind === "start-verify") return [opening.seat];
  return "lead" in opening ? [opening.lead, ...opening.reviewers] : opening.reviewers;
}
