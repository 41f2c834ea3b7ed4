// Stub: import from the files named here.
export { byProject, caseless, INBOX, type ListedSession as Listed } from "./queries/sessions.ts";
