// Opening or starting a session for writing.

import { BfError, isBfError } from "../../base/errors.ts";
import { bf } from "../../base/hints.ts";
import { newId } from "../../base/ids.ts";
import { SessionBranch } from "../../git/branch.ts";
import { findSessions, type Located } from "../../git/catalog.ts";
import { claimLocalState } from "../../git/leftovers.ts";
import { currentSession, LocalState, setCurrentSession } from "../../git/local.ts";
import { startingPoint } from "../../git/mainline.ts";
import { mergedInto } from "../../git/merged.ts";
import { writeSource } from "../../git/sources.ts";
import { isAmendment } from "../../transcript/amendments.ts";
import type { Content, Seat } from "../../transcript/entry.ts";
import { type Context, notify } from "../context.ts";
import { packageAround } from "../folder.ts";
import { locate, locateOrFail, noSession } from "../load/find.ts";
import { amendmentSides } from "../load/mainline.ts";
import { type Addition, changeFor } from "./change.ts";
import { takeInSide } from "./follow-merge.ts";
import { Journal } from "./journal.ts";
import { nameFor } from "./naming.ts";
import { Spool } from "./spool.ts";
import { stamp, storableLine } from "./stamp.ts";

/**
 * A key of the local state. `bf resume` of a merged session stores the tree id of its folder here, and the session then
 * stays open until a later merge gives the folder another id.
 */
const RESUMED_AT = "resumed-at";

export function makeCurrent({ repo }: Context, located: Located): void {
  setCurrentSession(repo, { name: located.name, branch: located.branch });
  const local = new LocalState(repo, located.name);
  if (located.merged) local.write(RESUMED_AT, located.tree);
  else local.remove(RESUMED_AT);
}

/** Whether a merge has ended the session. `--session`, `bf resume` and an amendment in the spool each keep it open. */
export function endedByMerge({ repo, wanted }: Context, { merged, name, tree }: Located): boolean {
  if (!merged || wanted !== undefined) return false;
  const local = new LocalState(repo, name);
  return local.read(RESUMED_AT) !== tree && !new Spool(local).entries().some(isAmendment);
}

/** Opens the session that the command is about. */
export async function openJournal(context: Context): Promise<Journal> {
  const located = await locateOrFail(context);
  if (endedByMerge(context, located)) {
    throw new BfError("session-merged", `The session ${located.name} has been merged.`, {
      hint: `Change its plan with ${bf('amend "…"')}, go on with it after ${bf(`resume ${located.name}`)}, or start another with ${bf("ask")}.`,
    });
  }
  return journalAt(context, located);
}

/** The current session, or a new one named from `text`. `check` may refuse the seats before anything is made. */
export async function sessionFor(
  context: Context,
  text: string,
  check: (seats: readonly Seat[]) => void,
  fresh = false,
): Promise<Journal> {
  const located = fresh ? undefined : await locate(context);
  if (located && !endedByMerge(context, located)) {
    const journal = await journalAt(context, located);
    check(journal.session.seats);
    return journal;
  }
  check(context.config.seats);
  const others = await findSessions(context.repo, context.config.branchPrefix);
  const merged = located?.name ?? (fresh ? undefined : mergedPlanAmong(others));
  if (merged) {
    const which = located ? `The session ${merged} has been merged` : "No session is current";
    const amend = bf('amend "…"', { session: merged });
    notify(context, `${which}, so this starts a new one. To change a merged plan, use ${amend}.`);
  }
  return startSession(context, { title: text, others });
}

/** The value of `--session` in a hint to amend: the only merged session's name, or `<name>` if there are several. */
function mergedPlanAmong(sessions: Located[]): string | undefined {
  const [first, another] = sessions.filter(({ merged }) => merged);
  return another ? "<name>" : first?.name;
}

/** Opens the session at `located`, even a merged one. It gets a local branch if it has none. */
export async function journalAt(context: Context, located: Located): Promise<Journal> {
  const branch = new SessionBranch(context.repo, located.name, located.branch);
  if (located.where !== "local") {
    // A merged session's branch starts on the default branch, and not on HEAD, so that no unpushed commit gets in.
    const line = located.where === "merged" ? await mergedInto(context.repo, located) : undefined;
    await branch.startAt((line ?? located).commit);
  }
  const tip = await branch.read();
  if (!tip) throw noSession();
  const journal = await announce(new Journal(context, branch, tip), false);
  for (const side of await amendmentSides(context.repo, located, journal.session)) await takeInSide(journal, side);
  for (const { path, problem } of tip.damaged) notify(context, `Skipped ${path}: ${problem}.`);
  return journal;
}

interface NewSession extends Pick<Creation, "current" | "others"> {
  title: string;
  project?: string;
  /** The `OutsidePlan.key` of the plan that it is for. */
  source?: string;
  /** By default, the package that the command runs in. */
  folder?: string;
}

/** Starts a session with the configured seats and makes it current. With no title, its first message gives it one. */
export async function startSession(context: Context, about: NewSession): Promise<Journal> {
  const { project, current, source, others } = about;
  const title = storableLine(context, about.title, 120);
  const { repo, config } = context;
  const [{ commit, base }, folder] = await Promise.all([
    startingPoint(repo, config.branchPrefix),
    about.folder ?? packageAround(repo, context.cwd),
    repo.identity(),
    repo.signs(),
  ]);
  const session = newId();
  const content: Content = { kind: "session", session, title, project, seats: config.seats, base, folder, body: "" };
  const entry = await stamp(context, content, 1);
  // The source is noted before the branch is made, so that a `bf review` that is killed and run again finds its session.
  const noteSource = (name: string) => {
    if (source !== undefined) writeSource(repo, source, { name, session });
  };
  return createSession(context, title, { entries: [entry] }, { base: commit, current, others, onName: noteSource });
}

interface Creation {
  base?: string;
  current?: boolean;
  /** The repository's sessions, if the caller has just listed them. */
  others?: Located[];
  /** Called with each name that is tried, before its branch is made. */
  onName?(name: string): void;
}

/** Finds a free name, makes the first commit on its branch, and makes the session current. */
export async function createSession(
  context: Context,
  title: string,
  first: Addition,
  { base, current = true, others, onName }: Creation,
): Promise<Journal> {
  const { repo, config } = context;
  const taken = (others ?? (await findSessions(repo, config.branchPrefix))).map(({ name }) => name);
  const before = currentSession(repo);
  for (;;) {
    const name = nameFor(title, taken, new Date());
    const branch = new SessionBranch(repo, name, config.branchPrefix + name);
    try {
      // Made current first, because after a kill a session with no pointer would look lost.
      if (current) setCurrentSession(repo, { name, branch: branch.branch, before });
      onName?.(name);
      const tip = await branch.create(await changeFor(name, [], first), base);
      if (current && before) setCurrentSession(repo, { name, branch: branch.branch });
      return await announce(new Journal(context, branch, tip), true);
    } catch (error) {
      taken.push(name);
      if (isBfError(error, "session-exists")) continue;
      if (current) setCurrentSession(repo, before);
      throw error;
    }
  }
}

/** Gives the local state of `name` to the session `id`. What a deleted session of that name left is set aside. */
export async function adoptLocalState(context: Context, name: string, id: string, isNew = false): Promise<void> {
  for (const folder of await claimLocalState(context.repo, name, id, isNew)) {
    notify(context, `The working copy of an earlier session called ${name} is now in ${folder}.`);
  }
}

/** Emits the `session` event, by which a front end shows the session's name, and returns the journal. */
export async function announce(journal: Journal, created: boolean): Promise<Journal> {
  const { name, branch, session } = journal;
  await adoptLocalState(journal.context, name, session.id, created);
  journal.context.emit({ type: "session", name, branch: branch.branch, session, created });
  return journal;
}
