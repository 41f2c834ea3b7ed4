// Stub: import from the files named here.
export { projectNamed } from "./changes/filing.ts";
