import { existsSync } from "node:fs";
import { join } from "node:path";
import { shallowBoundary } from "../git/shallow.ts";
import type { Context } from "../session/context.ts";
import { FileIndex } from "./files.ts";
import { type LineOrigin, traceLine } from "./line.ts";
import { everyPlan } from "./past.ts";
import { readQuery } from "./query.ts";
import { kindOrder, newestFirst, type PastRecord, RECORD_STATES, stateOf, withSuccessors } from "./records.ts";
import { scoreByWords } from "./relevance.ts";
import { scoreRecords } from "./score.ts";

const USUAL_LIMIT = 20;
/** What a matching file adds to a record's score: if the record names the file, and if only its plan does. */
const WORTH = { own: 4, plan: 1 };

/** `bf why`. `query` is a path, `path:line` or words. The JSON's fields are a promise; see docs/scripting.md. */
export async function why(context: Context, { query, limit = USUAL_LIMIT }: { query: string; limit?: number }) {
  const { repo } = context;
  const { paths, line, words, named } = readQuery(repo.root, context.cwd, query);
  const { plans, problems } = await everyPlan(context);
  for (const problem of problems) context.warn(problem);
  const byWords = words === undefined ? new Map() : scoreByWords(words, plans, { isSearch: true });
  const files = paths.length + named.length > 0 ? await FileIndex.of(repo, plans) : undefined;
  const byFiles = files?.search([...paths, ...named]);
  const scores = scoreRecords(plans, byWords, byFiles, ({ isOwn }) => (isOwn ? WORTH.own : WORTH.plan));

  const notes: string[] = [];
  let origin: LineOrigin | undefined;
  const [path] = paths;
  if (files && path !== undefined) {
    const exists = existsSync(join(repo.root, path));
    if (!exists && words === undefined) notes.push(`There is no ${path} in this checkout.`);
    if (line !== undefined) {
      const found = exists ? await traceLine(repo, { path, line }, { plans, files }) : "it is not there";
      if (typeof found === "string") notes.push(`This answer is for the whole file, because ${found}.`);
      else origin = found;
    }
  }
  if (files && shallowBoundary(repo)) {
    notes.push("This clone is shallow, so older renames are missed. `git fetch --unshallow` mends that.");
  }
  if (origin) narrowTo(origin, scores);

  // When a file is asked about, a record that names it comes before one whose plan does, even if it is replaced.
  const isDirect = (score: number) => words !== undefined || score >= WORTH.own;
  const ranked = [...withSuccessors(scores)].sort(
    ([a, first], [b, second]) =>
      Number(isDirect(second)) - Number(isDirect(first)) ||
      RECORD_STATES.indexOf(stateOf(a)) - RECORD_STATES.indexOf(stateOf(b)) ||
      Math.round(second) - Math.round(first) ||
      kindOrder(a) - kindOrder(b) ||
      newestFirst(a, b),
  );
  return {
    json: {
      path: path ?? null,
      line: line ?? null,
      words: words ?? null,
      origin: origin ? { commit: origin.commit ?? null, session: origin.plan.name, tasks: origin.tasks } : null,
      records: ranked.slice(0, limit).map(([record, score]) => ({ ...recordJson(record), direct: isDirect(score) })),
      more: Math.max(0, ranked.length - limit),
      sessions: new Set(plans.map(({ name }) => name)).size,
      notes,
    },
  };
}

/** Keeps only the records of the plan that wrote the line. If T2 wrote it, one that names only T1 is dropped too. */
function narrowTo({ plan, tasks }: LineOrigin, scores: Map<PastRecord, number>): void {
  for (const [record, score] of scores) {
    const named = record.item.tasks;
    const isOurs = record.copies.some((copy) => copy.plan.id === plan.id);
    if (isOurs && tasks.some(({ id }) => named.includes(id))) scores.set(record, score + WORTH.own);
    else if (!isOurs || named.length > 0) scores.delete(record);
  }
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
