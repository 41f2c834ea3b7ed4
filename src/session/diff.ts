// Stub: import from the files named here.
export { diff } from "./queries/diff.ts";
