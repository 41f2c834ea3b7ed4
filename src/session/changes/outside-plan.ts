// Recording a plan that was written outside the council, as by `bf review PLAN.md` or in an agent's plan mode. The
// same file or chat may send its plan again, revised, and then goes on in the same session.

import { BfError, usageError } from "../../base/errors.ts";
import { tooLarge } from "../../base/files.ts";
import { bf } from "../../base/hints.ts";
import { LIMITS } from "../../base/limits.ts";
import { nonEmpty } from "../../base/lists.ts";
import { findSession } from "../../git/catalog.ts";
import { readSource, writeSource } from "../../git/sources.ts";
import { tryReadPlan } from "../../plan/read.ts";
import { isSamePlan } from "../../plan/same-plan.ts";
import { type Content, outerAgentOf, outerName, type Response } from "../../transcript/entry.ts";
import { plainPlan, tickless } from "../../transcript/plan-hash.ts";
import type { Session } from "../../transcript/session.ts";
import { stands } from "../../transcript/standing.ts";
import { type Context, notify } from "../context.ts";
import type { Journal } from "../journal/journal.ts";
import { settlePlan } from "../journal/plan-files.ts";
import { mergePlans, planFields, storablePlan } from "../journal/plan-versions.ts";
import { type LoadedSession, loadSession } from "../load/load.ts";
import { noPlan } from "../load/plan-file.ts";
import { OUTSIDE_FILE } from "../load/source-file.ts";
import { requireLabel } from "./labels.ts";

export interface OutsidePlan {
  /** Left out to answer findings with the plan as it is. */
  text?: string;
  /** Identifies where it comes from, such as a file's path or a chat's id. The same key goes on in the same session. */
  key?: string;
  /** What the record calls its source, such as `docs/PLAN.md`. */
  from?: string;
  /** The absolute path of its file, if that is outside the repository. It is never committed. */
  outsideFile?: string;
  /** The agent that wrote it, outside the council. Without one, it is the user's. */
  author?: string;
  /** That agent's answers to findings, which it names by their labels. */
  responses?: Response[];
}

/** Call this first, so that an empty or oversized plan leaves no new session behind. */
export function checkOutsidePlan({ text, author, responses = [] }: OutsidePlan): void {
  if (responses.length > 0 && author === undefined) {
    throw usageError("usage", "Only a plan's author can answer findings.", `Overrule one with ${bf("waive")}.`);
  }
  if (text === undefined) return;
  if (Buffer.byteLength(text) > LIMITS.plan) throw tooLarge({ name: "The plan", limit: LIMITS.plan });
  if (text.trim() === "") {
    throw usageError("empty-input", "The plan is empty.", `Give a Markdown file: ${bf("review PLAN.md")}.`);
  }
}

/** A title for the session: the plan's heading without "Plan:", else the end of its path, else its first line. */
export function outsidePlanTitle({ text = "", from }: OutsidePlan): string {
  const plan = tryReadPlan(text);
  const title = plan instanceof BfError ? /^\uFEFF?# +(.+)/m.exec(text)?.[1] : plan.title;
  const firstLine = text.trim().split("\n", 1)[0] ?? "";
  // OpenSpec and Kiro call every such file `tasks.md`, in a folder that is named for the change.
  const path = from
    ?.replace(/\.\w+$/, "")
    .split("/")
    .slice(-2)
    .join(" ");
  const subject = title?.replace(/^(?:implementation plan|plan|tasks)(?:$|: +| [-–—] +)| implementation plan$/i, "");
  return subject || path || title || firstLine.replace(/^#+/, "");
}

/** The session that the plan with this `OutsidePlan.key` last went into. Undefined if that has been deleted. */
export async function sessionOfSource(context: Context, key: string): Promise<LoadedSession | undefined> {
  const source = readSource(context.repo, key);
  const located = source && (await findSession(context.repo, context.config.branchPrefix, source.name));
  const loaded = located && (await loadSession(context, located));
  return loaded?.session.id === source?.session ? loaded : undefined;
}

/** Whether `text` is a version of the session's plan, or of what `key` sent last time, which the lead may have rewritten. */
export function revises({ repo }: Context, { plan }: Session, { key, text }: OutsidePlan): boolean {
  if (!plan || text === undefined) return true;
  const sent = key === undefined ? undefined : readSource(repo, key)?.text;
  return [plan.body, sent].some((earlier) => earlier !== undefined && isSamePlan(earlier, text));
}

/** Records the text and the author's answers. The caller holds the session's lock. */
export async function recordOutsidePlan(journal: Journal, outside: OutsidePlan): Promise<void> {
  const { context, session } = journal;
  const { key, from, author } = outside;
  const text = outside.text === undefined ? undefined : `${plainPlan(await storablePlan(context, outside.text))}\n`;
  const latest = session.plan?.body;
  const body = text === undefined ? latest : await textToReview(journal, outside, text);
  if (body === undefined) throw noPlan();
  const changed = plainPlan(body) !== plainPlan(latest ?? "");
  const responses = responsesToStore(session, outside, tickless(body) !== tickless(latest ?? ""));

  let content: Content | undefined;
  if (changed) {
    // If only ticks changed, keep the old hashes of the cited files, so that `bf check` still reports their drift.
    // Any other change is about to be reviewed against the files as they are now, and so gets new hashes.
    const earlier = tickless(body) === tickless(latest ?? "") ? session.plan?.cites : undefined;
    const fields = await planFields(context, session, body, earlier);
    content = author
      ? { kind: session.plan ? "revision" : "draft", status: "continuing", responses, from, ...fields }
      : { kind: "edit", from, ...fields };
  } else if (responses) content = { kind: "answer", status: "continuing", responses, body: "" };
  if (content) await journal.write(content, { by: author && outerName(author) });
  await settlePlan(journal);

  if (from !== undefined) journal.local.write(OUTSIDE_FILE, outside.outsideFile ?? null);
  const entry = journal.session.plan?.id;
  if (key !== undefined && text !== undefined && entry) {
    writeSource(context.repo, key, { name: journal.name, session: session.id, text, entry });
  }
}

/**
 * The council's revisions are never written back to `PLAN.md`. So when that file is sent again, its text must not
 * replace the session's plan: only what changed in the file since last time is merged into the plan. An outer agent's
 * text is taken as it is, since the agent goes on to show or build that text, and the verdict must be about it.
 */
async function textToReview(
  { context, session }: Journal,
  { key, author }: OutsidePlan,
  text: string,
): Promise<string> {
  const last = key === undefined ? undefined : readSource(context.repo, key);
  // After `bf undo` of `last.entry`, the plan no longer comes from `last.text`, which then cannot be the merge base.
  if (!last?.text || !last.entry || !session.plan || !session.byId.has(last.entry)) return text;
  if (author) {
    if (
      session.plan.id !== last.entry &&
      !outerAgentOf(session.plan.by) &&
      tickless(session.plan.body) !== tickless(text)
    ) {
      notify(context, `This text replaces changes that were made in the session. ${bf("diff")} shows them.`);
    }
    return text;
  }
  const merged = await mergePlans(context, { base: last.text, edited: text, latest: session.plan.body });
  if (plainPlan(merged) !== plainPlan(text)) {
    notify(
      context,
      `The session's plan has changes that this text lacks. They are kept: ${bf("show")} prints the whole.`,
    );
  }
  return `${plainPlan(merged)}\n`;
}

/** The answers to store, with refs for labels. "fixed" is refused unless the plan changed after the finding was raised. */
function responsesToStore(session: Session, { responses = [] }: OutsidePlan, changed: boolean): Response[] | undefined {
  const answers = responses.flatMap(({ finding: typed, action, why }) => {
    const finding = requireLabel("finding", session.findings, typed);
    const lastRaisedAt = session.entries.indexOf(finding.upheld ?? finding.raised);
    const revised = changed || session.plans.some((entry) => session.entries.indexOf(entry) > lastRaisedAt);
    if (stands(finding) && action === "fixed" && !revised) {
      throw usageError(
        "not-fixed",
        `${finding.label} is called fixed, but the plan's text is the same.`,
        "Send the revised plan with the answer, or dispute the finding. Nothing was changed.",
      );
    }
    return stands(finding) ? [{ finding: finding.ref, action, why }] : [];
  });
  return nonEmpty(answers);
}
