// Which session an outer agent means when it answers findings. It may have had several plans reviewed, each with an F1,
// so the current session is no safe guess: its plan would be overwritten with another.

import { usageError } from "../../base/errors.ts";
import { listOf } from "../../base/text.ts";
import { findSession } from "../../git/catalog.ts";
import { hasSameTitle, isSamePlan } from "../../plan/same-plan.ts";
import { type OutsidePlan, sessionOfSource } from "../../session/changes/outside-plan.ts";
import type { Context } from "../../session/context.ts";
import { locate, noSession } from "../../session/load/find.ts";
import { type LoadedSession, loadSession } from "../../session/load/load.ts";
import { openFindings } from "../../transcript/standing.ts";

/**
 * The session that the call names, else the one in which its file was reviewed, else the only one that fits among the
 * current one and `reviewed`: the names of those that this agent has sent a plan to.
 */
export async function sessionAnswered(context: Context, plan: OutsidePlan, reviewed: string[]): Promise<LoadedSession> {
  const { repo, config, wanted } = context;
  const { key, text, responses = [] } = plan;
  const holdsText = ({ session }: LoadedSession) => text !== undefined && isSamePlan(session.plan?.body ?? "", text);
  const ofFile = key === undefined ? undefined : await sessionOfSource(context, key);
  if (ofFile && wanted === undefined) return ofFile;

  const current = await locate(context);
  const names = wanted === undefined ? reviewed.filter((name) => name !== current?.name) : [];
  const places = [current, ...(await Promise.all(names.map((name) => findSession(repo, config.branchPrefix, name))))];
  let fitting = await Promise.all(places.flatMap((place) => (place ? loadSession(context, place) : [])));
  // Each sign narrows `fitting`, the strongest first. A sign that holds for no session is skipped.
  const signs: ((loaded: LoadedSession) => boolean)[] = [
    holdsText,
    ({ session }) => text !== undefined && hasSameTitle(session.plan?.body ?? "", text),
    ({ session }) =>
      responses.every(({ finding }) => openFindings(session).some(({ label }) => label === finding.toUpperCase())),
  ];
  for (const sign of signs) if (fitting.some(sign)) fitting = fitting.filter(sign);

  const [only, another] = fitting;
  if (!only) throw noSession();
  const { name } = only.located;
  if (ofFile && ofFile.located.name !== name && !holdsText(only)) {
    const message = `That file is the plan of the session ${ofFile.located.name}, and not of ${name}.`;
    throw usageError("other-plan", message, "Leave `session` out. Nothing was changed.");
  }
  const isSure = wanted !== undefined || reviewed.includes(name) || text === undefined || holdsText(only);
  if (isSure && !another) return only;
  const choices = fitting.map(({ located }) => located.name);
  throw usageError(
    "ambiguous-session",
    "It is not clear which plan these answers are for.",
    `Call again with \`session\`, such as ${listOf(choices, "or")}. Nothing was changed.`,
  );
}
