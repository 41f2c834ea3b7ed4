// An untracked file that no task asked for may be the user's own, such as `salaries.csv`. Its name is never committed.

import { nonEmpty } from "../base/lists.ts";
import { escapeRegExp, oneLine } from "../base/text.ts";
import { type Context, notify } from "../session/context.ts";
import type { Content } from "../transcript/entry.ts";
import { mapText } from "../transcript/text-fields.ts";
import { untrackedFiles } from "./changes.ts";
import { UNASKED } from "./read-inspection.ts";

/** Shows the user each "No task asked for this" about an untracked file, and returns the inspection without it. */
export async function withoutStrayFiles(context: Context, inspection: Content<"inspection">) {
  const unasked = inspection.findings?.filter(({ title }) => title.startsWith(UNASKED)) ?? [];
  const untracked = unasked.length > 0 ? await untrackedFiles(context.repo) : [];
  const strays = untracked.filter((path) => unasked.some(({ title }) => title.includes(path)));
  if (strays.length === 0) return inspection;

  const named = new RegExp(`(?<![\\w/.-])(?:${strays.map(escapeRegExp).join("|")})(?![\\w/-]|\\.\\w)`, "g");
  const left = unasked.filter(({ title }) => title.search(named) >= 0);
  for (const { title } of left)
    notify(context, `${oneLine(title)} (Not recorded, since git does not track that file.)`);
  const findings = nonEmpty(inspection.findings?.filter((finding) => !left.includes(finding)) ?? []);
  return mapText({ ...inspection, findings }, (text) => text.replace(named, "an untracked file"));
}
