import { liveStatusOf } from "../council/running.ts";
import { locate, readView } from "../session/view.ts";
import { type Door, NO_SESSION } from "./door.ts";

export async function status(door: Door) {
  const place = await door.place();
  const located = await locate(place);
  if (!located) return { json: NO_SESSION, session: undefined };
  const view = await readView(place, located);
  door.warnOfDamage(view);
  return { json: liveStatusOf(place, view), session: view.session };
}
