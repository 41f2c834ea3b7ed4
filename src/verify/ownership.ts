// Which of the changed files are whose work, and so what a proof takes out. The aim is that a task which nobody built is
// never proven by another's work, even if both have `Verify: npm test`. Nothing here touches a file.

import { shortHash } from "../base/ids.ts";
import { commandsOf, type StandingWork } from "../plan/progress.ts";
import type { Task } from "../plan/read.ts";
import { proofOf } from "../plan/work.ts";
import type { FileContent } from "../transcript/entry.ts";
import type { Change } from "./changes.ts";

export interface Situation {
  /** All of the plan's. */
  tasks: Task[];
  /** The tasks to check that somebody says are built: they are ticked, were typed, or have been checked before. */
  claimed: Task[];
  /** The user typed them. */
  typed: boolean;
  /** The next to build, which a bare `bf verify` tries although nobody has claimed it. */
  guess?: Task;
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
  /** Its earlier result, if what that one proved, or failed to prove, still stands. */
  kept?: StandingWork;
}

/** A task's files as a result saw them. */
interface Account {
  task: Task;
  contents: FileContent[];
  together?: string[];
}

const TEST_WORD = /(?<![a-z])(?:tests?|specs?|testdata|conftest|fixtures|snapshots)(?![a-z])/i;

/** `src/export.test.ts`, `tests/data.csv` and `AppTests/Export.swift` are tests. `src/latest.ts` is not. */
export function isTestPath(path: string): boolean {
  return TEST_WORD.test(path) || /[a-z]Tests?\b/.test(path);
}

/** Whether a plan that names `named` means `path`. Both `export.ts` and `src/` mean `src/export.ts`. */
export function isAmong(path: string, named: readonly string[]): boolean {
  return named.some((name) => `/${path}`.endsWith(`/${name}`) || path.startsWith(name.replace(/\/?$/, "/")));
}

const codeIn = (changes: Change[]) => changes.filter(({ path }) => !isTestPath(path));
const namedBy = ({ files }: Task, changes: Change[]) => changes.filter(({ path }) => isAmong(path, files));
const describedBy = (task: Task, changes: Change[]) => namedBy({ ...task, files: describedFiles(task) }, changes);
const namesCode = (task: Task) => describedFiles(task).some((path) => !isTestPath(path));

/** The files that a task names outside its commands. `check.js` in `node check.js` says nothing of where the work is. */
function describedFiles(task: Task): string[] {
  const count = (texts: string[], path: string) => texts.join("\n").split(path).length;
  const commands = commandsOf(task);
  return task.files.filter((path) => count(commands, path) === 1 || count([task.source], path) > count(commands, path));
}

/** `npm test` overlaps with itself, and with `npm test -- export`. */
function checksOverlap(one: Task, other: Task): boolean {
  return commandsOf(one).some((a) => commandsOf(other).some((b) => a.includes(b) || b.includes(a)));
}

/** `node test/export.js` is about one thing, where `npm test` may be about anybody's work. */
function checkNamesFile(task: Task): boolean {
  return commandsOf(task).some((command) => task.files.some((path) => command.includes(path)));
}

/** The share of each claimed task, and of the guess. */
export function divideWork(situation: Situation): Map<Task, Share> {
  const { claimed, guess, standing, merged } = situation;
  const accountsBut = (tasks: Task[]) =>
    standing
      .filter(({ task }) => !tasks.includes(task) && !merged.has(task.hash))
      .map(({ task, first }): Account => ({ ...first, task }));
  const kept = new Map(
    standing.flatMap((work) => (isStillSettled(work, situation) ? [[work.task, work] as const] : [])),
  );
  const keptShare = (task: Task) =>
    kept.has(task) && { own: [], others: [], takeOut: [], together: [], kept: kept.get(task) };

  // The claimed tasks are measured from the same earlier code, so one run without the work serves them all.
  const open = claimed.filter((task) => !kept.has(task));
  const shares = new Map<Task, Share>();
  for (const task of claimed) shares.set(task, keptShare(task) || shareOf(task, accountsBut(open), situation));
  if (!guess) return shares;
  // The guess gets only what they leave.
  const taken = [...shares].map(([task, share]) => ({
    task,
    together: share.together,
    contents: contentsOf(task, share),
  }));
  return shares.set(guess, keptShare(guess) || shareOf(guess, [...accountsBut([...open, guess]), ...taken], situation));
}

/** Whether the task's text has had its try at a proof, and nothing has happened since that calls for another. */
function isStillSettled(work: StandingWork, situation: Situation): boolean {
  const { task, last } = work;
  const { typed, claimed, guess, changes, standing } = situation;
  if (last.hash !== task.hash) return false;
  // A seat's verdict has no proof to make.
  if (!last.commands) return commandsOf(task).length === 0;
  if (last.commands.some(({ failedWithout }) => failedWithout)) return true;
  const proof = proofOf({ ...last, commands: last.commands });
  if (proof !== "passes-without" && proof !== "no-work" && (typed || proof !== "fails-in-copy")) return false;

  // It proved nothing. That may change with a new test, but a refactoring must not be proven by the next task's work.
  const news = unseen(changes, standing);
  if (typed) return news.length === 0;
  const rivals = [...claimed, ...(guess && proof !== "no-work" ? [guess] : [])].filter((other) =>
    standing.every((each) => each.task !== other),
  );
  if (namedBy(task, news).some(({ path }) => !rivals.some(({ files }) => isAmong(path, files)))) return false;
  const isAlone = standing.at(-1) === work && !rivals.some((other) => hasWork(other, news, situation));
  return !(isAlone && news.length > 0);
}

/** The changes that no earlier result saw. */
function unseen(changes: Change[], standing: StandingWork[]): Change[] {
  const seen = new Set(
    standing.flatMap(({ first, last }) => [...first.contents, ...last.contents]).map(({ file, after }) => file + after),
  );
  return changes.filter(({ path, after }) => !seen.has(shortHash(path) + after));
}

/** Whether some of the code among `changes` may be the task's. A plan does not name every file that a builder touches. */
function hasWork(task: Task, changes: Change[], { tasks, guess }: Situation): boolean {
  const code = codeIn(changes);
  if (describedBy(task, code).length > 0) return true;
  if (code.length === 0 || (task === guess && namesCode(task))) return false;
  const unclaimed = unclaimedIn(code, tasks);
  if (describedFiles(task).length === 0 || unclaimed.length === code.length) return true;
  // Some of the code is another task's, and none of the files that this one names has changed.
  const hasOwnCheck = checkNamesFile(task) && !tasks.some((other) => other !== task && checksOverlap(task, other));
  return unclaimed.length > 0 && (!namesCode(task) || hasOwnCheck);
}

function unclaimedIn(changes: Change[], tasks: Task[]): Change[] {
  const named = [...new Set(tasks.flatMap(describedFiles))];
  return changes.filter(({ path }) => !isAmong(path, named));
}

function shareOf(task: Task, accounts: Account[], situation: Situation): Share {
  const { tasks, claimed, guess, changes, standing, canRestore } = situation;
  const lastSeen = new Map<string, { account: Account; content: FileContent }>();
  for (const account of accounts) {
    for (const content of account.contents)
      if (content.before !== content.after) lastSeen.set(content.file, { account, content });
  }
  const seenAs = ({ path }: Change) => lastSeen.get(shortHash(path));
  const isAtHand = (id: string | undefined, change: Change) =>
    id === undefined || id === change.before || canRestore(id);

  const sinceProof = changes.flatMap((change) => {
    const content = seenAs(change)?.content;
    if (!content) return change;
    return content.after !== change.after && isAtHand(content.after, change)
      ? { ...change, before: content.after }
      : [];
  });
  // A finished task may have been edited and checked again since its proof. That is no sign of work on the guess.
  const othersWork = standing.filter((each) => each.task !== task);
  const recent = task === guess && unseen(sinceProof, othersWork).length === 0 ? [] : sinceProof;

  // A builder may finish three tasks, and then verify them one at a time. This one's files then changed before the
  // previous proof. A file that is the other task's too is taken only if this one has nothing else to show.
  const hasRecent = hasWork(task, recent, situation) || namedBy(task, recent).length > 0;
  const lenders = new Set<Account>();
  const earlier = changes.flatMap((change) => {
    const { account, content } = seenAs(change) ?? {};
    if (!account || !content || !mayBeBuiltWith(task, change, account, changes)) return [];
    const isShared = content.role !== "other";
    const isSetApart = !checksOverlap(task, account.task);
    const isAllowed =
      account.together?.includes(task.id) ||
      (task === guess ? isSetApart && checkNamesFile(task) && !isShared : isSetApart || !isShared);
    if (!isAllowed || (isShared && hasRecent)) return [];
    lenders.add(account);
    return { ...change, before: isAtHand(content.before, change) ? content.before : change.before };
  });

  const all = [...new Map([...recent, ...earlier].map((change) => [change.path, change])).values()];
  const takeOut = hasWork(task, all, situation) ? codeIn(all) : [];
  const named = namedBy(task, all);
  const mayHaveMore = takeOut.length > 0 || (codeIn(all).length === 0 && task !== guess);
  const isAnonymous = takeOut.length > 0 && codeIn(named).length === 0;
  const own = new Set([...named, ...(isAnonymous ? all : mayHaveMore ? unclaimedIn(all, tasks) : [])]);
  const alongside = tasks.filter(
    (other) =>
      other !== task &&
      (other.done || claimed.includes(other)) &&
      !accounts.some((account) => account.task === other) &&
      !standing.some((work) => work.task === other && !claimed.includes(other)) &&
      !situation.merged.has(other.hash) &&
      hasWork(other, recent, situation),
  );
  const together = new Set([...[...lenders].map((account) => account.task), ...alongside]);
  return {
    own: [...own],
    others: all.filter((change) => !own.has(change)),
    takeOut,
    together: takeOut.length > 0 ? tasks.filter((other) => together.has(other)).map(({ id }) => id) : [],
  };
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
  return [
    ...own.map((change) => stored(change, work.has(change) && change.before !== change.after ? "work" : undefined)),
    ...others.map((change) => stored(change, "other")),
  ];
}
