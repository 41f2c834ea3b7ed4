import { type Door, NO_SESSION } from "../door/door.ts";
import { sessionFolders } from "../git/log.ts";
import { findCommit } from "../git/trees.ts";
import type { Place } from "../session/context.ts";
import { withLanded } from "../session/landed.ts";
import { locate, readView, type View } from "../session/view.ts";
import { liveStatusOf } from "./running.ts";

/** To find the plan that is being built, each has to be read. A bare `bf` must stay quick among hundreds. */
const MOST_PLANS_READ = 20;

export async function status(door: Door) {
  const place = await door.place();
  const located = await locate(place);
  if (!located) {
    const head = await findCommit(place.repo, "HEAD");
    const held = head ? (await sessionFolders(place.repo, head)).size : 0;
    const tasks = held > 0 && held <= MOST_PLANS_READ ? await tasksOf(place) : {};
    return { json: { ...NO_SESSION, ...tasks }, session: undefined, holdsPlans: held > 0 };
  }
  const own = await readView(place, located);
  // Amendments and edits reach the default branch without passing through this clone's branch.
  const view = located.merged ? await withLanded(place.repo, own) : own;
  door.warnOfDamage(view);
  return {
    json: { ...liveStatusOf(place, view), ...(view.plan && (await tasksOf(place, own))) },
    session: view.session,
  };
}

/** Loaded on demand: it brings a Markdown parser, which a session with no plan can do without. */
async function tasksOf(place: Place, opened?: View) {
  return (await import("../session/tasks.ts")).summaryAt(place, opened);
}
