// A pull request is opened from a review branch, which has one commit for each published version of the plan:
//
//     plan/export            ask - reply - draft - review - comment - revision - review      stays on the clone
//                                                    \                             \
//     plan/export.review-1              main ------ propose -- a suggestion ---- revise
//
// Each commit writes five files: the plan, decisions.md, the record and two dotfiles. What reviewers and teammates
// have pushed is first taken into the session, so the push is never forced. The caller holds the session's lock.

import { BfError } from "../base/errors.ts";
import { bf } from "../base/hints.ts";
import { listOf } from "../base/text.ts";
import { DEFAULT_PREFIX } from "../git/commit-rules.ts";
import type { CommitLine } from "../git/history.ts";
import { readSession, type Snapshot } from "../git/log.ts";
import { RemoteConnection, type RemoteRefs } from "../git/remote.ts";
import { buildReviewCommit } from "../git/review-commit.ts";
import { branchOn, type Remote } from "../git/route.ts";
import { findCommit } from "../git/trees.ts";
import { keepName } from "../session/changes/rename.ts";
import { notify } from "../session/context.ts";
import { ATTRIBUTES, UNSEARCHED } from "../session/journal/change.ts";
import { followMerge, takeInSide } from "../session/journal/follow-merge.ts";
import type { Journal } from "../session/journal/journal.ts";
import { settlePlan } from "../session/journal/plan-files.ts";
import { type MergeSide, mergeSides, sideOf, sideOnBranch } from "../session/load/mainline.ts";
import { noPlan } from "../session/load/plan-file.ts";
import { pullSession, remoteOf } from "../sync/exchange.ts";
import { ATTEMPTS, isSameSession, keepsMoving, turnsOf } from "../sync/survey.ts";
import { encodeRecord } from "../transcript/codec.ts";
import { DECISIONS_FILE, type Entry, PLAN_FILE, RECORD_FILE, sessionFolder } from "../transcript/entry.ts";
import { hasTrait, isBesidePlan } from "../transcript/kinds.ts";
import { renderDecisions } from "../transcript/pages/decisions.ts";
import { asFile } from "../transcript/pages/markdown.ts";
import { bestCopies } from "../transcript/record.ts";
import { replay } from "../transcript/replay.ts";
import type { Session } from "../transcript/session.ts";
import type { ReviewBranch } from "./find.ts";
import { recordOf } from "./record.ts";
import { repositoryBeside } from "./request.ts";
import type { PullTarget } from "./target.ts";
import { publicTitleOf } from "./title.ts";

/** A key of the local state: the review branch, and its tip when this clone last took it in or pushed it. */
const LAST_SEEN = "review-branch";

/** A branch of the remote, fetched. `snapshot` is undefined if it does not hold the session. */
export interface Fetched {
  branch: string;
  commit: string;
  snapshot?: Snapshot;
}

export interface Version {
  /** The review branch's tip. Unless it `isPushed`, a dry run made it, and no ref leads to it. */
  commit: string;
  isPushed: boolean;
  /** That commit, unless the remote had it already. */
  outgoing: CommitLine[];
  /** All that the request holds of the session. What is posted is rendered from this, so it cannot have more. */
  session: Session;
  plan: string;
  base: Fetched;
}

interface VersionOptions {
  dryRun: boolean;
  /** `bf pr --new`: publish even what was merged, or was removed from the remote. */
  anew?: boolean;
  /** Called before the push that makes the session's name public. */
  beforeFirstPush?(): Promise<void>;
}

/** Takes in what was pushed to the open request, such as an accepted suggestion. */
export async function takeInReview(journal: Journal, review: ReviewBranch): Promise<void> {
  await takeInOldRequest(journal, review);
  const tip = await fetchBranch(journal, review.remote, review.listing);
  await takeIn(journal, tip);
  if (tip && (await removedFrom(journal, review, [tip])).length === 0) noteSeen(journal, tip);
}

/** Pushes the session's present state as one commit, unless the review branch has it already. */
export async function publishVersion(
  journal: Journal,
  review: ReviewBranch,
  target: PullTarget,
  options: VersionOptions,
): Promise<Version> {
  const { repo, signal } = journal.context;
  const link = new RemoteConnection(repo, review.remote, signal);
  const home = await repositoryBeside(review, target.repository);
  for (let attempt = 1; ; attempt++) {
    const listing = await link.list();
    const tip = await fetchBranch(journal, review.remote, listing);
    const base = await fetchBranch(journal, branchOn(home, target.base), home === review.remote ? listing : undefined);
    if (!base) throw keepsMoving(link);
    if (!options.anew) await stopForRemoved(journal, review, [tip, base]);
    const state = options.dryRun
      ? await mergedInMemory(journal, [tip, base])
      : await takeInAll(journal, review, tip, base);
    if (!tip && !options.anew) stopIfMerged(state.entries, base, link);

    const { files, ...rendered } = render(journal.name, state, base);
    const verb = tip ? "revise" : base.snapshot ? "amend" : "propose";
    const message = `${DEFAULT_PREFIX}${verb} ${journal.name}\n\nBotference-Session: ${journal.name}\n`;
    const build = (dryRun: boolean) =>
      buildReviewCommit(link, { name: journal.name, files, message, dryRun }, { tip, base });
    // A signer may ask for a passphrase, so the commit is first built unsigned, to see whether it is needed.
    let next = await build(true);
    if (next && !options.dryRun) {
      if (attempt === 1 && !tip?.snapshot && !base.snapshot && !journal.local.read(LAST_SEEN))
        await options.beforeFirstPush?.();
      next = await build(false);
    }
    const commit = (next ?? tip)?.commit;
    if (commit === undefined) throw alreadyMerged(base, link);
    const version = { ...rendered, base, commit, isPushed: !(next && options.dryRun), outgoing: next ? [next] : [] };
    if (options.dryRun) return version;
    if (!next || (await link.push(commit))) {
      noteSeen(journal, { branch: link.branch, commit });
      await link.track(commit);
      return version;
    }
    if (attempt === ATTEMPTS) throw keepsMoving(link);
  }
}

/** The commit of the review branch whose record first had the entry. Undefined if that is a dry run's, and never pushed. */
export async function commitThatPublished({ context, name }: Journal, version: Version, { id }: Entry) {
  const tip = version.commit;
  const path = `:(top,literal)${sessionFolder(name)}/${RECORD_FILE}`;
  const flags = ["--format=%H", "--no-show-signature", "--no-follow", "--diff-merges=first-parent", "--no-patch"];
  const commits = await context.repo.query(["log", ...flags, `-S{"id":"${id}"`, tip, "--", path]);
  const first = commits.split("\n").at(-1) || tip;
  return first === tip && !version.isPushed ? undefined : first;
}

/** Undefined if the remote has no such branch. Refuses one that has another session of this name. */
async function fetchBranch(journal: Journal, remote: Remote, listed?: RemoteRefs): Promise<Fetched | undefined> {
  const { repo, signal } = journal.context;
  const { branch } = remote;
  const link = new RemoteConnection(repo, remote, signal);
  const listing = listed ?? (await link.list());
  const commit = listing.branches.get(branch);
  if (!(await link.fetch(listing, [branch]))) throw keepsMoving(link);
  if (remote.address === remote.name) await link.track(commit);
  if (commit === undefined) return undefined;
  const snapshot = await readSession(repo, journal.name, commit);
  if (!snapshot?.entries.length || isSameSession(journal, snapshot)) return { branch, commit, snapshot };
  throw new BfError(
    "different-session",
    `${branch} on ${remote.name} has a different session called ${journal.name}.`,
    {
      hint: `Give yours another name with ${bf("rename --name <name>")}. Nothing was pushed.`,
    },
  );
}

async function takeInOldRequest(journal: Journal, { old, remote, listing }: ReviewBranch): Promise<void> {
  if (!old) return;
  const planning = await remoteOf(journal, remote.name);
  if (planning.branch === old.branch) await pullSession(journal, planning);
  else await takeIn(journal, await fetchBranch(journal, branchOn(remote, old.branch), listing));
}

/** False if both sides changed the same lines of the plan. */
async function takeIn(journal: Journal, fetched: Fetched | undefined): Promise<boolean> {
  if (!fetched?.snapshot) return true;
  const clean = await takeInSide(
    journal,
    sideOnBranch(journal.context.repo, journal.name, fetched.branch, fetched.snapshot),
  );
  await settlePlan(journal);
  return clean;
}

async function takeInAll(journal: Journal, review: ReviewBranch, tip: Fetched | undefined, base: Fetched) {
  await takeInOldRequest(journal, review);
  // `followMerge` reads the remote-tracking branches, which a fork does not have for its parent's base.
  const clean = [await takeIn(journal, tip), await followMerge(journal), await takeIn(journal, base)];
  if (clean.every(Boolean)) return sideOf(journal.snapshot);
  throw new BfError(
    "plan-overtaken",
    "Somebody else has changed lines of the plan that you changed, and theirs were kept.",
    {
      hint: `See yours with ${bf("diff")}, and put them back with ${bf("edit")} if you want. Then run the command again. Nothing was pushed.`,
    },
  );
}

/** What `takeInAll` would leave, for a dry run. */
async function mergedInMemory({ context, name, snapshot }: Journal, others: (Fetched | undefined)[]) {
  let merged = sideOf(snapshot);
  for (const other of others) {
    if (!other?.snapshot) continue;
    const theirs = sideOnBranch(context.repo, name, other.branch, other.snapshot);
    const { clean, ...side } = await mergeSides(context.repo, merged, theirs);
    if (!clean)
      notify(
        context,
        `${other.branch} has changed lines of the plan that you changed. Publishing keeps those, and stops once.`,
      );
    merged = side;
  }
  return merged;
}

/** The five files, and the session as they hold it. */
function render(name: string, { entries, text: plan }: MergeSide, base: Fetched) {
  if (plan === "") throw noPlan();
  const whole = replay(entries);
  const record = recordOf(whole, publicTitleOf(whole, plan, name));
  // Release 0.2 merged a session with its turn files. decisions.md goes on linking to those.
  const session = replay(bestCopies([...record, ...(base.snapshot ? turnsOf(base.snapshot).entries : [])]));
  const files = {
    [PLAN_FILE]: plan,
    [DECISIONS_FILE]: asFile(renderDecisions(session)),
    [RECORD_FILE]: encodeRecord(record),
    ".gitattributes": ATTRIBUTES,
    ".ignore": UNSEARCHED,
  };
  return { session, plan, files };
}

function stopIfMerged(entries: Entry[], base: Fetched, link: RemoteConnection): void {
  const merged = new Set(base.snapshot?.entries.map(({ id }) => id));
  if (entries.every((entry) => merged.has(entry.id) || isBesidePlan(entry))) throw alreadyMerged(base, link);
}

function alreadyMerged({ branch }: Fetched, { name }: RemoteConnection): BfError {
  return new BfError("session-merged", `${branch} on ${name} already has this plan.`, {
    hint: `Change it with ${bf("amend")} first. Nothing was pushed.`,
  });
}

function noteSeen(journal: Journal, { branch, commit }: Fetched): void {
  journal.local.write(LAST_SEEN, { branch, commit });
  keepName(journal);
}

/** The entries that stand here, that the review branch once had, and that `now` lack or have in other words. */
async function removedFrom(journal: Journal, { remote }: ReviewBranch, now: (Fetched | undefined)[]): Promise<Entry[]> {
  const { repo } = journal.context;
  const seen = journal.local.read<Fetched>(LAST_SEEN);
  if (seen?.branch !== remote.branch || !(await findCommit(repo, seen.commit))) return [];
  const [tip] = now;
  if (tip && (await repo.lookUp(["merge-base", seen.commit, tip.commit])) === seen.commit) return [];
  const lines = now.flatMap((each) => each?.snapshot?.entries ?? []);
  const kept = new Set(lines.map((line) => (line.withheld ? line.id : lastingForm(line))));
  const then = (await readSession(repo, journal.name, seen.commit))?.entries ?? [];
  return then.filter((line) => journal.session.byId.has(line.id) && !kept.has(line.id) && !kept.has(lastingForm(line)));
}

/** What every later record has of a line. It drops a plan's text and settled dissent, and may take another title. */
function lastingForm(line: Entry): string {
  if (hasTrait(line, "holdsPlan", "titles")) return line.id;
  return JSON.stringify({ ...line, seq: 0, at: "", author: "", body: line.kind === "review" ? "" : line.body });
}

/** Somebody may have forced a push, or deleted the branch, to purge a secret. The next version would publish it again. */
async function stopForRemoved(journal: Journal, review: ReviewBranch, now: (Fetched | undefined)[]): Promise<void> {
  const removed = await removedFrom(journal, review, now);
  if (removed.length === 0) return;
  const { branch, name } = review.remote;
  const turns = listOf(removed.slice(-20).map(({ seq }) => String(seq)));
  throw new BfError("turns-removed", `${branch} was rewritten or deleted on ${name}, and has lost turn ${turns}.`, {
    hint: `If that was to purge a secret, take the turn back with ${bf("undo")} or \`git revert\`. If not, ${bf("pr --new")} publishes it again. Nothing was pushed.`,
  });
}
