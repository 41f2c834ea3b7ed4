// Stub: import from the files named here.
export { locate, locateByName, noSession } from "./load/find.ts";
export { type LoadedSession as View, loadSession as readView } from "./load/load.ts";
export { noPlan, planTextOf } from "./load/plan-file.ts";

import type { Context } from "./context.ts";
import { locateOrFail } from "./load/find.ts";
import { loadSession } from "./load/load.ts";

export async function openView(context: Context) {
  return loadSession(context, await locateOrFail(context));
}
