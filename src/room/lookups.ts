// Look-ups that the room and completion make for themselves. They print nothing.

import { oneLine } from "../base/text.ts";
import { liveStatusOf } from "../council/status.ts";
import { findSessions } from "../git/catalog.ts";
import { currentSession } from "../git/local.ts";
import type { Context } from "../session/context.ts";
import { locate } from "../session/load/find.ts";
import { damageWarnings, loadSession } from "../session/load/load.ts";
import type { Seat } from "../transcript/entry.ts";
import type { Session } from "../transcript/session.ts";

export interface SessionOverview {
  /** The repository's folder. */
  root: string;
  /** The seats that a new session would have. */
  configured: readonly Seat[];
  /** The named or current session. Undefined if there is none. */
  opened?: { session: Session; status: ReturnType<typeof liveStatusOf>; warnings: string[] };
}

export async function readSessionOverview(context: Context): Promise<SessionOverview> {
  const located = await locate(context);
  const view = located && (await loadSession(context, located));
  return {
    root: context.repo.root,
    configured: context.config.seats,
    opened: view && { session: view.session, status: liveStatusOf(context, view), warnings: damageWarnings(view) },
  };
}

export async function sessionNames(context: Context): Promise<string[]> {
  const { repo, config } = context;
  return (await findSessions(repo, config.branchPrefix)).map(({ name }) => name);
}

/** The files that git tracks or would add, apart from bf's own, and their folders: `src/` and `src/export.ts`. */
export async function repositoryPaths({ repo }: Context): Promise<string[]> {
  const listing = await repo.query(["ls-files", "-z", "--cached", "--others", "--exclude-standard", ":!.botference"]);
  const files = listing.split("\0").filter((file) => file !== "" && file === oneLine(file, 500));
  const folders = files.flatMap((file) => [...file.matchAll(/\//g)].map(({ index }) => file.slice(0, index + 1)));
  return [...new Set([...folders, ...files])];
}

/** The clone's current session, which need not be the one that was opened. */
export async function currentName(context: Context): Promise<string | undefined> {
  return currentSession(context.repo)?.name;
}
