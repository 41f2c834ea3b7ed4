// Stub: import from the files named here.
export { locate, locateByName, noSession } from "./load/find.ts";
export { type LoadedSession as View, loadSession as readView } from "./load/load.ts";
export { noPlan, planTextOf } from "./load/plan-file.ts";
