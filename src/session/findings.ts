// Stub: import from the files named here.
export { findingJson, findingsJson, listFindings } from "./queries/findings.ts";
