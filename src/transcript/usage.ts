// The tokens and money that the seats have spent. Turns that were undone or retried count, as do those of removed
// seats, since they were paid for too.
import type { Entry, Seat } from "./entry.ts";
import { agentBehind, stillSits } from "./seating.ts";
import type { Session } from "./session.ts";

export interface Spent {
  turns: number;
  input: number;
  cached: number;
  output: number;
  /** US dollars, for the turns whose CLI reported it. */
  cost: number | null;
  /** How many turns `cost` leaves out, because their CLI reported none. */
  unpriced: number;
}

interface SeatUsage extends Omit<Spent, "unpriced"> {
  /** In tokens: how full the seat's chat was after its last turn, and how much the model's `window` holds. */
  context?: number;
  window?: number;
  model?: string;
}

function usageIn(entry: Entry) {
  return "usage" in entry ? entry.usage : undefined;
}

function everyEntry({ undone, entries }: Session): Entry[] {
  return [...undone, ...entries];
}

function sumOf(entries: Entry[]): Spent {
  const total: Spent = { turns: 0, input: 0, cached: 0, output: 0, cost: null, unpriced: 0 };
  for (const { input, cached, output, cost } of entries.flatMap((entry) => usageIn(entry) ?? [])) {
    total.turns += 1;
    total.input += input;
    total.cached += cached;
    total.output += output;
    if (cost === undefined) total.unpriced += 1;
    else total.cost = (total.cost ?? 0) + cost;
  }
  return total;
}

/** What all the seats have spent. Given an earlier state of the session as `since`, only what they spent after it. */
export function spentIn(session: Session, since?: Session): Spent {
  const known = new Set(since ? everyEntry(since).map(({ id }) => id) : []);
  return sumOf(everyEntry(session).filter(({ id }) => !known.has(id)));
}

/** What one agent has spent in one seat. */
export function usageOf(session: Session, { name, agent }: Seat): SeatUsage {
  const isOwn = (entry: Entry) => entry.by === name && agentBehind(session, entry) === agent;
  const { unpriced, ...spent } = sumOf(everyEntry(session).filter(isOwn));
  const total: SeatUsage = spent;
  for (const entry of everyEntry(session)) {
    const { model, context, window } = (isOwn(entry) && usageIn(entry)) || {};
    total.model = model ?? total.model;
    if (context !== undefined) Object.assign(total, { context, window });
    // After such a handoff the seat starts a new chat, whose size is not known until its next turn.
    if (entry.kind === "handoff" && entry.for === name && entry.reason !== "adopt") total.context = undefined;
  }
  return total;
}

/** The agents that spent something in a seat that they no longer have. */
export function formerSeats(session: Session): Seat[] {
  const turns = everyEntry(session).filter((entry) => usageIn(entry) && !stillSits(session, entry));
  const seats = turns.map((turn) => ({ name: turn.by, agent: agentBehind(session, turn) }));
  return [...new Map(seats.map((seat) => [`${seat.name} ${seat.agent}`, seat])).values()];
}
