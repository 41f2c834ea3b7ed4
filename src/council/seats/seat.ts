// `bf seat`: lists the seats of a session, and adds, changes or removes one.

import { inability } from "../../agents/agent.ts";
import { AGENT_NAMES } from "../../agents/names.ts";
import { BfError, usageError } from "../../base/errors.ts";
import { bf } from "../../base/hints.ts";
import { bareName, listOf, oneLine } from "../../base/text.ts";
import { type Context, notify } from "../../session/context.ts";
import { withSessionLock } from "../../session/journal/locking.ts";
import { openJournal, sessionFor } from "../../session/journal/open.ts";
import { loadCurrent } from "../../session/load/choose.ts";
import { locate } from "../../session/load/find.ts";
import { type Content, outerAgentOf, RESERVED_NAMES } from "../../transcript/entry.ts";
import { MAX_SEATS, MODEL_NAME, SEAT_NAME } from "../../transcript/schema.ts";
import { settingsOf } from "../../transcript/seating.ts";
import type { Session, SessionSeat } from "../../transcript/session.ts";
import { MAX_ROLE } from "../turn/prompt-record.ts";
import { seatNamed } from "./attendance.ts";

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
  const { located, session } = (await locate(context)) ? await loadCurrent(context) : {};
  const list = seatsJson(context, session?.seats ?? context.config.seats, session);
  return { json: { session: located?.name ?? null, seats: list } };
}

/** The options of `bf seat`, as typed. An empty `model`, `effort` or `role` removes the one that was set before. */
export interface SeatChange {
  change: "add" | "set" | "remove";
  seat: string;
  agent?: string;
  model?: string;
  effort?: string;
  role?: string;
}

type Seats = readonly SessionSeat[];
const SETTINGS = ["model", "effort", "role"] as const;

/**
 * If a council is running, this waits for the end of its turn. `entry` is undefined if the seat was as asked already.
 */
export async function changeSeats(context: Context, wanted: SeatChange) {
  // `sessionFor` would start a new session if the current one is merged. Stay in it: the user may be about to amend it.
  const journal = (await locate(context))
    ? await openJournal(context)
    : await sessionFor(context, "", (seats) => seatEntry(seats, wanted));
  const entry = await withSessionLock(journal, false, () => journal.write(({ seats }) => seatEntry(seats, wanted)));
  const agent = entry?.kind === "seat" && entry.change !== "remove" ? context.agents.get(entry.agent) : undefined;
  if (agent && !agent.installed()) {
    notify(context, `${agent.title} is not installed, so the seat cannot speak here: \`${agent.installHint}\`.`);
  }
  const noEffort = entry?.kind === "seat" && entry.effort && inability(agent, "effort");
  if (noEffort) notify(context, `${noEffort}, so that does nothing.`);
  const { name, session } = journal;
  const json = { session: name, changed: entry !== undefined, seats: seatsJson(context, session.seats, session) };
  return { json, session, entry };
}

function seatEntry(seats: Seats, wanted: SeatChange): Content<"seat"> | undefined {
  if (wanted.change === "add") return addition(seats, wanted);
  const seat = seatNamed(seats, wanted.seat);
  return wanted.change === "set" ? alteration(seat, wanted) : removal(seats, seat);
}

function addition(seats: Seats, wanted: SeatChange): Content<"seat"> {
  const name = bareName(wanted.seat);
  if (!SEAT_NAME.test(name) || RESERVED_NAMES.includes(name) || outerAgentOf(name) !== undefined) {
    const rule = "Use up to 32 letters, digits and hyphens, starting with a letter";
    const hint = `${rule}, and not ${listOf([...RESERVED_NAMES, "outer-…"], "or")}.`;
    throw usageError("usage", `A seat cannot be named "${oneLine(name, 40)}".`, hint);
  }
  if (seats.some((seat) => seat.name === name)) {
    const hint = `Change it with ${bf(`seat set @${name}`)}, or give the new one another name, with --agent.`;
    throw new BfError("seat-exists", `There is a seat @${name} already.`, { hint });
  }
  if (seats.length >= MAX_SEATS) {
    throw new BfError("too-many-seats", `A council has at most ${MAX_SEATS} seats.`, {
      hint: `Remove one first, with ${bf("seat remove")}.`,
    });
  }
  const agent = agentNamed(wanted.agent ?? name, name, "add");
  return { kind: "seat", seat: name, change: "add", agent, ...settingsIn(wanted), body: "" };
}

function alteration(seat: SessionSeat, wanted: SeatChange): Content<"seat"> | undefined {
  if (wanted.agent === undefined && SETTINGS.every((key) => wanted[key] === undefined)) {
    throw usageError("usage", `Say what to change about @${seat.name}.`, "Give --agent, --model, --effort or --role.");
  }
  const agent = wanted.agent === undefined ? seat.agent : agentNamed(wanted.agent, seat.name, "set");
  const settings = settingsIn(wanted);
  const now = { ...seat.chosen, role: seat.role };
  const changed = SETTINGS.filter((key) => wanted[key] !== undefined && settings[key] !== now[key]);
  if (agent === seat.agent && changed.length === 0) return undefined;
  const unset = changed.filter((key) => settings[key] === undefined);
  const change = agent === seat.agent ? "set" : "fill";
  return { kind: "seat", seat: seat.name, change, agent, ...settings, ...(unset.length > 0 && { unset }), body: "" };
}

function removal(seats: Seats, { name, agent }: SessionSeat): Content<"seat"> {
  if (seats.length > 1) return { kind: "seat", seat: name, change: "remove", agent, body: "" };
  throw new BfError("last-seat", `@${name} is the only seat, and a council needs one.`, {
    hint: `Add another first with ${bf("seat add")}, or give it to another agent: ${bf(`seat set @${name} --agent …`)}.`,
  });
}

function agentNamed(typed: string, seat: string, verb: "add" | "set"): string {
  const agent = AGENT_NAMES.find((name) => name === bareName(typed));
  if (agent) return agent;
  const hint = `Say which fills the seat, ${listOf(AGENT_NAMES, "or")}: ${bf(`seat ${verb} @${seat} --agent ${AGENT_NAMES[0]}`)}.`;
  throw usageError("unknown-agent", `There is no agent "${oneLine(typed, 40)}".`, hint);
}

function settingsIn(wanted: SeatChange): Pick<Content<"seat">, (typeof SETTINGS)[number]> {
  const [model, effort, role] = SETTINGS.map((key) => wanted[key]?.trim() || undefined);
  for (const [key, value] of Object.entries({ model, effort })) {
    if (value === undefined || MODEL_NAME.test(value)) continue;
    const hint = "Give a name that the agent's CLI accepts, with no spaces and no leading hyphen.";
    throw usageError("usage", `--${key} cannot be "${oneLine(value, 40)}".`, hint);
  }
  if (role && role.length > MAX_ROLE) {
    const hint = "It is sent with every turn. Put longer text in a message or a ruling.";
    throw usageError("too-large", `A role has at most ${MAX_ROLE} characters.`, hint);
  }
  return { model, effort: effort?.toLowerCase(), role };
}
