// A session's title and its place in the list: `bf new`, `rename`, `project` and `archive`. Each change is an entry, so
// it travels with the branch. In a result, `changed` is false if the session was like that already.

import type { Content } from "../../transcript/entry.ts";
import type { Session } from "../../transcript/session.ts";
import type { Context } from "../context.ts";
import { writeWithoutWaiting } from "../journal/locking.ts";
import { endedByMerge, journalAt, makeCurrent, startSession } from "../journal/open.ts";
import { storableLine } from "../journal/stamp.ts";
import { loadCurrent } from "../load/choose.ts";
import { locate, locateOrFail } from "../load/find.ts";
import { loadSession } from "../load/load.ts";
import { caseless, INBOX, listSessions } from "../queries/sessions.ts";
import { changeName } from "./rename.ts";

export async function newSession(context: Context, input: { title?: string; project?: string } = {}) {
  const project = await projectNamed(context, input.project);
  const { name, branch, session } = await startSession(context, { title: input.title ?? "", project });
  return {
    json: { session: name, branch: branch.branch, title: session.title, project: session.project ?? null },
    session,
  };
}

export async function rename(context: Context, input: { title?: string; name?: string }) {
  const named = input.name === undefined ? undefined : await changeName(context, input.name);
  const title = input.title === undefined ? undefined : storableLine(context, input.title, 120);
  const { name, session, changed } = await writeFiling(
    { ...context, wanted: named?.name ?? context.wanted },
    (session) => (title === undefined || session.title === title ? undefined : { kind: "title", title, body: "" }),
  );
  return { json: { session: name, title: session.title }, changed: changed || named?.changed === true };
}

export async function archive(context: Context, { archived = true }: { archived?: boolean } = {}) {
  const { name, session, changed } = await writeFiling(context, (session) =>
    session.archived === archived ? undefined : { kind: "archive", archived, body: "" },
  );
  return { json: { session: name, archived: session.archived }, changed };
}

/** Files the session under the project `name`. Without `name`, this only says where it is filed. */
export async function setProject(context: Context, input: { name?: string } = {}) {
  if (input.name === undefined) {
    const { located, session } = await loadCurrent(context);
    return { json: { session: located.name, project: session.project ?? null }, changed: false };
  }
  const project = await projectNamed(context, input.name, (await locate(context))?.name);
  const { name, session, changed } = await writeFiling(context, (session) =>
    session.project === project ? undefined : { kind: "project", project, body: "" },
  );
  return { json: { session: name, project: session.project ?? null }, changed };
}

/**
 * The project's name as other sessions spell it: `billing` gives `Billing` if a session is filed there. Undefined means
 * the Inbox. The spelling in the session `except` is ignored, so that a project's only session can correct it.
 */
export async function projectNamed(context: Context, typed = "", except?: string): Promise<string | undefined> {
  if (typed === "") return undefined;
  const name = storableLine(context, typed, 80);
  if (name === "" || caseless(name) === caseless(INBOX)) return undefined;
  const others = (await listSessions(context)).filter((session) => session.name !== except);
  return others.find(({ project }) => caseless(project ?? "") === caseless(name))?.project ?? name;
}

/** Commits the entry that `entryFor` gives, if it gives one. Unlike `openJournal`, this accepts a merged session. */
async function writeFiling(
  context: Context,
  entryFor: (session: Session) => Content | undefined,
): Promise<{ name: string; session: Session; changed: boolean }> {
  const located = await locateOrFail(context);
  const { name } = located;
  const { session } = await loadSession(context, located);
  if (!entryFor(session)) return { name, session, changed: false };

  const withoutOption = { ...context, wanted: undefined };
  const wasResumed = located.merged && !endedByMerge(withoutOption, located);
  const journal = await journalAt(context, located);
  const changed = (await writeWithoutWaiting(journal, entryFor)) !== undefined;
  // `bf resume` keeps a merged session open until its folder changes. This entry has changed it, so resume it again.
  const now = wasResumed ? await locate(withoutOption) : undefined;
  if (now?.name === name) makeCurrent(context, now);
  return { name, session: journal.session, changed };
}
