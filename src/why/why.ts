import { existsSync } from "node:fs";
import { join } from "node:path";
import { shallowEdge } from "../git/shallow.ts";
import type { Context } from "../session/context.ts";
import { FileIndex } from "./files.ts";
import { type LineOrigin, originOf } from "./line.ts";
import { everyPlan } from "./past.ts";
import { type Query, readQuery } from "./query.ts";
import {
  newestFirst,
  type PastRecord,
  RECORD_STATES,
  rankOf,
  recordsAmong,
  stateOf,
  withSuccessors,
} from "./records.ts";
import { relevanceTo } from "./relevance.ts";

export interface Explanation {
  query: Query;
  /** The task that wrote the line, if one was asked about and the evidence tells. */
  origin?: LineOrigin;
  /** What stands first. */
  records: PastRecord[];
  /** How many sessions were searched. */
  sessions: number;
  /** What limits the answer. */
  notes: string[];
  problems: string[];
}

/** What a file is worth beside words: to a record that names it, and to one whose plan does. */
const WORTH = { own: 4, plan: 1 };

export async function explain(context: Context, cwd: string, typed: string): Promise<Explanation> {
  const { repo } = context;
  const query = readQuery(repo.root, cwd, typed);
  const { paths, line, words, named } = query;
  const { plans, problems } = await everyPlan(context);
  const relevance = words === undefined ? undefined : relevanceTo(words, plans, { isSearch: true });
  const files = paths.length + named.length > 0 ? await FileIndex.of(repo, plans) : undefined;
  const search = files?.search([...paths, ...named]);
  const worded = [...(relevance?.values() ?? [])].map(({ plan }) => plan);
  const records = recordsAmong(plans, [...worded, ...(search?.plans ?? [])]);
  const scores = new Map<PastRecord, number>();
  const add = (record: PastRecord, score = 0) => score > 0 && scores.set(record, score + (scores.get(record) ?? 0));
  const notes: string[] = [];
  let origin: LineOrigin | undefined;

  for (const record of records) add(record, relevance?.get(record.item)?.score);
  if (files && search) {
    for (const [record, { isOwn }] of search.matching(records)) add(record, isOwn ? WORTH.own : WORTH.plan);
    const [path] = paths;
    const exists = path !== undefined && existsSync(join(repo.root, path));
    if (path !== undefined && !exists && words === undefined) notes.push(`There is no ${path} in this checkout.`);
    if (path !== undefined && line !== undefined) {
      const found = exists ? await originOf(repo, { path, line }, { plans, files }) : "it is not there";
      if (typeof found === "string") notes.push(`This answer is for the whole file, because ${found}.`);
      else origin = found;
    }
    if (shallowEdge(repo))
      notes.push("This clone is shallow, so older renames are missed. `git fetch --unshallow` mends that.");
  }
  if (origin) narrowTo(origin, scores);

  const ranked = [...withSuccessors(scores)].sort(
    ([a, first], [b, second]) =>
      RECORD_STATES.indexOf(stateOf(a)) - RECORD_STATES.indexOf(stateOf(b)) ||
      Math.round(second) - Math.round(first) ||
      rankOf(a) - rankOf(b) ||
      newestFirst(a, b),
  );
  const sessions = new Set(plans.map(({ name }) => name)).size;
  return { query, origin, records: ranked.map(([record]) => record), sessions, notes, problems };
}

/** Keeps the records of the plan that wrote the line, apart from those about its other tasks. */
function narrowTo({ plan, tasks }: LineOrigin, scores: Map<PastRecord, number>): void {
  for (const [record, score] of scores) {
    const named = record.item.tasks;
    const isOurs = record.copies.some((copy) => copy.plan.id === plan.id);
    if (isOurs && tasks.some(({ id }) => named.includes(id))) scores.set(record, score + WORTH.own);
    else if (!isOurs || named.length > 0) scores.delete(record);
  }
}
