// What differs between two texts of a plan.
import { structuredPatch } from "diff";
import { plainPlan } from "../transcript/plan-hash.ts";

/** The time to find a diff grows with the square of its lines. Past this many, the plan counts as rewritten. */
const MAX_CHANGES = 2000;
const PLACE = /^(?:[-*+] \[.\] \W*(T\d+)|#{1,6} (.{1,60}))/;

function hunksOf(before: string, after: string): { newStart: number; newLines: number; lines: string[] }[] {
  const [old, now] = [plainPlan(before), plainPlan(after)];
  const patch = structuredPatch("", "", `${old}\n`, `${now}\n`, "", "", { context: 0, maxEditLength: MAX_CHANGES });
  const marked = (mark: string, text: string) => text.split("\n").map((line) => mark + line);
  return patch?.hunks ?? [{ newStart: 1, newLines: 0, lines: [...marked("-", old), ...marked("+", now)] }];
}

export function countChanges(before: string, after: string): { added: number; removed: number } {
  const marks = hunksOf(before, after).flatMap(({ lines }) => lines.map((line) => line[0]));
  return { added: marks.filter((mark) => mark === "+").length, removed: marks.filter((mark) => mark === "-").length };
}

/** A diff for a seat that has the earlier text. In place of context, each hunk names the task or heading above it. */
export function shortDiff(before: string, after: string): string {
  const lines = plainPlan(after).split("\n");
  let last: string | undefined;
  return hunksOf(before, after)
    .flatMap(({ newStart, newLines, lines: changed }) => {
      const above = lines.slice(0, newLines > 0 ? newStart : newStart - 1).findLast((line) => PLACE.test(line));
      const place =
        PLACE.exec(above ?? "")
          ?.slice(1)
          .join("") ?? "";
      const header = place === last ? "@@" : `@@ ${place}`.trim();
      last = place;
      return [header, ...changed];
    })
    .join("\n");
}
