// Finds the unbuilt tasks of other plans that name the same files as this plan.

import { listOf, oneLine } from "../base/text.ts";
import type { Context } from "../session/context.ts";
import type { Session } from "../transcript/session.ts";
import { FileIndex } from "./files.ts";
import { everyPlan } from "./past.ts";
import { newestFirst, recordsAmong } from "./records.ts";

/** More than this would not be read. `bf why <file>` lists them all. */
const MOST = 5;

/**
 * A line for each such task, newest plan first: `src/a.ts: T2 of export (merged), "Read in chunks."`
 * With `onlyPublic`, only the plans that are merged or in a pull request are searched.
 */
export async function overlapsOf(context: Context, name: string, { plan, entries }: Session, onlyPublic: boolean) {
  const paths = (plan?.cites ?? []).map(({ path, file = path }) => file);
  if (paths.length === 0) return [];
  // A fork began when its parent did. It is another way to do the same work, and only one of them will be built.
  const others = (await everyPlan(context, name, onlyPublic)).plans.filter(
    ({ at, archived }) => at !== entries[0]?.at && !archived,
  );
  if (!others.some(({ items }) => items.some(({ isBuilt }) => isBuilt === false))) return [];
  const search = (await FileIndex.of(context.repo, others, { withStaged: false })).search(paths);
  const records = recordsAmong(others, search.has);
  const unbuilt = records.filter(({ copies }) => copies.every(({ item }) => item.isBuilt === false));
  const lines = [...search.matching(unbuilt)]
    .sort(([a], [b]) => newestFirst(a, b))
    .map(([{ item, plan }, { paths }]) => {
      const task = `${oneLine(item.label ?? "", 20)} of ${plan.name} (${plan.merged ? "merged" : "not merged"})`;
      return `${oneLine(listOf(paths))}: ${task}, "${oneLine(item.text, 100)}"`;
    });
  return lines.length > MOST ? [...lines.slice(0, MOST), `… and ${lines.length - MOST} more`] : lines;
}
