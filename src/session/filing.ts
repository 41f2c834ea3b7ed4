// Renaming, filing and archiving. Each is an entry, so it travels with the branch.

import { findSession } from "../git/catalog.ts";
import type { Content } from "../transcript/entry.ts";
import type { Session } from "../transcript/session.ts";
import type { Context } from "./context.ts";
import { annotate } from "./journal/locking.ts";
import { endedByMerge, journalAt, makeCurrent } from "./journal/open.ts";
import { storableLine } from "./journal/stamp.ts";
import { caseless, INBOX, listSessions } from "./listing.ts";
import { locate, noSession, readView } from "./view.ts";

export interface Filed {
  name: string;
  session: Session;
  changed: boolean;
}

export async function rename(context: Context, typed: string): Promise<Filed> {
  const title = storableLine(context, typed, 120);
  return file(context, (session) => (session.title === title ? undefined : { kind: "title", title, body: "" }));
}

export function archive(context: Context, archived: boolean): Promise<Filed> {
  return file(context, (session) =>
    session.archived === archived ? undefined : { kind: "archive", archived, body: "" },
  );
}

export async function fileUnder(context: Context, typed: string): Promise<Filed> {
  const project = await projectNamed(context, typed, (await locate(context))?.name);
  return file(context, (session) => (session.project === project ? undefined : { kind: "project", project, body: "" }));
}

/** The project as the sessions other than `except` already spell it. Undefined for the Inbox. */
export async function projectNamed(context: Context, typed = "", except?: string): Promise<string | undefined> {
  if (typed === "") return undefined;
  const wanted = storableLine(context, typed, 80);
  if (wanted === "" || caseless(wanted) === caseless(INBOX)) return undefined;
  const others = (await listSessions(context)).filter(({ name }) => name !== except);
  return others.find(({ project }) => caseless(project ?? "") === caseless(wanted))?.project ?? wanted;
}

/** Also works on a merged session, and leaves it as it was: ended, or resumed. */
async function file(context: Context, content: (session: Session) => Content | undefined): Promise<Filed> {
  const located = await locate(context);
  if (!located) throw noSession();
  const { name, branch } = located;
  const { session } = await readView(context, located);
  if (!content(session)) return { name, session, changed: false };

  const resumed = located.merged && !endedByMerge({ ...context, wanted: undefined }, located);
  const journal = await journalAt(context, located);
  const changed = (await annotate(journal, content)) !== undefined;
  if (resumed && (await locate({ ...context, wanted: undefined }))?.name === name) {
    const now = await findSession(context.repo, branch.slice(0, -name.length), name);
    if (now) makeCurrent(context, now);
  }
  return { name, session: journal.session, changed };
}
