import { BfError } from "../base/errors.ts";
import { bf } from "../base/hints.ts";
import { nonEmpty } from "../base/lists.ts";
import { samePointAs } from "../transcript/same-point.ts";
import type { Finding, Question, Session } from "../transcript/session.ts";
import { isAboutCode } from "../transcript/standing.ts";
import type { Context } from "./context.ts";
import { annotate } from "./journal/locking.ts";
import { openJournal } from "./journal/open.ts";
import { labelled } from "./labels.ts";

/** One waiver covers the findings that are named, and those in which other seats raised the same point. */
export async function waive(
  context: Context,
  [first, ...others]: [string, ...string[]],
  reason: string,
): Promise<{ name: string; session: Session; finding: Finding; also: Finding[] }> {
  const journal = await openJournal(context);
  const entry = await annotate(journal, (session) => {
    const named = [first, ...others].map((typed) => labelled("finding", session.findings, typed));
    for (const { label, state } of named) {
      if (state !== "closed" && state !== "waived") continue;
      throw new BfError("finding-settled", `${label} is already ${state}.`, {
        hint: `${bf("findings --open")} lists those that still stand. Nothing was changed.`,
      });
    }
    const covered = new Set([...named, ...named.flatMap((finding) => samePointAs(session, finding))]);
    const [finding = "", ...also] = [...covered].map(({ ref }) => ref);
    const code = named.every(isAboutCode) || undefined;
    return { kind: "waiver", finding, also: nonEmpty(also), code, body: reason };
  });
  const { name, session } = journal;
  const finding = labelled("finding", session.findings, first);
  const also = session.findings.filter((other) => other !== finding && other.settled?.id === entry?.id);
  return { name, session, finding, also };
}

/** Closes questions that need no answer. */
export async function dismiss(
  context: Context,
  labels: string[],
  reason: string,
): Promise<{ name: string; session: Session; questions: Question[] }> {
  const journal = await openJournal(context);
  const entry = await annotate(journal, (session) => {
    const named = labels.map((typed) => labelled("question", session.questions, typed));
    const closed = named.find(({ answer }) => answer);
    if (closed) {
      const state = closed.answer?.kind === "dismissal" ? "dismissed" : "answered";
      throw new BfError("question-answered", `${closed.label} has already been ${state}.`, {
        hint: `${bf("status")} lists the open questions. Nothing was changed.`,
      });
    }
    return { kind: "dismissal", dismisses: [...new Set(named.map(({ ref }) => ref))], body: reason };
  });
  const { name, session } = journal;
  return { name, session, questions: session.questions.filter(({ answer }) => answer && answer.id === entry?.id) };
}
