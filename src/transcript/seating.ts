// Who sits in the council, and which agent really took a turn. The rules are in docs/sessions.md.
import type { Entry, Seat } from "./entry.ts";
import { RESERVED_NAMES } from "./entry.ts";
import { MAX_SEATS } from "./schema.ts";
import type { Session, SessionSeat } from "./session.ts";

export function isSeated({ seats }: Pick<Session, "seats">, name: string): boolean {
  return seats.some((seat) => seat.name === name);
}

/**
 * The council after a change. Two clones may change it at once, so the entry may meet another council than its author
 * saw. It then does as much as still makes sense: the last seat stays, and a model never passes to another agent.
 */
export function reseated(seats: SessionSeat[], entry: Entry<"seat">): SessionSeat[] {
  const { seat: name, agent, change } = entry;
  const old = seats.find((seat) => seat.name === name);
  if (change === "remove") return seats.length > 1 ? seats.filter((seat) => seat !== old) : seats;
  if (!old) {
    const fits = change === "add" && seats.length < MAX_SEATS && !RESERVED_NAMES.includes(name);
    return fits ? [...seats, withSettings({ name, agent }, entry)] : seats;
  }
  const seat = change === "set" || old.agent === agent ? old : { name, agent, role: old.role };
  return seats.map((each) => (each === old ? withSettings(seat, entry) : each));
}

function withSettings(seat: SessionSeat, entry: Entry<"seat">): SessionSeat {
  const after = (key: "model" | "effort" | "role", old?: string) =>
    entry.unset?.includes(key) ? undefined : (entry[key] ?? old);
  const chosen = { model: after("model", seat.chosen?.model), effort: after("effort", seat.chosen?.effort) };
  return { ...seat, role: after("role", seat.role), ...(seat.agent === entry.agent && { chosen }) };
}

/** The model and effort that a seat runs with: as `bf seat` chose, else as today's config has it, else as it began. */
export function settingsOf(seat: SessionSeat, configured: readonly Seat[]): Pick<Seat, "model" | "effort"> {
  const { model, effort } = configured.find(({ name, agent }) => name === seat.name && agent === seat.agent) ?? seat;
  return { model: seat.chosen?.model ?? model, effort: seat.chosen?.effort ?? effort };
}

function firstAgentOf({ founders }: Session, name: string): string {
  return founders.find((seat) => seat.name === name)?.agent ?? name;
}

/**
 * The `agent` key for a turn that the seat takes now. Its place in the log could not tell, since a sync may put it
 * after a change that its clone had not heard of. A seat's first agent goes unsaid.
 */
export function agentMark(session: Session, name: string): string | undefined {
  const agent = session.seats.find((seat) => seat.name === name)?.agent;
  return agent === firstAgentOf(session, name) ? undefined : agent;
}

/** The agent that took a turn. */
export function agentBehind(session: Session, turn: Entry): string {
  return (turn.kind !== "seat" && "agent" in turn && turn.agent) || firstAgentOf(session, turn.by);
}

/** Whether the agent that took a turn still has that seat. */
export function stillSits(session: Session, turn: Entry): boolean {
  return session.seats.some(({ name, agent }) => name === turn.by && agent === agentBehind(session, turn));
}
