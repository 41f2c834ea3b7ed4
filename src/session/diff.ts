import { structuredPatch } from "diff";
import { harmless, oneLine } from "../base/text.ts";
import { PLAN_FILE } from "../transcript/entry.ts";
import type { Context } from "./context.ts";
import { viewBeingBuilt } from "./current-view.ts";
import { type PlanVersion, versionsToCompare } from "./versions.ts";

/** Versions are numbered from 1. By default, the latest and the one before it. */
export async function diff(context: Context, input: { from?: number; to?: number } = {}) {
  const view = await viewBeingBuilt(context);
  const [from, to] = versionsToCompare(view, input.from, input.to);
  return { json: { session: view.located.name, from: from.number, to: to.number, diff: unifiedDiff(from, to) } };
}

/** Empty when the texts are the same. */
function unifiedDiff(from: PlanVersion, to: PlanVersion): string {
  const { hunks } = structuredPatch("", "", from.text, to.text, "", "", { context: 3 });
  if (hunks.length === 0) return "";
  const header = (mark: string, side: string, { number, about }: PlanVersion) =>
    `${mark} ${side}/${PLAN_FILE}\tversion ${number} (${oneLine(about)})`;
  const range = (start: number, count: number) => `${count === 0 ? start - 1 : start},${count}`;
  const body = hunks.flatMap((hunk) => [
    `@@ -${range(hunk.oldStart, hunk.oldLines)} +${range(hunk.newStart, hunk.newLines)} @@`,
    ...hunk.lines.map(harmless),
  ]);
  return `${[header("---", "a", from), header("+++", "b", to), ...body].join("\n")}\n`;
}
