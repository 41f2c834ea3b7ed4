// `bf review FILE`, and its MCP tool: has a plan that was written elsewhere reviewed.

import { realpath, stat } from "node:fs/promises";
import { basename, dirname, join, resolve } from "node:path";
import { claudeHome } from "../../agents/claude/settings.ts";
import { readableFiles } from "../../agents/registry.ts";
import { BfError, usageError } from "../../base/errors.ts";
import { readTextOrPipe } from "../../base/files.ts";
import { bf } from "../../base/hints.ts";
import { LIMITS } from "../../base/limits.ts";
import { pathWithin, realPath } from "../../base/paths.ts";
import { oneLine, shellWord } from "../../base/text.ts";
import { isSessionName } from "../../git/branch-names.ts";
import { WorkingCopy } from "../../git/working-copy.ts";
import {
  checkOutsidePlan,
  type OutsidePlan,
  outsidePlanTitle,
  recordOutsidePlan,
  revises,
  sessionOfSource,
} from "../../session/changes/outside-plan.ts";
import { type Context, notify } from "../../session/context.ts";
import type { Ended } from "../../session/events.ts";
import { packageAround } from "../../session/folder.ts";
import type { Journal } from "../../session/journal/journal.ts";
import { endedByMerge, journalAt, makeCurrent, openJournal, startSession } from "../../session/journal/open.ts";
import { outerName } from "../../transcript/entry.ts";
import { openFindings } from "../../transcript/standing.ts";
import { convene } from "../loop.ts";
import { projectOf } from "../turn/access.ts";
import { sessionAnswered } from "./answered-session.ts";
import { withoutNote } from "./plan-note.ts";
import { beginReview, checkReviewers, type ReviewRequest, review } from "./review.ts";

interface PlanReviewRequest extends OutsidePlan, ReviewRequest {
  /** Whether the plan's session becomes the current one. */
  current: boolean;
  /** The sender says that it is no revision of an earlier plan. */
  fresh?: boolean;
  /** The package that the plan's file lies in. */
  folder?: string;
  /** The plan's file as it was typed, to send in place of `text`. */
  path?: string;
}

type Sent = Partial<PlanReviewRequest>;

/** A revision from the same file or `key` goes on in the same session. With no `seats`, all of them review. */
export async function reviewPlan(context: Context, sent: Sent): Promise<Ended> {
  if (sent.fresh && context.wanted !== undefined) {
    throw usageError("usage", "This names an old session, and asks for a new one.", "Leave one out.");
  }
  const { session, ...request } = await readSent(context, sent);
  if (!session || sent.fresh) return reviewOutsidePlan(context, request);
  const own = { ...context, wanted: session };
  return sent.author ? reviewOutsidePlan(own, { ...request, text: undefined }) : review(own, request);
}

/** Records an outer agent's answers and revision, for the seats that raised the findings. See `sessionAnswered`. */
export async function answerFindings(context: Context, sent: Sent, reviewed: string[]): Promise<Ended> {
  const { session: own, ...plan } = await readSent(context, sent);
  const { located, session } = await sessionAnswered({ ...context, wanted: own ?? context.wanted }, plan, reviewed);
  const raisers = openFindings(session).flatMap(({ raised }) => (raised.kind === "review" ? raised.by : []));
  const request = { ...plan, text: own ? undefined : plan.text, seats: [...new Set(raisers)] };
  const ended = await reviewOutsidePlan({ ...context, wanted: located.name }, request);
  if (context.wanted === undefined && !located.merged) makeCurrent(context, located);
  return ended;
}

async function readSent(context: Context, sent: Sent): Promise<PlanReviewRequest & { session?: string }> {
  const { path, seats = [], cold = false, current = true } = sent;
  const request = { ...sent, seats, cold, current };
  if (path === undefined) return request;
  if (sent.text !== undefined) {
    throw usageError("usage", "The plan was given both as text and as a path.", "Give it one way only.");
  }
  const absolute = resolve(context.cwd, path);
  if (sent.author) await checkOuterPath(context, absolute);
  return { ...request, ...(await readPlanFile(context, absolute, path)) };
}

async function reviewOutsidePlan(context: Context, request: PlanReviewRequest): Promise<Ended> {
  checkOutsidePlan(request);
  const journal = await journalFor(context, request);
  return convene(journal, async () => {
    checkReviewers(context, journal.session.seats, request.seats);
    await recordOutsidePlan(journal, request);
    // Every seat reviews, even the one that last revised the plan here: this text is not its own.
    const seats = request.seats.length > 0 ? request.seats : ["all"];
    return beginReview(journal, { ...request, seats }, request.author && outerName(request.author));
  });
}

/** In the result, `session` is set if the file is that session's own working copy of its plan. */
async function readPlanFile({ repo }: Context, path: string, typed: string) {
  const text = await readTextOrPipe(path, { name: typed, limit: LIMITS.plan });
  if (text === undefined) throw new BfError("no-file", `There is no file ${typed}.`, { hint: "Check the path." });
  // A pipe, as in `<(…)`, has no lasting path by which to know it again.
  const real = await realpath(path).catch(() => undefined);
  if (real === undefined || !(await stat(real)).isFile()) return { text };
  const root = await realpath(repo.root);
  const inside = pathWithin(root, real);
  return {
    text: withoutNote(path, text),
    key: real,
    // `from` is committed, so for a file outside the repository it has only the name, and none of the user's folders.
    from: inside ?? basename(real),
    outsideFile: inside === undefined ? real : undefined,
    session: sessionOfWorkingCopy(root, real),
    folder: await packageAround(repo, dirname(real)),
  };
}

function sessionOfWorkingCopy(root: string, path: string): string | undefined {
  const folder = basename(dirname(path));
  return isSessionName(folder) && new WorkingCopy(root, folder).planPath === path ? folder : undefined;
}

/** The session in which this plan was reviewed before, or else a new one. */
async function journalFor(context: Context, request: PlanReviewRequest): Promise<Journal> {
  const { key, text, seats, current, fresh, responses = [] } = request;
  if (context.wanted !== undefined || (key === undefined && text === undefined)) return openJournal(context);
  const last = key === undefined || fresh ? undefined : await sessionOfSource(context, key);
  const isRevision = last && (responses.length > 0 || revises(context, last.session, request));
  const known = last?.located;
  if (known && isRevision && !endedByMerge(context, known)) {
    const journal = await journalAt(context, known);
    checkReviewers(context, journal.session.seats, seats);
    if (current) makeCurrent(context, known);
    return journal;
  }
  if (text === undefined || responses.length > 0) {
    throw usageError("no-session", "No plan from here has been reviewed yet.", "Send the plan first, with no answers.");
  }
  checkReviewers(context, context.config.seats, seats);
  if (known && isRevision) notify(context, `The session ${known.name} has been merged, so this starts a new one.`);
  else if (known) {
    const again = request.author
      ? "give that as `session`"
      : `use ${bf(`review ${shellWord(request.path ?? "")}`, { session: known.name })}`;
    notify(
      context,
      `This does not look like the plan of ${known.name}, so it starts a new session. If it is a revision, ${again}.`,
    );
  }
  return startSession(context, { title: outsidePlanTitle(request), current, source: key, folder: request.folder });
}

/**
 * Checks a path that an outer agent gave. bf runs outside that agent's sandbox and commits what it reads, so it must
 * not read just any file for it. The path must be a Markdown file that a seat may read, one in Claude Code's folder of
 * plans, or a session's own plan, which git ignores.
 */
async function checkOuterPath(context: Context, path: string): Promise<void> {
  const real = realPath(path);
  if (/\.(md|markdown)$/i.test(real)) {
    if (pathWithin(realPath(join(claudeHome(context.env), "plans")), real) !== undefined) return;
    if (sessionOfWorkingCopy(realPath(context.repo.root), real)) return;
    const readable = await readableFiles(projectOf(context), context.env).catch(() => undefined);
    if (readable?.canRead(real)) return;
  }
  throw new BfError("path-refused", `An agent cannot have bf read ${oneLine(path)}.`, {
    hint: "Name a Markdown file of the repository that git does not ignore and no rule denies, or send the text as `plan`.",
  });
}
