// What the front ends need to know for themselves.

import { liveStatusOf } from "../council/running.ts";
import { findSessions } from "../git/catalog.ts";
import { currentSession } from "../git/local.ts";
import type { Context } from "../session/context.ts";
import { damageIn } from "../session/current-view.ts";
import { locate, readView } from "../session/view.ts";

/** The session, if there is one. */
export async function surroundings(context: Context) {
  const located = await locate(context);
  const view = located && (await readView(context, located));
  return {
    /** The seats of a new session. */
    configured: context.config.seats,
    opened: view && { session: view.session, status: liveStatusOf(context, view), warnings: damageIn(view) },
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
