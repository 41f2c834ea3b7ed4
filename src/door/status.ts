import { liveStatusOf } from "../council/running.ts";
import { locate, readView } from "../session/view.ts";
import type { Place } from "../session/workspace.ts";
import { type Door, NO_SESSION } from "./door.ts";

export async function status(door: Door) {
  const place = await door.place();
  const located = await locate(place);
  if (!located) return { json: { ...NO_SESSION, ...(await tasksOf(place)) }, session: undefined };
  const view = await readView(place, located);
  door.warnOfDamage(view);
  return { json: { ...liveStatusOf(place, view), ...(view.plan && (await tasksOf(place))) }, session: view.session };
}

/** Loaded on demand: reading a plan takes a Markdown parser. */
async function tasksOf(place: Place) {
  return (await import("./tasks.ts")).summaryAt(place);
}
