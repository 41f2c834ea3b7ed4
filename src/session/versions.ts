// Stub: import from the files named here.
export { planVersions as versionsOf } from "./queries/diff.ts";
