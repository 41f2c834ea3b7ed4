// Stub: import from the files named here.
export { projectName, projectsText, sessionRows, sessionsText } from "./queries/sessions-text.ts";
