import type { Context } from "../../session/context.ts";
import { currentView } from "../../session/current-view.ts";
import { locate } from "../../session/view.ts";
import { settingsOf } from "../../transcript/seating.ts";
import type { Session, SessionSeat } from "../../transcript/session.ts";
import { changeSeat, type SeatChange } from "./seat.ts";

/** The fields are a promise; see docs/scripting.md. */
function seatsJson({ config, agents }: Context, seats: readonly SessionSeat[], session?: Session) {
  return seats.map((seat) => {
    const { name, agent, role = null } = seat;
    const { model = null, effort = null } = settingsOf(seat, config.seats);
    const installed = agents.get(agent)?.installed() ?? false;
    return { name, agent, model, effort, role, lead: session?.lead === name, installed };
  });
}

/** With no session, the seats that a new one would have. */
export async function listSeats(context: Context) {
  const { located, session } = (await locate(context)) ? await currentView(context) : {};
  const list = seatsJson(context, session?.seats ?? context.config.seats, session);
  return { json: { session: located?.name ?? null, seats: list } };
}

export async function changeSeats(context: Context, wanted: SeatChange) {
  const { journal, entry } = await changeSeat(context, wanted);
  const { name, session } = journal;
  const json = { session: name, changed: entry !== undefined, seats: seatsJson(context, session.seats, session) };
  return { json, session, entry };
}
