// A session's title and where it is listed. `changed` is false when it was so already.

import type { Context } from "./context.ts";
import { currentView } from "./current-view.ts";
import { archive as archiveSession, fileUnder, rename as renameSession } from "./filing.ts";

export async function rename(context: Context, { title }: { title: string }) {
  const { name, session, changed } = await renameSession(context, title);
  return { json: { session: name, title: session.title }, changed };
}

export async function archive(context: Context, { archived = true }: { archived?: boolean } = {}) {
  const { name, session, changed } = await archiveSession(context, archived);
  return { json: { session: name, archived: session.archived }, changed };
}

/** With no `name`, this only reads. */
export async function setProject(context: Context, input: { name?: string } = {}) {
  if (input.name === undefined) {
    const { located, session } = await currentView(context);
    return { json: { session: located.name, project: session.project ?? null }, changed: false };
  }
  const { name, session, changed } = await fileUnder(context, input.name);
  return { json: { session: name, project: session.project ?? null }, changed };
}
