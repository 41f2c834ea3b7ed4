// Hands the council the parts of a turn that the features above it own. See `TurnParts`.
// Those that need the Markdown parser or the search index are loaded when first called: `bf status` needs neither.
import { amendmentPrompt } from "./amend/prompt.ts";
import type { TurnParts } from "./session/context.ts";
import { precedentPrompt } from "./why/prompt.ts";

export const TURN_PARTS: TurnParts = {
  readSpooled: async (context, promptedFrom, reply) =>
    (await import("./council/turn/read-reply.ts")).readReply(context, promptedFrom, reply, reply),
  precedentSearch: async (context) => (await import("./why/precedent.ts")).precedentSearch(context),
  precedentPrompt,
  overlaps: async (...input) => (await import("./why/overlap.ts")).overlapsOf(...input),
  laterPlans: async (...input) => (await import("./why/later-plans.ts")).laterPlansPrompt(...input),
  inspectionPrompt: async (...input) => (await import("./verify/prompt.ts")).inspectionPrompt(...input),
  readInspection: async (...input) => (await import("./verify/read-inspection.ts")).readInspection(...input),
  withoutStrayFiles: async (...input) => (await import("./verify/stray-files.ts")).withoutStrayFiles(...input),
  amendmentPrompt,
  amendedRevision: async (...input) => (await import("./amend/revision.ts")).amendedRevision(...input),
};
