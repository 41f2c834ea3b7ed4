import { sessionFolders } from "../git/log.ts";
import { findCommit } from "../git/trees.ts";
import type { Context } from "../session/context.ts";
import { warnOfDamage } from "../session/current-view.ts";
import { withLanded } from "../session/landed.ts";
import { summaryAt } from "../session/tasks.ts";
import { locate, readView } from "../session/view.ts";
import { liveStatusOf } from "./running.ts";

/**
 * With no current session, the status shows the tasks of the plan that is being built. Finding that plan means reading
 * each one in the checkout, so it is skipped where there are more than this many.
 */
const MOST_PLANS_READ = 20;

/** The status where there is no session, or no repository. */
export const NO_SESSION = { session: null, branch: null, lead: null };

export async function readStatus(context: Context) {
  const located = await locate(context);
  if (!located) {
    const head = await findCommit(context.repo, "HEAD");
    const held = head ? (await sessionFolders(context.repo, head)).size : 0;
    const tasks = held > 0 && held <= MOST_PLANS_READ ? await summaryAt(context) : {};
    return { json: { ...NO_SESSION, ...tasks }, session: undefined, holdsPlans: held > 0 };
  }
  const own = await readView(context, located);
  // Once a session is merged, teammates' amendments and edits are on the default branch, and not on this clone's own.
  const view = located.merged ? await withLanded(context.repo, own) : own;
  warnOfDamage(context, view);
  return {
    json: { ...liveStatusOf(context, view), ...(view.plan && (await summaryAt(context, own))) },
    session: view.session,
  };
}
