// Stub: import from the files named here.

export { searchSessions as listSessionsJson } from "./queries/search.ts";
export { listProjects } from "./queries/sessions.ts";
