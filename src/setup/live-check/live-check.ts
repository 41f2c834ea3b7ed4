import type { Agent } from "../../agents/agent.ts";
import { nativeAgents } from "../../agents/registry.ts";
import { interruption, tolerate } from "../../base/errors.ts";
import { mentions, plural } from "../../base/text.ts";
import { loadConfig } from "../../config/load.ts";
import { agentOf, namesOf, seatNamed, takeAttendance } from "../../council/seats/attendance.ts";
import { gatewayChoices } from "../../session/clone-choices.ts";
import type { Context, ContextOptions } from "../../session/context.ts";
import { loadCurrent } from "../../session/load/choose.ts";
import { locate } from "../../session/load/find.ts";
import { withContext } from "../../session/with-context.ts";
import type { Seat } from "../../transcript/entry.ts";
import { settingsOf } from "../../transcript/seating.ts";
import { CALLS_A_SEAT, checkLive } from "./check.ts";

interface LiveCheckRequest {
  /** Seats, or agents that have none. By default, the current session's seats or else the config's. */
  seats?: string[];
  /** Told what will be spent, before any of it is. */
  announce(text: string): void;
}

export async function liveCheck(options: ContextOptions, request: LiveCheckRequest) {
  const inRepository = withContext(options, (context) => checkSeats(options, context, request));
  return (await inRepository.catch(tolerate("not-a-repository"))) ?? checkSeats(options, undefined, request);
}

/** `context` is undefined outside a repository. */
async function checkSeats(
  options: ContextOptions,
  context: Context | undefined,
  { seats: typed = [], announce }: LiveCheckRequest,
) {
  const { env, packageRoot, signal = new AbortController().signal } = options;
  const config = context?.config ?? (await loadConfig({ root: undefined, env }));
  const agents = options.agents ?? nativeAgents({ env, executables: config.executables });
  const current = context && (await locate(context)) ? (await loadCurrent(context)).session.seats : config.seats;
  const council = current.map((seat): Seat => ({ ...seat, ...settingsOf(seat, config.seats) }));
  const known = [...council, ...[...agents.keys()].map((name) => ({ name, agent: name }))];
  const { present = [], absent } = typed.length === 0 ? takeAttendance({ agents }, council) : {};
  const seats = [...new Set((typed.length > 0 ? typed : present).map((name) => seatNamed(known, name)))];
  const trials = seats.map((seat) => ({ seat, agent: agentOf({ agents }, seat) }));

  if (absent) announce(`No CLI is installed for ${mentions(absent)}.`);
  for (const agent of new Set(trials.map((trial) => trial.agent))) cautionsAbout(agent, context).forEach(announce);
  announce(
    `This spends up to ${plural(CALLS_A_SEAT * seats.length, "short turn")} of your quota, ${CALLS_A_SEAT} for each of ${mentions(namesOf(seats))}, in a throwaway repository. Nothing of this one is sent.`,
  );
  const setting = { env, packageRoot, timeoutMs: config.timeoutMs, wideView: config.codexWideView, signal };
  const checked = await Promise.all(trials.map(({ seat, agent }) => checkLive(seat, agent, setting)));
  if (signal.aborted) throw interruption("Interrupted.");

  const live = checked.map(({ result }) => result);
  const failures = checked.flatMap(({ result, failure }) => (failure ? [{ ...failure, seat: result.seat }] : []));
  const ok = live.every(({ checks }) => Object.values(checks).every(Boolean));
  const system = { node: process.versions.node, platform: process.platform, arch: process.arch };
  return { json: { ok, ...system, live }, failures };
}

function cautionsAbout(agent: Agent, context: Context | undefined): string[] {
  const gateways = context && gatewayChoices(context.repo);
  const { notices = [], gateway } = agent.preflight?.({ cwd: context?.repo.root ?? "/", gateways }) ?? {};
  const billing = notices.filter(({ topic }) => topic === "billing").map(({ text }) => text);
  if (gateway === undefined) return billing;
  return [...billing, `${agent.title} is checked with your own settings, without this repository's gateway.`];
}
