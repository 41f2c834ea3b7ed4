// `bf comment`: the user's comments on the plan. Each becomes a finding that the lead must answer. It calls no model.

import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join, resolve } from "node:path";
import { asBfError, BfError, usageError } from "../base/errors.ts";
import { readText, tooLarge } from "../base/files.ts";
import { bf } from "../base/hints.ts";
import { LIMITS } from "../base/limits.ts";
import { shellWord } from "../base/text.ts";
import type { Context } from "../session/context.ts";
import type { Journal } from "../session/journal/journal.ts";
import { writeWithoutWaiting } from "../session/journal/locking.ts";
import { openJournal } from "../session/journal/open.ts";
import { noPlan } from "../session/load/plan-file.ts";
import { findingJson } from "../session/queries/findings.ts";
import { type Annotation, PLAN_FILE } from "../transcript/entry.ts";
import { tickless } from "../transcript/plan-hash.ts";
import type { PlanEntry, Session } from "../transcript/session.ts";
import { waitingComments } from "../transcript/standing.ts";
import { commentsInCopy, copiedPlan, copyOf } from "./copy.ts";
import { type Exported, readExport } from "./exports.ts";
import { PlanText } from "./place.ts";

const MAX_COMMENTS = 200;

/** One comment. `place` has passed `isPlace`. Without one, the comment is on the whole plan. */
export async function comment(context: Context, { place, text }: { place?: string; text: string }) {
  return record(await openJournal(context), (plan) => [plan.annotate(text, place ? plan.named(place) : undefined)]);
}

/** The comments in what another tool exported, or in a copy that `commentInEditor` left behind. */
export async function importComments(context: Context, text: string) {
  return record(await openJournal(context), (plan, session) => {
    const copied = session.plans.findLast((version) => version.plan === copiedPlan(text) && version.body !== "");
    if (copied) return commentsInCopy(new PlanText(copied), text);
    const exported = checked(readExport(text));
    const paths = new Set(exported.map(({ path }) => path));
    const versions = new Map([...paths].map((path) => [path, path ? versionAt(context, session, path) : plan]));
    return exported.map((each) => placed(each, versions.get(each.path), plan));
  });
}

/** `open` has the user edit the copy at `path`. The session is not locked meanwhile, so a running council can go on. */
export async function commentInEditor(context: Context, open: (path: string) => Promise<void>) {
  const journal = await openJournal(context);
  // Writes nothing of its own, and commits any hand edit of the plan, so that the copy has it.
  await writeWithoutWaiting(journal, () => undefined);
  const plan = new PlanText(currentPlan(journal.session));
  const folder = mkdtempSync(join(tmpdir(), "bf-comment-"));
  const path = join(folder, "comments.md");
  writeFileSync(path, copyOf(plan));
  try {
    await open(path);
    const edited = readText(path, { name: "The copy", limit: LIMITS.message }) ?? "";
    const result = await record(journal, () => commentsInCopy(plan, edited));
    rmSync(folder, { recursive: true });
    return result;
  } catch (error) {
    const { code, message, hint, exit } = asBfError(error);
    const kept = `The copy is kept. ${bf(`comment --file ${shellWord(path)}`)} reads the comments in it.`;
    throw new BfError(code, message, { exit, hint: [hint, kept].filter(Boolean).join(" ") });
  }
}

/** Stores the comments as one entry, so that one `bf undo` takes them back. One that is waiting already is left out. */
async function record(journal: Journal, read: (plan: PlanText, session: Session) => Annotation[]) {
  const entry = await writeWithoutWaiting(journal, (session) => {
    const waiting = waitingComments(session).map(({ comment }) => comment);
    const isNew = ({ text, quote, line }: Annotation) =>
      !waiting.some((other) => other.text === text && other.quote === quote && other.line === line);
    const comments = checked(read(new PlanText(currentPlan(session)), session)).filter(isNew);
    return comments.length > 0 ? { kind: "annotation", comments, body: "" } : undefined;
  });
  const { name, session } = journal;
  const added = waitingComments(session).filter(({ raised }) => raised.id === entry?.id);
  return { json: { session: name, comments: added.map(findingJson) }, session, added };
}

function currentPlan({ plan }: Session): PlanEntry {
  if (!plan) throw noPlan();
  return plan;
}

/** Throws if there are more comments, or more words, than the lead could be sent and answer in one turn. */
function checked<T extends { text: string }>(comments: T[]): T[] {
  if (comments.length > MAX_COMMENTS) {
    const message = `There are ${comments.length} comments, and the limit is ${MAX_COMMENTS} at a time.`;
    throw usageError("too-large", message, "Send them in parts. Nothing was changed.");
  }
  if (Buffer.byteLength(comments.map(({ text }) => text).join("")) > LIMITS.comments) {
    throw tooLarge({ name: "The text of the comments", limit: LIMITS.comments });
  }
  return comments;
}

/**
 * The version of the plan that a tool had open as `path`. Undefined if that was another file, such as `src/export.ts`.
 * A path that leads to no file is the plan if it could be the name given to piped text, as in `bf show | revdiff --stdin`.
 */
function versionAt({ cwd, repo }: Context, session: Session, path: string): PlanText | undefined {
  const [text] = [cwd, repo.root].flatMap((folder) => textAt(resolve(folder, path)) ?? []);
  const bare = text ? tickless(text) : undefined;
  const same = session.plans.findLast(({ body }) => tickless(body) === bare);
  const isPlan = basename(path) === PLAN_FILE || (text === undefined && /^[^.]*$|\.md$/i.test(basename(path)));
  const version = same ?? (isPlan ? session.plan : undefined);
  return version && new PlanText(version);
}

/** Empty for a file that could not be a plan, being too large or not text. */
function textAt(path: string): string | undefined {
  try {
    return readText(path, { name: path, limit: LIMITS.plan });
  } catch {
    return "";
  }
}

/** A comment that has no place in `version`, or is on another file, goes on the whole `plan` and says where it was. */
function placed(exported: Exported, version: PlanText | undefined, plan: PlanText): Annotation {
  const { text, path, line, last = line, selected, anchor } = exported;
  const given = line && last ? { line, last } : undefined;
  const quoted = anchor ?? selected;
  const found = quoted ? version?.find(quoted, line) : undefined;
  // An anchor that is not found has been rewritten since, and its lines now hold something else.
  const span = found ?? (given && !anchor && version?.has(given) ? given : undefined);
  if (version && (span || quoted || !given)) return version.annotate(text, span, selected ?? (span ? "" : anchor));
  const lines = given ? `:${line}${last === line ? "" : `-${last}`}` : "";
  return plan.annotate(`${path ?? PLAN_FILE}${lines}: ${text}`, undefined, selected ?? anchor);
}
