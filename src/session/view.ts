// Finding and reading a session. Nothing here writes, so queries load none of the engine.

import { BfError, usageError } from "../base/errors.ts";
import { bf } from "../base/hints.ts";
import { oneLine } from "../base/text.ts";
import { findSession, findSessions, type Located } from "../git/catalog.ts";
import { currentSession } from "../git/local.ts";
import { readSession, type Snapshot, sessionTree } from "../git/log.ts";
import { hashIn } from "../transcript/plan-hash.ts";
import { replay } from "../transcript/replay.ts";
import type { Session } from "../transcript/session.ts";
import type { Context } from "./context.ts";

export interface View {
  located: Located;
  snapshot: Snapshot;
  session: Session;
  /** The plan on the branch, which is newer than the log's when somebody has edited and committed it. */
  plan?: { text: string; hash: string };
}

/** The session that `--session` names, else the current one, else the one whose branch is checked out. */
export async function locate(context: Context): Promise<Located | undefined> {
  const { repo, config, wanted } = context;
  if (wanted !== undefined) return locateByName(context, wanted);
  const current = currentSession(repo);
  const found = current && (await findSession(repo, config.branchPrefix, current.name, current.branch));
  if (found) return found;
  const head = await repo.query(["branch", "--show-current"]);
  if (!head.startsWith(config.branchPrefix)) return undefined;
  const named = await findSession(repo, config.branchPrefix, head.slice(config.branchPrefix.length));
  return named ?? (await findSessions(repo, config.branchPrefix)).find(({ branch }) => branch === head);
}

/** By its name, its branch, or the start of its name. */
export async function locateByName({ repo, config }: Context, typed: string): Promise<Located> {
  const all = await findSessions(repo, config.branchPrefix);
  const wanted = typed.toLowerCase();
  const exact = all.find(({ name, branch }) => [name.toLowerCase(), branch.toLowerCase()].includes(wanted));
  const matches = exact ? [exact] : all.filter(({ name }) => wanted !== "" && name.toLowerCase().startsWith(wanted));
  if (matches.length > 1) {
    const names = matches.map(({ name }) => `  ${name}`).join("\n");
    throw usageError(
      "ambiguous-session",
      `Several sessions start with "${typed}":\n${names}`,
      "Type more of the name.",
    );
  }
  // A sync renames a session whose first question was taken back, and earlier hints still have its old name.
  const found = matches[0] ?? (await findSession(repo, config.branchPrefix, wanted));
  if (found) return found;
  throw new BfError("unknown-session", `There is no session called "${oneLine(typed, 80)}".`, {
    hint: `List them with ${bf("sessions")}. A teammate's session needs a \`git fetch\` first.`,
  });
}

export function noSession(): BfError {
  return new BfError("no-session", "There is no current session.", {
    hint: `Start one with ${bf('ask "your question"')}, or pick one with ${bf("resume")}.`,
  });
}

export async function readView({ repo }: Context, located: Located): Promise<View> {
  const snapshot = await readSession(repo, located.name, located.commit);
  if (!snapshot) throw noSession();
  const session = replay(snapshot.entries);
  const text = planTextOf(snapshot, session);
  return { located, snapshot, session, plan: text === undefined ? undefined : { text, hash: hashIn(session, text) } };
}

/** A plan file that was deleted or emptied is no edit: the log's text stands. */
export function planTextOf(snapshot: Snapshot, session: Session): string | undefined {
  return snapshot.plan?.trim() ? snapshot.plan : session.plan?.body;
}

export async function openView(context: Context): Promise<View> {
  const located = await locate(context);
  if (!located) throw noSession();
  return readView(context, located);
}

export function noPlan(): BfError {
  return new BfError("no-plan", "This session has no plan yet.", { hint: `Have one written with ${bf("draft")}.` });
}

/** The session as a commit of some other branch has it. Undefined if that has no such folder. */
export async function viewAt(context: Context, name: string, commit: string): Promise<View | undefined> {
  const tree = (await sessionTree(context.repo, name, commit))?.id;
  const branch = context.config.branchPrefix + name;
  return tree === undefined
    ? undefined
    : readView(context, { name, branch, where: "merged", commit, tree, merged: true });
}
