import type { Door } from "../door/door.ts";

/** `last` keeps only that many entries, from the end. */
export async function log(door: Door, { last }: { last?: number } = {}) {
  const { session, located } = await door.record();
  return { json: { session: located.name, entries: session.entries.slice(last ? -last : 0) }, session };
}
