import type { Door } from "../../door/door.ts";
import type { Workspace } from "../../session/context.ts";
import { locate } from "../../session/view.ts";
import { settingsOf } from "../../transcript/seating.ts";
import type { Session, SessionSeat } from "../../transcript/session.ts";
import { changeSeat, type SeatChange } from "./seat.ts";

/** The fields are a promise; see docs/scripting.md. */
function seatsJson({ config, agents }: Workspace, seats: readonly SessionSeat[], session?: Session) {
  return seats.map((seat) => {
    const { name, agent, role = null } = seat;
    const { model = null, effort = null } = settingsOf(seat, config.seats);
    const installed = agents.get(agent)?.installed() ?? false;
    return { name, agent, model, effort, role, lead: session?.lead === name, installed };
  });
}

/** With no session, the seats that a new one would have. */
export async function seats(door: Door) {
  const workspace = await door.workspace();
  const { located, session } = (await locate(workspace)) ? await door.view() : {};
  const list = seatsJson(workspace, session?.seats ?? workspace.config.seats, session);
  return { json: { session: located?.name ?? null, seats: list } };
}

export async function seat(door: Door, wanted: SeatChange) {
  const workspace = await door.workspace();
  const { journal, entry } = await changeSeat(workspace, wanted);
  const { name, session } = journal;
  const json = { session: name, changed: entry !== undefined, seats: seatsJson(workspace, session.seats, session) };
  return { json, session, entry };
}
