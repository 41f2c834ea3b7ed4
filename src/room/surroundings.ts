// What the front ends need to know for themselves.
import { liveStatusOf } from "../council/running.ts";
import { type Door, damageIn } from "../door/door.ts";
import { findSessions } from "../git/catalog.ts";
import { currentSession } from "../git/local.ts";
import { locate, readView } from "../session/view.ts";

/** The user's pager or editor as git chooses it, and where to run it. `command` is undefined if git knows of none. */
export async function program(door: Door, which: "GIT_PAGER" | "GIT_EDITOR") {
  const repo = await door.repository();
  const command = await repo.query(["var", which]).catch(() => "");
  return { command: command || undefined, cwd: repo.root, env: repo.env };
}

/** The session, if there is one. */
export async function surroundings(door: Door) {
  const place = await door.place();
  const located = await locate(place);
  const view = located && (await readView(place, located));
  return {
    /** The seats of a new session. */
    configured: place.config.seats,
    opened: view && { session: view.session, status: liveStatusOf(place, view), warnings: damageIn(view) },
  };
}

export async function sessionNames(door: Door): Promise<string[]> {
  const { repo, config } = await door.place();
  return (await findSessions(repo, config.branchPrefix)).map(({ name }) => name);
}

/** The clone's current session, which need not be the one that was opened. */
export async function currentName(door: Door): Promise<string | undefined> {
  return currentSession(await door.repository())?.name;
}
