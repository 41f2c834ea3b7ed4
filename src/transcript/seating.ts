// Who sits in the council, and which agent really took a turn. The rules are in docs/sessions.md.
import { type Entry, RESERVED_NAMES, type Seat } from "./entry.ts";
import { MAX_SEATS } from "./schema.ts";
import type { Session, SessionSeat } from "./session.ts";

type Seating = Pick<Session, "seats" | "founders">;

export function isSeated({ seats }: Pick<Session, "seats">, name: string): boolean {
  return seats.some((seat) => seat.name === name);
}

/**
 * The seats after a `seat` entry. Two clones may change the seats at once, so after a sync the entry may be applied to
 * other seats than its author saw. It then does as much as still makes sense. If each clone removed one of two seats,
 * the last one stays. If one set a Codex model and the other gave the seat to Gemini, the model is not applied.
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

function firstAgentOf({ founders }: Seating, name: string): string {
  return founders.find((seat) => seat.name === name)?.agent ?? name;
}

/**
 * What to store as `agent` in a turn that the seat takes now: its agent, or nothing if that is the one that it began
 * with. The turn has to say, because a sync may sort it after a `seat` entry that this clone had not fetched.
 */
export function agentMark(session: Session, name: string): string | undefined {
  const agent = session.seats.find((seat) => seat.name === name)?.agent;
  return agent === firstAgentOf(session, name) ? undefined : agent;
}

/** The agent that took a turn: the one that the turn names, or else the one that its seat began with. */
export function agentBehind(session: Seating, turn: Entry): string {
  return (turn.kind !== "seat" && "agent" in turn && turn.agent) || firstAgentOf(session, turn.by);
}

/** Whether the agent that took a turn still has that seat. */
export function stillSits(session: Seating, turn: Entry): boolean {
  return session.seats.some(({ name, agent }) => name === turn.by && agent === agentBehind(session, turn));
}
