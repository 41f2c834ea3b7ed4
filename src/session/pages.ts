// Stub: import from the files named here.
export { checkpointPage, finalTranscript } from "./finalized-pages.ts";
