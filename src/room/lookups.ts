// Look-ups that the room and completion make for themselves. They print nothing.

import { liveStatusOf } from "../council/status.ts";
import { findSessions } from "../git/catalog.ts";
import { currentSession } from "../git/local.ts";
import type { Context } from "../session/context.ts";
import { locate } from "../session/load/find.ts";
import { damageWarnings, loadSession } from "../session/load/load.ts";
import type { Seat } from "../transcript/entry.ts";
import type { Session } from "../transcript/session.ts";

export interface SessionOverview {
  /** The seats that a new session would have. */
  configured: readonly Seat[];
  /** The named or current session. Undefined if there is none. */
  opened?: { session: Session; status: ReturnType<typeof liveStatusOf>; warnings: string[] };
}

export async function readSessionOverview(context: Context): Promise<SessionOverview> {
  const located = await locate(context);
  const view = located && (await loadSession(context, located));
  return {
    configured: context.config.seats,
    opened: view && { session: view.session, status: liveStatusOf(context, view), warnings: damageWarnings(view) },
  };
}

export async function sessionNames(context: Context): Promise<string[]> {
  const { repo, config } = context;
  return (await findSessions(repo, config.branchPrefix)).map(({ name }) => name);
}

/** The clone's current session, which need not be the one that was opened. */
export async function currentName(context: Context): Promise<string | undefined> {
  return currentSession(context.repo)?.name;
}
