// Stub: import from the files named here.
export { loadCurrent as currentView } from "./load/choose.ts";
export { damageWarnings as damageIn, warnOfDamage } from "./load/load.ts";
