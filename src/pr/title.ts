// The title of a pull request, which a squash merge makes the subject of a commit on the default branch.

import { BfError } from "../base/errors.ts";
import { tryReadPlan } from "../plan/read.ts";
import type { Journal } from "../session/journal/journal.ts";
import { originalsOf } from "../session/journal/originals.ts";
import { isAmendment } from "../transcript/amendments.ts";
import type { Entry } from "../transcript/entry.ts";
import { hasTrait } from "../transcript/kinds.ts";
import type { Session } from "../transcript/session.ts";
import type { Amending } from "./amendment.ts";
import { outgoingTitle } from "./outgoing.ts";

/**
 * The "Implementation plan:" in a heading such as "Implementation plan: Export orders", or a heading that is only that.
 */
const LABEL = /^(?:implementation )?plan(?:\s*[:–—]\s*|\s+-\s+|$)/i;

const titled = (title: string) => outgoingTitle(`Plan: ${title}`);
const amendmentTitle = ({ body }: Entry) => outgoingTitle(`Amend plan: ${body}`);

function headingOf(plan: string): string | undefined {
  const read = tryReadPlan(plan);
  return read instanceof BfError ? undefined : read.title?.replace(LABEL, "") || undefined;
}

/** The title from `bf rename`, else the plan's heading, else the session's name. Never the first question. */
export function publicTitleOf(session: Session, plan: string, name: string): string {
  return session.entries.some(({ kind }) => kind === "title") ? session.title : (headingOf(plan) ?? name);
}

/** `current` is the request's title now. If bf never generated that one, a person chose it on the forge, and it is kept. */
export async function pullTitleOf(journal: Journal, plan: string, current?: string, amending?: Amending) {
  const { context, session, name } = journal;
  // An amendment is titled by what was reported wrong, since the plan's first request already has the plan's title.
  const title = amending ? amendmentTitle(amending.reports[0]) : titled(publicTitleOf(session, plan, name));
  if (current === undefined || current === title) return title;
  // A second person's amendment joins the open request, and may sort before the one that gave it its title.
  if (amending?.reports.map(amendmentTitle).includes(current)) return current;
  const takenBack = await originalsOf(context.repo, name, session.undone);
  const generated = [...session.entries, ...session.undone, ...takenBack].flatMap((entry) => {
    if (isAmendment(entry)) return amendmentTitle(entry);
    if (hasTrait(entry, "titles")) return titled(entry.title);
    return hasTrait(entry, "holdsPlan") ? titled(headingOf(entry.body) ?? name) : [];
  });
  return [...generated, titled(name)].includes(current) ? title : current;
}
