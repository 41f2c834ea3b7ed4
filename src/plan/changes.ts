// The lines that differ between two texts of a plan.
import { type StructuredPatchHunk, structuredPatch } from "diff";
import { plainPlan } from "../transcript/plan-hash.ts";

/** The time to find a diff grows with the square of its changed lines. Past this many, the plan counts as rewritten. */
const MAX_CHANGES = 2000;
/** A line that tells a reader where in the plan a change is: a task, by its id, or a heading. */
const LANDMARK = /^(?:[-*+] \[.\] \W*(T\d+)|#{1,6} (.{1,60}))/;

/** Runs of changed lines, with no context. Each of `lines` starts with `+` or `-`. */
export function findHunks(before: string, after: string): StructuredPatchHunk[] {
  const [old, now] = [plainPlan(before), plainPlan(after)];
  const patch = structuredPatch("", "", `${old}\n`, `${now}\n`, "", "", { context: 0, maxEditLength: MAX_CHANGES });
  const marked = (mark: string, text: string) => text.split("\n").map((line) => mark + line);
  if (patch) return patch.hunks;
  const removed = marked("-", old);
  return [
    { oldStart: 1, oldLines: removed.length, newStart: 1, newLines: 0, lines: [...removed, ...marked("+", now)] },
  ];
}

/** In lines. */
export function countChanges(before: string, after: string): { added: number; removed: number } {
  const marks = findHunks(before, after).flatMap(({ lines }) => lines.map((line) => line[0]));
  return { added: marks.filter((mark) => mark === "+").length, removed: marks.filter((mark) => mark === "-").length };
}

/**
 * A diff for a seat that has the earlier text. It has no lines of context. Each hunk starts with the task or heading
 * above it, as in `@@ T2`, or with a bare `@@` if that is the same as for the hunk before.
 */
export function shortDiff(before: string, after: string): string {
  // `landmarks[n]` is the last one in the first `n` lines.
  const landmarks = [""];
  for (const line of plainPlan(after).split("\n")) {
    landmarks.push(LANDMARK.exec(line)?.slice(1).join("") ?? landmarks.at(-1) ?? "");
  }
  let previous: string | undefined;
  return findHunks(before, after)
    .flatMap(({ newStart, newLines, lines }) => {
      const landmark = landmarks[newLines > 0 ? newStart : newStart - 1] ?? "";
      const header = landmark === previous ? "@@" : `@@ ${landmark}`.trim();
      previous = landmark;
      return [header, ...lines];
    })
    .join("\n");
}
