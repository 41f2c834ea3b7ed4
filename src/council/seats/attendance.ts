// Finding a seat by its name, and telling which seats can speak on this machine.

import type { Agent } from "../../agents/agent.ts";
import { BfError, usageError } from "../../base/errors.ts";
import { bf } from "../../base/hints.ts";
import { nonEmpty } from "../../base/lists.ts";
import { bareName, mentions, oneLine } from "../../base/text.ts";
import { type Context, notify } from "../../session/context.ts";
import type { Seat } from "../../transcript/entry.ts";
import type { Session, Work } from "../../transcript/session.ts";

export function namesOf(seats: readonly Seat[]): string[] {
  return seats.map(({ name }) => name);
}

/** The seats that can speak in `work`: those whose CLI was installed when it began or was last continued. */
export function presentIn({ seats }: Session, work: Work | undefined): string[] {
  return namesOf(seats).filter((name) => !work?.absent.includes(name));
}

/** Reads a seat as a person types it: `@Codex` or `codex`. */
export function seatNamed<S extends Seat>(seats: readonly S[], typed: string): S {
  const name = bareName(typed);
  const seat = seats.find((candidate) => candidate.name === name);
  if (seat) return seat;
  throw usageError(
    "unknown-seat",
    `There is no seat @${oneLine(name, 40)} in this session.`,
    `Its seats are ${mentions(namesOf(seats))}. ${bf("seat add")} adds one.`,
  );
}

/** The agent that fills `seat`. Throws if its CLI is not installed, so callers also use it as a check. */
export function agentOf({ agents }: Pick<Context, "agents">, seat: Seat): Agent {
  const agent = agents.get(seat.agent);
  if (agent?.installed()) return agent;
  if (agent) {
    throw new BfError("agent-missing", `@${seat.name} needs ${agent.title}, which is not installed.`, {
      hint: `Install it with \`${agent.installHint}\`, then check with ${bf("doctor")}.`,
    });
  }
  throw new BfError("agent-unknown", `@${seat.name} is filled by "${oneLine(seat.agent, 40)}", which bf cannot run.`, {
    hint: `Address another seat, or give this one to another agent: ${bf(`seat set @${seat.name} --agent …`)}.`,
  });
}

export interface Attendance {
  present: string[];
  /** Left out when everybody is here, as in the log. */
  absent?: string[];
}

/** Who can speak on this machine. Fails when nobody can. */
export function takeAttendance(context: Pick<Context, "agents">, seats: readonly Seat[]): Attendance {
  const here = seats.filter((seat) => context.agents.get(seat.agent)?.installed());
  if (here.length === 0) {
    const hints = new Set(seats.flatMap((seat) => context.agents.get(seat.agent)?.installHint ?? []));
    throw new BfError("no-agents", `No CLI is installed for ${mentions(namesOf(seats), "or")}.`, {
      hint:
        hints.size > 0 ? `Install one: ${[...hints].map((hint) => `\`${hint}\``).join(" or ")}.` : `Run ${bf("new")}.`,
    });
  }
  const absent = namesOf(seats.filter((seat) => !here.includes(seat)));
  return { present: namesOf(here), absent: nonEmpty(absent) };
}

export function noteAbsence(context: Context, { present, absent }: Attendance): void {
  if (!absent) return;
  notify(context, `No CLI is installed for ${mentions(absent)}; going on with ${mentions(present)}.`);
}
