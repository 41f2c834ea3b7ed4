// A merged plan is amended on a new branch, such as `plan/export-amend-1`. This makes that branch, and before a push
// brings it up to date with the default branch, so that its pull request has no conflict.

import { BfError, EXIT } from "../base/errors.ts";
import { bf } from "../base/hints.ts";
import { amendmentBranch, amendmentNumber } from "../git/amendment-branch.ts";
import { SessionBranch } from "../git/branch.ts";
import type { Located } from "../git/catalog.ts";
import { changesOutside } from "../git/history.ts";
import { currentSession, setCurrentSession } from "../git/local.ts";
import { readSession, sessionTree } from "../git/log.ts";
import { RemoteConnection, type RemoteRefs } from "../git/remote.ts";
import { chooseRemote, type Remote } from "../git/route.ts";
import { type Context, notify } from "../session/context.ts";
import { type Following, takeInLanded } from "../session/journal/follow-merge.ts";
import { Journal } from "../session/journal/journal.ts";
import { withSessionLock } from "../session/journal/locking.ts";
import { announced, journalAt, openJournal } from "../session/journal/open.ts";
import { loadSession } from "../session/load/load.ts";
import type { MainlineSide } from "../session/load/mainline.ts";
import { readMainlineSide } from "../session/load/mainline.ts";
import { isAmendment } from "../transcript/amendments.ts";
import type { Session } from "../transcript/session.ts";
import { missingFrom } from "./survey.ts";

/** A session and the branch that it is on now, which may exist only on a remote. */
interface Home {
  name: string;
  branch: string;
  session: Session;
}

interface Fetched {
  link: RemoteConnection;
  listing: RemoteRefs;
}

/** Opens the session for an amendment: on its own branch before a merge, and afterwards on one from the default branch. */
export async function journalForAmendment(context: Context, found: Located, terminal: boolean): Promise<Journal> {
  const located = found.earlier ?? found;
  const { snapshot, session } = await loadSession(context, located);
  const home = { name: located.name, branch: located.branch, session };
  const fetched = await fetchMain(context, home, { terminal }).catch((error) => {
    if (!(error instanceof BfError) || error.exit === EXIT.interrupted || context.signal.aborted) throw error;
    if (error.code !== "no-remote") notify(context, `Going by what was last fetched. ${error.message}`);
    return undefined;
  });
  const landed = await readMainlineSide(context.repo, home.name, session);
  if (!landed || branchFor(context, home, landed) === home.branch) return journalAt(context, located);

  const move = async (left: Following["left"]) => (await moveOn(context, home, landed, { left, fetched })).journal;
  // A session that was found in HEAD may have a feature branch's ticks and edits, so nothing is carried over from it.
  if (located.where !== "local") return announced(await move(located.where === "remote" ? snapshot : undefined), false);
  const old = new Journal(context, new SessionBranch(context.repo, home.name, home.branch), snapshot);
  return announced(await withSessionLock(old, true, () => move(old.snapshot)), false);
}

/**
 * Opens the session to push it. While an amendment waited, the default branch may have gained the session, another
 * amendment or some ticks. It then moves to a new branch, or takes those in, so that its request has no conflict.
 */
export async function journalForPush(context: Context, wanted?: string): Promise<Journal> {
  const journal = await openJournal(context);
  if (!journal.session.entries.some(isAmendment)) return journal;
  const { repo } = context;
  const home = { name: journal.name, branch: journal.branch.branch, session: journal.session };
  const fetched = await fetchMain(context, home, { wanted, terminal: true });
  const landed = await readMainlineSide(repo, home.name, home.session);
  if (!landed || !missingFrom(landed.lines[0].snapshot, journal.snapshot).some(isAmendment)) return journal;

  const pushing = await withSessionLock(journal, false, async () => {
    if (branchFor(context, home, landed) !== home.branch) {
      return moveOn(context, home, landed, { left: journal.snapshot, fetched });
    }
    const merges = await mainToMerge(journal, landed);
    return { journal, clean: merges === undefined || (await takeInLanded(journal, landed, { merges })) };
  });
  if (pushing.clean) return pushing.journal;
  throw new BfError("amendment-overtaken", `${landed.lines[0].branch} has changed lines that this amendment changes.`, {
    hint: `See what is left of it with ${bf("diff")}. Then run ${bf('amend "…"')} again, or push it as it is with the same command. Nothing was pushed.`,
  });
}

/** Moves the default branch's remote-tracking ref as `git fetch` would, since the merge was made on the forge. */
async function fetchMain(
  context: Context,
  { name, branch, session }: Home,
  { wanted, terminal }: { wanted?: string; terminal: boolean },
): Promise<Fetched> {
  const { repo, config, signal } = context;
  const { base } = session;
  const pushedTo = await chooseRemote(repo, { name, branch, usual: config.branchPrefix + name, base }, wanted);
  const remote = pushedTo.source ?? pushedTo;
  const link = new RemoteConnection(repo, remote, signal, terminal);
  const listing = await link.list();
  for (const line of new Set([base, listing.main])) {
    const tip = listing.branches.get(line ?? "");
    if (line === undefined || tip === undefined || !(await link.fetch(listing, [line]))) continue;
    const tracked: Remote = { ...remote, branch: line, tracking: `refs/remotes/${remote.name}/${line}` };
    await new RemoteConnection(repo, tracked, signal).track(tip);
  }
  return { link, listing };
}

/** The branch for the next amendment: `-amend-3` once two are merged, so that no merged request's branch is used again. */
function branchFor({ config }: Context, { name, branch }: Home, { lines }: MainlineSide): string {
  const number = lines[0].snapshot.entries.filter(isAmendment).length + 1;
  return amendmentNumber(name, branch) >= number ? branch : amendmentBranch(config.branchPrefix, name, number);
}

/** Makes the amendment's branch, or joins a teammate's of that name. `home.branch` stays as it is. */
async function moveOn(
  context: Context,
  home: Home,
  landed: MainlineSide,
  { left, fetched }: Pick<Following, "left"> & { fetched?: Fetched },
): Promise<{ journal: Journal; clean: boolean }> {
  const { repo } = context;
  const { name } = home;
  const branch = new SessionBranch(repo, name, branchFor(context, home, landed));
  await branch.checkWritable();
  const local = await branch.read();
  const tip = fetched?.listing.branches.get(branch.branch);
  const isThere = !local && tip && (await fetched?.link.fetch(fetched.listing, [branch.branch]));
  const shared = isThere ? await readSession(repo, name, tip) : undefined;
  const [line] = landed.lines;
  const journal = new Journal(context, branch, local ?? shared ?? line.snapshot);
  const clean = await takeInLanded(journal, landed, { left, isNew: !local });

  if (currentSession(repo)?.name === name) setCurrentSession(repo, { name, branch: branch.branch });
  const from = [line.remote, line.branch].filter(Boolean).join("/");
  const where = shared ? `joins the one that is open on ${branch.branch}` : `is on ${branch.branch}, from ${from}`;
  notify(context, `The plan has been merged, so this amendment ${where}.`);
  return { journal, clean };
}

/** The tip of the remote's default branch, if the session's folder has changed there since the amendment branched off. */
async function mainToMerge({ context, name, snapshot }: Journal, { lines }: MainlineSide): Promise<string | undefined> {
  const { repo } = context;
  const [{ commit, remote }] = lines;
  const fork = remote && (await repo.lookUp(["merge-base", snapshot.commit, commit]));
  if (!fork || (await changesOutside(repo, name, fork, snapshot.commit))) return undefined;
  const [then, now] = await Promise.all([sessionTree(repo, name, fork), sessionTree(repo, name, commit)]);
  return then?.id === now?.id ? undefined : commit;
}
