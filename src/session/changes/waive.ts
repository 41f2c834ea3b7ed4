// `bf waive`: the user overrules a finding, or dismisses a question. It calls no model.

import { BfError } from "../../base/errors.ts";
import { bf } from "../../base/hints.ts";
import { nonEmpty } from "../../base/lists.ts";
import { samePointAs } from "../../transcript/same-point.ts";
import { byLabel, isAboutCode } from "../../transcript/standing.ts";
import type { Context } from "../context.ts";
import type { Journal } from "../journal/journal.ts";
import { writeWithoutWaiting } from "../journal/locking.ts";
import { openJournal } from "../journal/open.ts";
import { tryChoosePlan } from "../load/choose.ts";
import { findingJson } from "../queries/findings.ts";
import { requireLabel } from "./labels.ts";

/**
 * `finding` and `also` are labels, such as F3. The waiver also covers the findings in which other seats raised the same
 * point, and `json.also` lists those too.
 */
export async function waive(context: Context, input: { finding: string; also?: string[]; reason: string }) {
  const { finding: first, also: others = [], reason } = input;
  const journal = await journalForWaiver(context, [first, ...others]);
  const entry = await writeWithoutWaiting(journal, (session) => {
    const named = [first, ...others].map((typed) => requireLabel("finding", session.findings, typed));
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
  const finding = requireLabel("finding", session.findings, first);
  const also = session.findings.filter((other) => other !== finding && other.settled?.id === entry?.id);
  return { json: { session: name, finding: findingJson(finding), also: also.map(findingJson) }, session };
}

/**
 * A finding from `bf verify` is raised after the merge, often on a clone with no current session. To waive it, open the
 * session that verify used, as if `--session` had named it.
 */
async function journalForWaiver(context: Context, labels: string[]): Promise<Journal> {
  const chosen = await tryChoosePlan(context);
  const findings = labels.map((label) => byLabel(chosen?.session.findings ?? [], label));
  const areFromVerify = findings.every((finding) => finding && isAboutCode(finding));
  return openJournal(areFromVerify ? { ...context, wanted: chosen?.located.name } : context);
}

/** Closes questions that need no answer. `questions` are labels, such as Q2. */
export async function dismiss(
  context: Context,
  { questions: labels, reason }: { questions: string[]; reason: string },
) {
  const journal = await openJournal(context);
  const entry = await writeWithoutWaiting(journal, (session) => {
    const named = labels.map((typed) => requireLabel("question", session.questions, typed));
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
  const questions = session.questions
    .filter(({ answer }) => answer && answer.id === entry?.id)
    .map(({ label, ref, text }) => ({ id: label, ref, text }));
  return { json: { session: name, questions }, session };
}
