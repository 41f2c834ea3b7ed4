// Stub: import from the files named here.
export { check } from "./check.ts";
