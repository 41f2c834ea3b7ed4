import type { Context } from "../session/context.ts";
import { type PastRecord, stateOf } from "./records.ts";
import { explain } from "./why.ts";

const USUAL_LIMIT = 20;

/** `query` is a path, `path:line` or words. The fields are a promise; see docs/scripting.md. */
export async function why(context: Context, { query: typed, limit = USUAL_LIMIT }: { query: string; limit?: number }) {
  const { query, origin, records, sessions, notes, problems } = await explain(context, context.cwd, typed);
  for (const problem of problems) context.warn(problem);
  return {
    json: {
      path: query.paths[0] ?? null,
      line: query.line ?? null,
      words: query.words ?? null,
      origin: origin ? { commit: origin.commit ?? null, session: origin.plan.name, tasks: origin.tasks } : null,
      records: records.slice(0, limit).map(recordJson),
      more: Math.max(0, records.length - limit),
      sessions,
      notes,
    },
  };
}

function mentionJson({ item, plan }: PastRecord) {
  const { kind, label = null, text, by, at, turn } = item;
  return { kind, id: label, text, by, at, session: plan.name, turn };
}

function recordJson(record: PastRecord) {
  const { item, plan, replacedBy, opposedBy } = record;
  return {
    ...mentionJson(record),
    state: stateOf(record),
    plan: plan.title,
    merged: plan.merged,
    why: item.why || null,
    rejected: item.rejected ?? [],
    question: item.question ?? null,
    replacedBy: replacedBy.map(mentionJson),
    opposedBy: opposedBy.map(mentionJson),
  };
}
