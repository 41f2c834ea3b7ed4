// Taking a plan that was written elsewhere into a session, for the first time or again.

import { BfError, usageError } from "../base/errors.ts";
import { tooLarge } from "../base/files.ts";
import { bf } from "../base/hints.ts";
import { LIMITS } from "../base/limits.ts";
import { nonEmpty } from "../base/lists.ts";
import { findSession } from "../git/catalog.ts";
import { readSource, writeSource } from "../git/sources.ts";
import { tryReadPlan } from "../plan/read.ts";
import { type Content, outerName, type Response } from "../transcript/entry.ts";
import { plainPlan, tickless } from "../transcript/plan-hash.ts";
import type { Session } from "../transcript/session.ts";
import { stands } from "../transcript/standing.ts";
import { type Context, notify } from "./context.ts";
import type { Journal } from "./journal/journal.ts";
import { settlePlan } from "./journal/plan-files.ts";
import { mergePlans, planFields } from "./journal/plan-versions.ts";
import { storable } from "./journal/stamp.ts";
import { labelled } from "./labels.ts";
import { noPlan, readView, type View } from "./view.ts";

export interface OutsidePlan {
  /** Left out to answer findings with the plan as it is. */
  text?: string;
  /** Identifies where it comes from, such as a file's path or a chat's id. The same key goes on in the same session. */
  key?: string;
  /** What the record calls its source, such as `docs/PLAN.md`. */
  from?: string;
  /** The agent that wrote it, outside the council. Without one, it is the user's. */
  author?: string;
  /** That agent's answers to findings, which it names by their labels. */
  responses?: Response[];
}

/** Refuses what no session could hold, before one is made. */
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

/** Its title, else what its source is called, else its first line. */
export function titleOf({ text = "", from }: OutsidePlan): string {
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

/** The session that this source last went into, if it is still there. */
export async function viewOfSource(context: Context, key: string): Promise<View | undefined> {
  const source = readSource(context.repo, key);
  const located = source && (await findSession(context.repo, context.config.branchPrefix, source.name));
  const view = located && (await readView(context, located));
  return view?.session.id === source?.session ? view : undefined;
}

/** Records the text and the author's answers. The caller holds the session's lock. */
export async function bringIn(journal: Journal, outside: OutsidePlan): Promise<void> {
  const { context, session } = journal;
  const { key, from, author } = outside;
  const text = outside.text === undefined ? undefined : `${plainPlan(storable(context, outside.text))}\n`;
  const latest = session.plan?.body;
  const body = text === undefined ? latest : await withLaterChanges(journal, key, text);
  if (body === undefined) throw noPlan();
  const changed = plainPlan(body) !== plainPlan(latest ?? "");
  const responses = responsesIn(session, outside, tickless(body) !== tickless(latest ?? ""));

  let content: Content | undefined;
  if (changed) {
    // A change of ticks alone must not hide drift. Any other is about to be reviewed against the files as they are.
    const earlier = tickless(body) === tickless(latest ?? "") ? session.plan?.cites : undefined;
    const fields = await planFields(context, body, earlier);
    content = author
      ? { kind: session.plan ? "revision" : "draft", status: "continuing", responses, ...fields }
      : { kind: "edit", from, ...fields };
  } else if (responses) content = { kind: "answer", status: "continuing", responses, body: "" };
  if (content) await journal.write(content, { by: author && outerName(author) });
  await settlePlan(journal);

  const entry = journal.session.plan?.id;
  if (key !== undefined && text !== undefined && entry) {
    writeSource(context.repo, key, { name: journal.name, session: session.id, text, entry });
  }
}

/** The source never hears of the council's revisions, so what changed in it since last time is carried over to them. */
async function withLaterChanges({ context, session }: Journal, key: string | undefined, text: string): Promise<string> {
  const last = key === undefined ? undefined : readSource(context.repo, key);
  // Once its entry has been taken back, the last text is no ancestor of the plan.
  if (!last?.text || !last.entry || !session.plan || !session.byId.has(last.entry)) return text;
  const merged = await mergePlans(context, { base: last.text, edited: text, latest: session.plan.body });
  if (plainPlan(merged) !== plainPlan(text)) {
    notify(
      context,
      `The session's plan has changes that this text lacks. They are kept: ${bf("show")} prints the whole.`,
    );
  }
  return `${plainPlan(merged)}\n`;
}

function responsesIn(session: Session, { responses = [] }: OutsidePlan, changed: boolean): Response[] | undefined {
  const answers = responses.flatMap(({ finding: typed, action, why }) => {
    const finding = labelled("finding", session.findings, typed);
    const pressed = session.entries.indexOf(finding.upheld ?? finding.raised);
    const revised = changed || session.plans.some((entry) => session.entries.indexOf(entry) > pressed);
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
