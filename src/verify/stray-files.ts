// An untracked file that no task asked for may be the user's own, such as `salaries.csv`. Its name is never committed.

import { nonEmpty } from "../base/lists.ts";
import { escapeRegExp, oneLine } from "../base/text.ts";
import { type Context, notify } from "../session/context.ts";
import type { Content } from "../transcript/entry.ts";
import { mapText } from "../transcript/text-fields.ts";
import { untrackedFiles } from "./changes.ts";
import { UNASKED } from "./read-inspection.ts";

/**
 * Shows the user each "No task asked for this" about an untracked file, and returns the inspection without it. Nor is one
 * named that the seat mentions only in passing, and in no verdict or finding.
 */
export async function withoutStrayFiles(context: Context, inspection: Content<"inspection">) {
  const unasked = inspection.findings?.filter(({ title }) => title.startsWith(UNASKED)) ?? [];
  const [said, judged] = [JSON.stringify(inspection), JSON.stringify([inspection.tasks, inspection.findings])];
  const isIn = (json: string, path: string) => json.includes(JSON.stringify(path).slice(1, -1));
  const strays = (await untrackedFiles(context.repo)).filter(
    (path) => unasked.some(({ title }) => title.includes(path)) || (isIn(said, path) && !isIn(judged, path)),
  );
  if (strays.length === 0) return inspection;

  const named = new RegExp(`(?<![\\w/.-])(?:${strays.map(escapeRegExp).join("|")})(?![\\w/-]|\\.\\w)`, "g");
  const left = unasked.filter(({ title }) => title.search(named) >= 0);
  for (const { title } of left)
    notify(context, `${oneLine(title)} (Not recorded, since git does not track that file.)`);
  const findings = nonEmpty(inspection.findings?.filter((finding) => !left.includes(finding)) ?? []);
  return mapText({ ...inspection, findings }, (text) => text.replace(named, "an untracked file"));
}
