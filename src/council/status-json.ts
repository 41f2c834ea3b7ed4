import { sessionFolders } from "../git/log.ts";
import { findCommit } from "../git/trees.ts";
import type { Context } from "../session/context.ts";
import { warnOfDamage } from "../session/current-view.ts";
import { withLanded } from "../session/landed.ts";
import { locate, readView, type View } from "../session/view.ts";
import { liveStatusOf } from "./running.ts";

/** To find the plan that is being built, each has to be read. A bare `bf` must stay quick among hundreds. */
const MOST_PLANS_READ = 20;

/** The status where there is no session, or no repository. */
export const NO_SESSION = { session: null, branch: null, lead: null };

export async function readStatus(context: Context) {
  const located = await locate(context);
  if (!located) {
    const head = await findCommit(context.repo, "HEAD");
    const held = head ? (await sessionFolders(context.repo, head)).size : 0;
    const tasks = held > 0 && held <= MOST_PLANS_READ ? await tasksOf(context) : {};
    return { json: { ...NO_SESSION, ...tasks }, session: undefined, holdsPlans: held > 0 };
  }
  const own = await readView(context, located);
  // Amendments and edits reach the default branch without passing through this clone's branch.
  const view = located.merged ? await withLanded(context.repo, own) : own;
  warnOfDamage(context, view);
  return {
    json: { ...liveStatusOf(context, view), ...(view.plan && (await tasksOf(context, own))) },
    session: view.session,
  };
}

/** Loaded on demand: it brings a Markdown parser, which a session with no plan can do without. */
async function tasksOf(context: Context, opened?: View) {
  return (await import("../session/tasks.ts")).summaryAt(context, opened);
}
