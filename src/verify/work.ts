// The work in the working tree, as `bf verify` finds it before any command runs, and what an entry stores of it.

import { existsSync, lstatSync, statSync } from "node:fs";
import { join } from "node:path";
import { attempt } from "../base/errors.ts";
import { shortHash } from "../base/ids.ts";
import { nonEmpty } from "../base/lists.ts";
import { withheldFromSeats } from "../council/turn/access.ts";
import { contentIds, contentIdsByName, listFiles, pathsNamed } from "../git/contents.ts";
import type { Repo } from "../git/repo.ts";
import { findCommit } from "../git/trees.ts";
import { commandsOf, type StandingWork, standingWork } from "../plan/progress.ts";
import type { Task } from "../plan/read.ts";
import { hasProof } from "../plan/work.ts";
import type { Context } from "../session/context.ts";
import { checkoutOf } from "../session/load/current-plan.ts";
import type { LoadedSession } from "../session/load/load.ts";
import type { FileContent } from "../transcript/entry.ts";
import type { Session } from "../transcript/session.ts";
import { type Change, changesSince } from "./changes.ts";
import { isKept, keepFiles } from "./kept-files.ts";
import { contentsOf, divideWork, type Share, type Situation } from "./ownership.ts";
import { commitNamed, findStart, startAt } from "./since.ts";
import { isAmong, isCalled } from "./task-files.ts";

type Work = Awaited<ReturnType<typeof readWork>>;
export type Selection = Pick<Situation, "tasks" | "claimed" | "typed" | "guesses" | "next">;

const MOST_STORED = { files: 200, contents: 2000 };
const INSTALLED = /(?:^|\/)(?:node_modules|\.?venv|__pycache__)\//;

/** `from` is the value of `--since`. All that changed after it is then the work, whatever was proven meanwhile. */
export async function readWork(context: Context, loaded: LoadedSession, selection: Selection, from?: string) {
  const { repo } = context;
  const { session, located } = loaded;
  const standing = standingWork(session, selection.tasks, checkoutOf(repo)).filter(
    (work) => from === undefined || (hasProof(work.last) && selection.claimed.includes(work.task)),
  );
  const unchecked = selection.claimed.filter((task) => !standing.some((work) => work.task === task && wasTried(work)));
  const start = await (from === undefined
    ? findStart(repo, loaded, unchecked)
    : startAt(repo, located.name, await commitNamed(repo, from)));
  const commit = await findCommit(repo, "HEAD");
  const uncommitted = commit === start.since ? start.changes : await changesSince(repo, commit);
  const dirty =
    uncommitted.length > 0 ? shortHash(uncommitted.map(({ path, after }) => path + after).join()) : undefined;

  // What is uncommitted and withheld from the seats is a secret, such as `.env`, and even its hash stays on the clone.
  const paths = uncommitted.flatMap(({ path, after }) => (after ? path : []));
  const secret = paths.length > 0 ? await withheldFromSeats(context, paths) : new Set<string>();
  // A tick is no work, even in a plan that is kept outside `.botference`.
  const plans = new Set(session.plans.map((plan) => "from" in plan && plan.from));
  const counts = (path: string) => !secret.has(path) && !plans.has(path) && !path.startsWith(".botference/");
  const changes = possibleWork(repo, session, selection.tasks, start.changes).filter(({ path }) => counts(path));

  // Evidence may come from anybody, and a proof runs what it restores. So only HEAD's own history is trusted.
  const range = start.since ? `${start.since}..HEAD` : "HEAD";
  const history = commit && standing.length > 0 ? await repo.query(["rev-list", "--objects", range]) : "";
  const committed = new Set(history.match(/^\w+/gm));
  const canRestore = (id: string) => committed.has(id) || isKept(repo, id);
  // With `--since`, no earlier proof stands between that commit and the work.
  const merged = from === undefined ? start.merged : new Set(standing.map(({ task }) => task.hash));
  const shares = divideWork({ ...selection, changes, standing, merged, canRestore });
  const listed = listFiles(repo).filter(counts);
  return {
    code: { commit, dirty, since: start.since, commits: nonEmpty(start.commits ?? []) },
    changes,
    shares,
    listed,
  };
}

/**
 * Leaves out the untracked files that only set the checkout up, since any check might fail without them: dependencies
 * that git was not told to ignore, links to folders, and whatever is older than the session and named by no task.
 */
export function possibleWork(repo: Repo, session: Session, tasks: Task[], changes: Change[]): Change[] {
  const named = tasks.flatMap(({ files }) => files);
  const begun = Date.parse(session.entries[0]?.at ?? "");
  const isSetup = (path: string) => {
    const file = join(repo.root, path);
    if (INSTALLED.test(path) || attempt(() => statSync(file).isDirectory())) return true;
    return attempt(() => lstatSync(file).ctimeMs < begun) && !isAmong(path, named);
  };
  return changes.filter(({ path, tracked, opaque }) => !opaque && (tracked || !isSetup(path)));
}

/** Whether the task's present text has had its try at a proof, or has no command to try. */
function wasTried({ task, last }: StandingWork): boolean {
  return last.hash === task.hash && (hasProof(last) || last.unproven !== undefined || commandsOf(task).length === 0);
}

/** The fields of an entry that say which code a result is about. Call it when the task's commands have run. */
export function workFields(repo: Repo, task: Task, share: Share, work: Work) {
  const contents = share.kept
    ? refreshed(repo, share.kept.last.contents, work)
    : firstContents(repo, task, share, work);
  const own = new Set(contents.flatMap(({ file, role }) => (role === "other" ? [] : file)));
  const changed = share.kept ? work.changes : share.own;
  // The name of an untracked file may be private, unless the task has it anyway.
  const isPublic = ({ path, tracked }: Change) => own.has(shortHash(path)) && (tracked || isAmong(path, task.files));
  const files = new Set([...(share.kept?.last.files ?? []), ...changed.filter(isPublic).map(({ path }) => path)]);
  return {
    // `bf why` credits these files to the task, and a closing check wrote none of them.
    files: task.closing ? [] : [...files].slice(0, MOST_STORED.files),
    contents: contents.slice(0, MOST_STORED.contents),
    together: nonEmpty(share.together),
    again: share.kept ? true : undefined,
  };
}

function firstContents(repo: Repo, task: Task, share: Share, { listed }: Work): FileContent[] {
  const changed = new Set(share.own.map(({ path }) => path));
  // The files that it names and did not change are stored too, so that an edit of one is noticed.
  const unchanged = [
    ...listed.filter((path) => task.files.some((name) => isCalled(path, name))),
    ...task.files.filter((name) => !listed.some((path) => isAmong(path, [name])) && !existsSync(join(repo.root, name))),
  ].filter((path) => !changed.has(path));
  const now = contentIds(repo, [...changed, ...unchanged]);
  // A file that the commands themselves wrote, such as a log, is no work.
  const own = share.own
    .filter(({ path, after }) => now.get(path) === after || isAmong(path, task.files))
    .map((change) => ({ ...change, after: now.get(change.path) }));
  keepFiles(
    repo,
    [...own, ...share.others].map(({ path }) => path),
  );
  const watched = unchanged.map((path) => ({ file: shortHash(path), before: now.get(path), after: now.get(path) }));
  return [...watched, ...contentsOf(task, { own, others: share.others })];
}

/** An earlier result's own files, as they are now. One that git no longer lists is left out, unless the work was to delete it. */
function refreshed(repo: Repo, contents: FileContent[], { listed }: Work): FileContent[] {
  const own = contents.filter(({ role }) => role !== "other");
  const names = new Set(own.map(({ file }) => file));
  const now = contentIdsByName(repo, pathsNamed(names, listed));
  return own
    .filter(({ file, role, after }) => now.has(file) || (role === "work" && after === undefined))
    .map((content) => ({ ...content, after: now.get(content.file) }));
}
