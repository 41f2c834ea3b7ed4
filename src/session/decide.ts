import { BfError, usageError } from "../base/errors.ts";
import { bf } from "../base/hints.ts";
import { formatBytes } from "../base/limits.ts";
import { nonEmpty } from "../base/lists.ts";
import { heirsOf, holds } from "../transcript/choices.ts";
import { labelsOf } from "../transcript/describe.ts";
import type { Content } from "../transcript/entry.ts";
import { precedentsOf } from "../transcript/precedent.ts";
import type { Choice, Question, Ruling, Session } from "../transcript/session.ts";
import { standingRulings } from "../transcript/standing.ts";
import type { Context } from "./context.ts";
import { annotate } from "./journal/locking.ts";
import { openJournal, sessionFor } from "./journal/open.ts";
import { labelled } from "./labels.ts";

/** In bytes. Standing rulings go into prompts whole, and must leave room there for the largest plan. */
const MAX_RULINGS = 200_000;

export interface RulingRequest {
  /** Without it, the ruling is the answer that a seat recommended for the question. */
  text?: string;
  /** Labels, as typed. `replaces` may list several, with commas. */
  answers?: string;
  replaces?: string;
  /** Refs of records in other sessions that it replaces too. */
  overrules?: string[];
}

export async function decide(
  context: Context,
  request: RulingRequest,
): Promise<{ name: string; session: Session; ruling: Ruling }> {
  const { text = "" } = request;
  checkRoom([text]);
  // A label means nothing in a session that has yet to be started.
  const refers = request.answers !== undefined || request.replaces !== undefined || text === "";
  const journal = await (refers ? openJournal(context) : sessionFor(context, text, () => {}));
  const entry = await annotate(journal, (session) => rulingIn(session, request));
  const { name, session } = journal;
  const ruling = session.rulings.find((each) => each.entry.id === entry?.id);
  if (!ruling) throw new Error("The ruling is not in the log that it was committed to.");
  return { name, session, ruling };
}

/** The entry for a request, with its labels made refs. */
export function rulingIn(session: Session, request: RulingRequest): Content<"ruling"> {
  const question = request.answers === undefined ? undefined : labelled("question", session.questions, request.answers);
  const labels = request.replaces?.split(",").map((typed) => typed.trim()) ?? [];
  const earlier = labels.filter((typed) => /^p\d/i.test(typed));
  const named = labels.filter((typed) => !earlier.includes(typed)).map((typed) => standingChoice(session, typed));
  const precedents = earlier.map((typed) => labelled("precedent", precedentsOf(session), typed));
  // Whoever replaces one side of a conflict has seen it, and a point can have only one ruling.
  const rivals = session.conflicts.filter((choices) => choices.some((choice) => named.includes(choice))).flat();
  const old = [...new Set([...named, ...rivals])];
  const others = standingRulings(session).filter((ruling) => !old.includes(ruling));
  const rival = question && others.find((ruling) => ruling.question === question);
  if (rival) {
    throw new BfError("question-answered", `${question.label} has already been answered by ${rival.label}.`, {
      hint: `To change the answer, use \`--replaces ${rival.label}\`. Nothing was changed.`,
    });
  }
  const body = request.text ?? recommendationFor(question);
  checkRoom([...others.map(({ entry }) => entry.body), body]);
  // Older releases read only `supersedes`.
  const first = old.find(({ kind }) => kind === "ruling");
  const rest = [...old.filter((choice) => choice !== first), ...precedents]
    .map(({ ref }) => ref)
    .concat(request.overrules ?? []);
  const replaces = nonEmpty(rest);
  return { kind: "ruling", answers: question?.ref, supersedes: first?.entry.id, replaces, body };
}

function standingChoice(session: Session, typed: string): Choice {
  const choice: Choice = /^d\d/i.test(typed)
    ? labelled("decision", session.decisions, typed)
    : labelled("ruling", session.rulings, typed);
  if (holds(choice)) return choice;
  const against = choice.kind === "decision" && choice.against;
  const heirs = heirsOf([against || choice]);
  const fate = against ? "was never in force" : "has already been replaced";
  const stand = heirs.length === 1 ? "stands" : "stand";
  throw new BfError(`${choice.kind}-replaced`, `${choice.label} ${fate}, and ${labelsOf(heirs)} ${stand}.`, {
    hint: `Use \`--replaces ${heirs.map(({ label }) => label).join(",")}\`. Nothing was changed.`,
  });
}

function recommendationFor(question: Question | undefined): string {
  if (question?.recommended) return question.recommended.answer;
  if (!question) throw usageError("empty-input", "The ruling is empty.", "Give its text. Nothing was changed.");
  const hint = `Give your own: ${bf(`decide --answers ${question.label} "…"`)}. Nothing was changed.`;
  throw usageError("empty-input", `No seat has recommended an answer to ${question.label}.`, hint);
}

function checkRoom(texts: string[]): void {
  if (Buffer.byteLength(texts.join("")) <= MAX_RULINGS) return;
  const message = `The standing rulings would pass the limit of ${formatBytes(MAX_RULINGS)}; every draft and review carries them whole.`;
  throw new BfError("too-large", message, {
    hint: "Put the long part in a file in the repository and name that file, or use `--replaces`. Nothing was changed.",
  });
}
