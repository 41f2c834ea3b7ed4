// A session's title and where it is listed. `changed` is false when it was so already.

import type { Door } from "../door/door.ts";
import { archive as archiveSession, fileUnder, rename as renameSession } from "./filing.ts";

export async function rename(door: Door, { title }: { title: string }) {
  const { name, session, changed } = await renameSession(await door.workspace(), title);
  return { json: { session: name, title: session.title }, changed };
}

export async function archive(door: Door, { archived = true }: { archived?: boolean } = {}) {
  const { name, session, changed } = await archiveSession(await door.workspace(), archived);
  return { json: { session: name, archived: session.archived }, changed };
}

/** With no `name`, this only reads. */
export async function project(door: Door, input: { name?: string } = {}) {
  if (input.name === undefined) {
    const { located, session } = await door.view();
    return { json: { session: located.name, project: session.project ?? null }, changed: false };
  }
  const { name, session, changed } = await fileUnder(await door.workspace(), input.name);
  return { json: { session: name, project: session.project ?? null }, changed };
}
