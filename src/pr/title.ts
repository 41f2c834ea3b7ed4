// The title of a pull request, which a squash merge makes the subject of a commit on the default branch.

import { BfError } from "../base/errors.ts";
import { oneLine } from "../base/text.ts";
import { tryReadPlan } from "../plan/read.ts";
import { isAmendment } from "../transcript/amendments.ts";
import type { Entry } from "../transcript/entry.ts";
import { hasTrait } from "../transcript/kinds.ts";
import type { Session } from "../transcript/session.ts";
import type { Amending } from "./amendment.ts";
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
export function pullTitleOf(session: Session, plan: string, current?: string, amending?: Amending): string {
  if (amending) return amendmentTitle(session, amending, current);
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

/** What was reported says more than the plan's title, which the first request has. */
function amendmentTitle(session: Session, { reports }: Amending, current?: string): string {
  const titleFor = ({ body }: Entry) => outgoingTitle(`Amend plan: ${body}`);
  const isOurs = [...session.entries, ...session.undone].filter(isAmendment).some((one) => titleFor(one) === current);
  return current === undefined || isOurs ? titleFor(reports[0]) : current;
}
