// Stub: import from the files named here.
export type { BriefingReason as Briefing, Resumed } from "./changes/resume.ts";
