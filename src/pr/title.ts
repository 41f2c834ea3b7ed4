// The title of a pull request, which a squash merge makes the subject of a commit on the default branch.
import { BfError } from "../base/errors.ts";
import { oneLine } from "../base/text.ts";
import { tryReadPlan } from "../plan/read.ts";
import { hasTrait } from "../transcript/kinds.ts";
import type { Session } from "../transcript/session.ts";
import { outgoingTitle } from "./words.ts";

/** A heading that says what the document is, before or in place of what it is about. */
const LABEL = /^(?:implementation )?plan(?:\s*[:–—]\s*|\s+-\s+|$)/i;

const titled = (title: string) => outgoingTitle(`Plan: ${title}`);

function headingOf(plan: string): string | undefined {
  const read = tryReadPlan(plan);
  return read instanceof BfError ? undefined : read.title?.replace(LABEL, "") || undefined;
}

/**
 * The plan's own title, or the one that the user gave with `bf rename`. `current` is the request's: it stays if it is
 * none that `bf` would ever have given, since then a person chose it.
 */
export function titleOf(session: Session, plan: string, current?: string): string {
  const renamed = session.entries.some(({ kind }) => kind === "title");
  const title = titled((renamed ? undefined : headingOf(plan)) ?? session.title);
  if (current === undefined || current === title) return title;
  const all = [...session.entries, ...session.undone];
  const earlier = all.flatMap((entry) => {
    if (hasTrait(entry, "titles")) return entry.title;
    return hasTrait(entry, "holdsPlan") ? (headingOf(entry.body) ?? []) : [];
  });
  const opening = oneLine(session.entries.find(({ kind }) => kind === "message")?.body ?? "", 80);
  return [...earlier, opening].map(titled).includes(current) ? title : current;
}
