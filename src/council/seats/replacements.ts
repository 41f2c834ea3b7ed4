// What the user can do about a seat that cannot speak for a while. Nothing here changes a seat.

import type { FailureKind } from "../../agents/agent.ts";
import type { Context } from "../../session/context.ts";
import type { SeatFailure } from "../../session/events.ts";
import { hasTrait } from "../../transcript/kinds.ts";
import type { Session } from "../../transcript/session.ts";

/** Trying again at once does not help with these. */
const LASTING: FailureKind[] = ["usage-limit", "no-credit", "not-logged-in", "blocked"];

/**
 * Gives each lasting failure an `instead`: commands that would let the work go on without that seat, written without
 * the leading `bf`. For example, `seat set @codex --agent gemini`.
 */
export function withReplacements({ agents }: Context, session: Session, failures: SeatFailure[]): SeatFailure[] {
  const { seats, work } = session;
  const lasting = failures.filter(({ kind }) => LASTING.includes(kind));
  const down = seats.filter(({ name }) => lasting.some(({ seat }) => seat === name)).map(({ agent }) => agent);
  const working = [...agents]
    .filter(([name, agent]) => !down.includes(name) && agent.installed())
    .map(([name]) => name);
  const seated = working.filter((name) => seats.some(({ agent }) => agent === name));
  // Only an agent with no seat yet is offered: two seats of one agent would not give a second opinion.
  const unseated = working.filter((name) => !seated.includes(name));
  return failures.map((failure) => {
    if (!lasting.includes(failure)) return failure;
    // `bf verify` also runs after the merge, when the seats can no longer be changed. So offer another reader.
    if (hasTrait(work?.opening, "building")) {
      const others = seats.filter(({ agent }) => seated.includes(agent));
      return { ...failure, instead: others.map(({ name }) => `verify @${name}`) };
    }
    const instead = [
      ...(seated.length > 0 ? [`seat remove @${failure.seat}`] : []),
      ...unseated.map((agent) => `seat set @${failure.seat} --agent ${agent}`),
    ];
    const newcomer = [...agents].find(([name]) => !down.includes(name))?.[1];
    if (instead.length > 0 || !newcomer) return { ...failure, instead };
    const remedy = `${failure.remedy} Another agent needs installing first: \`${newcomer.installHint}\`.`;
    return { ...failure, remedy, instead: [`seat set @${failure.seat} --agent ${newcomer.name}`] };
  });
}
