// Which of the changed files are whose work, and so what a proof takes out. The aim is that a task which nobody built is
// never proven by another's work, even if both have `Verify: npm test`. Nothing here touches a file.
//
// Each earlier result gives an `Account` of the files that it saw. Together they make the `Baseline`: the code as the
// previous proofs left it. What has changed since is `recent`, and a task's `Share` is its part of that.

import { shortHash } from "../base/ids.ts";
import { commandsOf, type StandingWork } from "../plan/progress.ts";
import type { Task } from "../plan/read.ts";
import { hasProof, holdsWork, proofOf } from "../plan/work.ts";
import type { Entry, FileContent } from "../transcript/entry.ts";
import type { Change } from "./changes.ts";
import {
  checksOnly,
  checksOverlap,
  codeIn,
  describedBy,
  describedFiles,
  hasOwnCheck,
  isAmong,
  isCalledAfter,
  isTestPath,
  namedBy,
  namesCode,
} from "./task-files.ts";

export interface Situation {
  /** All of the plan's. */
  tasks: Task[];
  /** The tasks to check that somebody says are built: they are ticked, were typed, or have been checked before. */
  claimed: Task[];
  /** The user typed them. */
  typed: boolean;
  /** The other open tasks, which a bare `bf verify` looks for work on. The next to build comes first. */
  guesses: Task[];
  /** That one is tried even with no sign of work. Undefined if the next to build is claimed, as a failed task is. */
  next?: Task;
  changes: Change[];
  /** What earlier results stand for, oldest first. */
  standing: StandingWork[];
  /** The hashes of the tasks whose work lies before `changes`. */
  merged: Set<string>;
  /** Whether this clone has the content with that id. */
  canRestore(id: string): boolean;
}

export interface Share {
  /** The task's own files. Each `before` is from the previous proof, if that saw the file. */
  own: Change[];
  /** The other files that have changed since the previous proof. */
  others: Change[];
  /** What its proof takes out: all but the tests. Empty if the task has no work of its own. */
  takeOut: Change[];
  /** The ids of the other tasks whose work that takes out as well. */
  together: string[];
  /** Set if a proof would not show by itself that the work is this task's. */
  ownership?: Entry<"evidence">["ownership"];
  /** Its earlier result, if what that one proved, or failed to prove, still stands. */
  kept?: StandingWork;
  /** Set for a guess. Only one that is `surely` begun can fail, and nothing is recorded of one that is `not`. */
  begun?: "surely" | "maybe" | "not";
}

/** A task's files as a result saw them. */
interface Account {
  task: Task;
  contents: FileContent[];
  together?: string[];
  isCredited: boolean;
}

/** A `Situation`, with the changed paths that no task describes. */
type Surveyed = Situation & { unnamed: Set<string> };

/** The code as the previous proofs left it. */
interface Baseline {
  /** For each file, by its stored name, the last result that saw it change. */
  lastSeen: Map<string, { account: Account; content: FileContent }>;
  /** What has changed since. */
  recent: Change[];
  /** The tasks that are said to be built, have no result yet, and may have work among `recent`. */
  builders: Task[];
}

export const NO_SHARE: Share = { own: [], others: [], takeOut: [], together: [] };

export const keptShare = (kept: StandingWork): Share => ({ ...NO_SHARE, kept, together: kept.last.together ?? [] });

/** The share of each claimed task, of the next, and of any other guess that may have been begun. */
export function divideWork(given: Situation): Map<Task, Share> {
  const { tasks, claimed, guesses, changes, standing, merged } = given;
  const described = [...new Set(tasks.flatMap(describedFiles))];
  const situation = {
    ...given,
    unnamed: new Set(changes.flatMap(({ path }) => (isAmong(path, described) ? [] : path))),
  };
  const settled = new Map(
    standing.filter((work) => isStillSettled(work, situation)).map((work) => [work.task, keptShare(work)]),
  );
  const accountsBut = (open: Task[]) =>
    standing
      .filter(({ task }) => !open.includes(task) && !task.closing && !merged.has(task.hash))
      .map(({ task, first, isCredited }): Account => ({ ...first, task, isCredited }));
  const share = (task: Task, baseline: Baseline) => settled.get(task) ?? shareOf(task, baseline, situation);

  // The claimed tasks are measured from the same earlier code, so one run without the work serves them all.
  const open = claimed.filter((task) => !settled.has(task));
  const baseline = baselineOf(accountsBut(open), situation);
  const shares = new Map(claimed.map((task) => [task, share(task, baseline)]));
  if (guesses.length === 0) return shares;

  // The guesses get only what they leave. An edit that one of them was checked again for is no sign of further work.
  const taken = [...shares]
    .filter(([task]) => !task.closing)
    .map(([task, each]) => ({
      ...each,
      task,
      contents: contentsOf(task, each),
      isCredited: each.ownership !== "shared",
    }));
  const left = baselineOf([...accountsBut([...open, ...guesses]), ...taken], situation);
  const earlier: Task[] = [];
  for (const guess of guesses) {
    const others = standing.filter(({ task }) => task !== guess);
    const whole = share(guess, unseen(left.recent, others).length > 0 ? left : { ...left, recent: [] });
    const own = withoutFollowUps(guess, whole, others);
    const guessed = guess === given.next ? asNext(guess, own, situation) : asLaterGuess(guess, own, earlier, situation);
    if (guessed) shares.set(guess, guessed);
    if (guessed && guessed.own.length > 0) earlier.push(guess);
  }
  return shares;
}

/** A changed file that the next task does not name is no sure sign of work if it may be a claimed task's, or a note. */
function asNext(task: Task, share: Share, { claimed }: Situation): Share {
  if (share.own.length === 0 && !(share.kept && holdsWork(share.kept.last))) return { ...share, begun: "not" };
  const isOnlyWork = claimed.length === 0 && share.own.some(({ path }) => !/\.md$/i.test(path));
  return { ...share, begun: isOnlyWork || task.closing || namedBy(task, share.own).length > 0 ? "surely" : "maybe" };
}

/**
 * A builder may finish three tasks and tick none. Work on a task after the next is plain to see if it has a file that
 * none of the `earlier` guesses names, and that is new or has a check of its own. Otherwise it is for a seat to say.
 * Undefined if there is no sign of work on it.
 */
function asLaterGuess(task: Task, share: Share, earlier: Task[], situation: Surveyed): Share | undefined {
  const { tasks, guesses, unnamed } = situation;
  if (task.closing) {
    const waits = guesses.some((other) => task.depends.includes(other.id) && !earlier.includes(other));
    return waits ? undefined : { ...share, ownership: "guessed", begun: "maybe" };
  }
  const together = [...new Set([...share.together, ...earlier.map(({ id }) => id)])];
  const marks = namedBy(task, share.own).filter(({ path }) => !earlier.some(({ files }) => isAmong(path, files)));
  if (marks.some(({ before }) => before === undefined) || (marks.length > 0 && checksOnly(marks, task, tasks))) {
    const takeOut = share.takeOut.filter((change) => share.own.includes(change));
    return { ...share, together, takeOut, begun: "surely" };
  }
  const mayBeBegun =
    describedBy(task, share.own).length > 0 || share.takeOut.some(({ path }) => !namesCode(task) && unnamed.has(path));
  return mayBeBegun ? { ...share, together, ownership: "guessed", begun: "maybe" } : undefined;
}

/**
 * Say that T1 is proven, its code and its test are then mended, and T2 has the same `npm test`. That now fails without
 * the mending, which is no proof of T2. So a guess is proven by such a task's files only if it has a test of its own.
 */
function withoutFollowUps(guess: Task, share: Share, others: StandingWork[]): Share {
  const theirs = new Set(
    others
      .filter(({ task }) => checksOverlap(guess, task))
      .flatMap(({ last }) => last.contents.filter(({ role }) => role === "work" || role === "test"))
      .map(({ file }) => file),
  );
  const isFresh = ({ path }: Change) => !theirs.has(shortHash(path));
  const hasOwnTest = [...share.own, ...share.others].some((change) => isTestPath(change.path) && isFresh(change));
  if (hasOwnTest || share.takeOut.every(isFresh)) return share;
  return share.takeOut.some(isFresh) ? { ...share, takeOut: share.takeOut.filter(isFresh) } : NO_SHARE;
}

/** Whether the task's text has had its try at a proof, and nothing has happened since that calls for another. */
function isStillSettled(work: StandingWork, situation: Surveyed): boolean {
  const { task, last } = work;
  const { typed, claimed, next, changes, standing } = situation;
  if (last.hash !== task.hash || !work.isWhole) return false;
  // A seat's verdict has no proof to make.
  if (!last.commands) return commandsOf(task).length === 0;
  if (hasProof(last) && work.isCredited) return true;
  const proof = proofOf({ ...last, commands: last.commands });
  // A try that was never made, as with `--no-proof`, is made now. One that the copy spoiled is repeated only if asked for.
  const wasTried =
    hasProof(last) || proof === "passes-without" || proof === "no-work" || (proof === "fails-in-copy" && !typed);
  if (!wasTried) return false;

  // It proved nothing. That may change with a new test, but a refactoring must not be proven by the next task's work.
  const news = unseen(changes, standing);
  if (news.length === 0 || typed) return news.length === 0;
  // The tasks that have no result yet, and whose work `news` may be.
  const rivals = [...claimed, ...(next && proof !== "no-work" ? [next] : [])].filter((other) =>
    standing.every((each) => each.task !== other),
  );
  const hasOwnNews = namedBy(task, news).some(({ path }) => !rivals.some(({ files }) => isAmong(path, files)));
  const later = standing.slice(standing.indexOf(work) + 1);
  const isOvertaken = later.some(({ last }) => holdsWork(last));
  return !hasOwnNews && (isOvertaken || rivals.some((other) => hasWork(other, news, situation)));
}

/** The changes that no earlier result saw. */
function unseen(changes: Change[], standing: StandingWork[]): Change[] {
  const seen = new Set(
    standing.flatMap(({ first, last }) => [...first.contents, ...last.contents]).map(({ file, after }) => file + after),
  );
  return changes.filter(({ path, after }) => !seen.has(shortHash(path) + after));
}

/** Whether some of the code among `changes` may be the task's. A plan does not name every file that a builder touches. */
function hasWork(task: Task, changes: Change[], { tasks, guesses, unnamed }: Surveyed): boolean {
  const code = codeIn(changes);
  if (describedBy(task, code).length > 0) return true;
  if (describedFiles(task).length === 0) return code.length > 0;
  if (!code.some(({ path }) => unnamed.has(path))) return false;
  // None of the code that it names has changed. It may have been built elsewhere, but `npm test` cannot show that.
  return !namesCode(task) || (!guesses.includes(task) && hasOwnCheck(task, tasks));
}

function baselineOf(accounts: Account[], situation: Surveyed): Baseline {
  const { tasks, claimed, changes, merged } = situation;
  const lastSeen: Baseline["lastSeen"] = new Map();
  for (const account of accounts) {
    const changed = account.contents.filter(({ before, after }) => before !== after);
    for (const content of changed) lastSeen.set(content.file, { account, content });
  }
  const recent = changes.flatMap((change) => {
    const seen = lastSeen.get(shortHash(change.path))?.content;
    if (!seen) return change;
    return seen.after !== change.after && canGoBack(change, seen.after, situation)
      ? { ...change, before: seen.after }
      : [];
  });
  const accounted = new Set(accounts.map(({ task }) => task));
  const builders = tasks
    .filter((task) => (task.done || claimed.includes(task)) && !accounted.has(task) && !merged.has(task.hash))
    .filter((task) => !task.closing && hasWork(task, recent, situation));
  return { lastSeen, recent, builders };
}

/** A file that was proven on another clone, and never committed like that, cannot be restored here. */
function canGoBack(change: Change, id: string | undefined, { canRestore }: Situation): boolean {
  return id === undefined || id === change.before || canRestore(id);
}

function shareOf(task: Task, baseline: Baseline, situation: Surveyed): Share {
  // A plan's closing `## Verification` is about all of its work.
  if (task.closing) return { ...NO_SHARE, own: situation.changes, takeOut: codeIn(situation.changes) };
  const borrowed = builtEarlier(task, baseline, situation);
  const all = [...new Map([...baseline.recent, ...borrowed].map((change) => [change.path, change])).values()];
  const takeOut = hasWork(task, all, situation) ? codeIn(all) : [];
  // A task owns what it names, and what nobody does. If none of the code is named for it, any of it may be its own.
  const named = namedBy(task, all);
  const ownsAll = takeOut.length > 0 && codeIn(named).length === 0;
  const ownsUnnamed = takeOut.length > 0 || (codeIn(all).length === 0 && !situation.guesses.includes(task));
  const own = new Set([...named, ...all.filter(({ path }) => ownsAll || (ownsUnnamed && situation.unnamed.has(path)))]);
  const partners = new Set(takeOut.length > 0 ? [...borrowed.map(({ from }) => from), ...baseline.builders] : []);
  const share = {
    own: [...own],
    others: all.filter((change) => !own.has(change)),
    takeOut,
    together: situation.tasks.filter((other) => other !== task && partners.has(other)).map(({ id }) => id),
  };
  return { ...share, ownership: ownershipOf(task, share, situation) };
}

/** `npm test` fails without any code that has a test. Something else has to say that this code is the task's. */
function ownershipOf(task: Task, { own, takeOut, together }: Share, situation: Surveyed): Share["ownership"] {
  if (takeOut.length === 0 || checksOnly(own, task, situation.tasks)) return undefined;
  const isClaimed = situation.claimed.includes(task);
  const isOnlyClaim = isClaimed && together.length === 0 && takeOut.some(({ path }) => situation.unnamed.has(path));
  const isItsAlone = ({ path, before }: Change) =>
    before === undefined && situation.tasks.every((each) => isCalledAfter(path, each) === (each === task));
  const hasSign = isOnlyClaim || describedBy(task, own).length > 0 || (task === situation.next && own.some(isItsAlone));
  if (hasSign && !takeOut.some(({ ownCommits }) => ownCommits)) return "likely";
  return isClaimed ? "shared" : "guessed";
}

/**
 * A builder may finish three tasks, and then verify them one at a time. This gives the task's changes that were there
 * before the previous proof, each with the task that this proof was of.
 */
function builtEarlier(task: Task, { lastSeen, recent }: Baseline, situation: Surveyed): (Change & { from: Task })[] {
  const { changes } = situation;
  const isGuess = situation.guesses.includes(task);
  const hasRecent = hasWork(task, recent, situation) || namedBy(task, recent).length > 0;
  const isAllChanged = describedFiles(task).every((name) => changes.some(({ path }) => isAmong(path, [name])));
  return changes.flatMap((change) => {
    const { account, content } = lastSeen.get(shortHash(change.path)) ?? {};
    if (!account || !content || !mayBeBuiltWith(task, change, account, changes)) return [];
    const wasNamedThen = account.together?.includes(task.id);
    if (content.role === "other" || (!account.isCredited && isAmong(change.path, task.files))) {
      // The other task left the file alone, or has only a doubtful claim to it.
      // A guess needs a sign that it is finished: the file is new, or all are changed.
      if (isGuess && !wasNamedThen && !isAllChanged && content.before !== undefined) return [];
    } else {
      // The other task owns the file too. That is a last resort, and needs a claim and a check of this task's own.
      if (hasRecent || (!wasNamedThen && (isGuess || checksOverlap(task, account.task)))) return [];
    }
    const before = canGoBack(change, content.before, situation) ? content.before : change.before;
    return { ...change, before, from: account.task };
  });
}

/**
 * Whether `change`, which an earlier result saw, may be work on `task`. A task that names no code can lay claim to all
 * that the result saw, if it was ticked by then, or if its test is among that.
 */
function mayBeBuiltWith(task: Task, change: Change, { contents, together }: Account, changes: Change[]): boolean {
  if (isAmong(change.path, task.files)) return true;
  if (namesCode(task)) return false;
  const isSeen = ({ path }: Change) => contents.some(({ file }) => file === shortHash(path));
  return together?.includes(task.id) === true || namedBy(task, changes).some(isSeen);
}

/**
 * A share as it is stored. The `work` is what must be gone for the task to be open again: the code that it names, else
 * its other code, else its tests.
 */
export function contentsOf(task: Task, { own, others }: Pick<Share, "own" | "others">): FileContent[] {
  const code = codeIn(own);
  const work = new Set([describedBy(task, code), namedBy(task, code), code, own].find((changes) => changes.length > 0));
  const stored = ({ path, before, after }: Change, role: FileContent["role"]) => ({
    file: shortHash(path),
    before,
    after,
    role,
  });
  const roleOf = (change: Change) => (work.has(change) ? "work" : isTestPath(change.path) ? "test" : undefined);
  return [
    ...own.map((change) => stored(change, change.before === change.after ? undefined : roleOf(change))),
    ...others.map((change) => stored(change, "other")),
  ];
}
