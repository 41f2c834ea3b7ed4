// Stub: import from the files named here.
export { log } from "./queries/log.ts";
