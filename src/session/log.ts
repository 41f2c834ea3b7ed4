import type { Context } from "./context.ts";
import { viewBeingBuilt } from "./current-view.ts";

/** `last` keeps only that many entries, from the end. */
export async function log(context: Context, { last }: { last?: number } = {}) {
  const { session, located } = await viewBeingBuilt(context);
  return { json: { session: located.name, entries: session.entries.slice(last ? -last : 0) }, session };
}
