// `bf decide`: recording a ruling of the user's. It calls no model.

import { BfError, usageError } from "../../base/errors.ts";
import { bf } from "../../base/hints.ts";
import { formatBytes } from "../../base/limits.ts";
import { nonEmpty } from "../../base/lists.ts";
import { isSessionRunning } from "../../git/lock.ts";
import { heirsOf, holds } from "../../transcript/choices.ts";
import { labelsOf } from "../../transcript/describe.ts";
import type { Content } from "../../transcript/entry.ts";
import type { Choice, Question, Session } from "../../transcript/session.ts";
import { decidedSince, standingRulings } from "../../transcript/standing.ts";
import type { Context } from "../context.ts";
import { writeWithoutWaiting } from "../journal/locking.ts";
import { openJournal, sessionFor } from "../journal/open.ts";
import { requireLabel } from "./labels.ts";

/** In bytes. Standing rulings go into prompts whole, and must leave room there for the largest plan. */
const MAX_RULINGS = 200_000;

interface RulingRequest {
  /** Without it, the ruling is the answer that a seat recommended for the question in `answers`. */
  text?: string;
  /** The label of the question that it answers, such as `Q1`. */
  answers?: string;
  /** The labels of what it replaces, with commas: `R2`, `D1,P3`, or `export:R1` for a record of another session. */
  replaces?: string;
}

/** `refOfRecord` looks up a label such as `export:R1`. It belongs to `why/`, which this folder may not import. */
export async function decide(
  context: Context,
  request: RulingRequest,
  refOfRecord: (context: Context, typed: string) => Promise<string>,
) {
  const labels = splitLabels(request.replaces);
  const ownLabels = labels.filter(isOwnLabel);
  const foreignLabels = labels.filter((typed) => !isOwnLabel(typed));
  const foreignRefs = await Promise.all(foreignLabels.map((typed) => refOfRecord(context, typed)));
  const { text = "" } = request;
  checkSize([text]);

  // `bf decide "…"` may start a session, unless it names a label, which a new session would not have.
  const needsSession = request.answers !== undefined || ownLabels.length > 0 || text === "";
  const journal = await (needsSession ? openJournal(context) : sessionFor(context, text, () => {}));
  const written = await writeWithoutWaiting(journal, (session) => rulingEntry(session, request, foreignRefs));
  const { name, session } = journal;
  const ruling = session.rulings.find(({ entry }) => entry.id === written?.id);
  if (!ruling) throw new Error("The ruling is not in the log that it was committed to.");

  const { label, ref, entry, question } = ruling;
  const since = question && request.text === undefined ? decidedSince(session, question) : [];
  const passedOver = labelsOf(since.filter((choice) => choice !== ruling));
  if (passedOver) {
    context.warn(`That answer was recommended before ${passedOver}, which may reject it. ${bf("undo")} takes it back.`);
  }
  const retires = [
    ...ruling.retires.map((old) => old.label),
    ...ownLabels.filter(isPrecedentLabel).map((typed) => typed.toUpperCase()),
    ...foreignLabels,
  ];
  const [answers, replaces] = [question?.label ?? null, retires[0] ?? null];
  return {
    json: { session: name, id: label, ref, text: entry.body, answers, replaces, retires },
    session,
    running: isSessionRunning(context.repo, name),
  };
}

/** The entry to write. It stores refs where the user typed labels, since a label such as R2 can differ between clones. */
export function rulingEntry(session: Session, request: RulingRequest, foreignRefs: string[] = []): Content<"ruling"> {
  const question =
    request.answers === undefined ? undefined : requireLabel("question", session.questions, request.answers);
  const labels = splitLabels(request.replaces).filter(isOwnLabel);
  const named = labels.filter((typed) => !isPrecedentLabel(typed)).map((typed) => standingChoice(session, typed));
  const precedents = labels
    .filter(isPrecedentLabel)
    .map((typed) => requireLabel("precedent", session.precedents, typed));
  // If R2 and R3 conflict, `--replaces R2` replaces R3 too. Otherwise the new ruling would conflict with R3 in turn.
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
  checkSize([...others.map(({ entry }) => entry.body), body]);
  const replaces = nonEmpty([...[...old, ...precedents].map(({ ref }) => ref), ...foreignRefs]);
  return { kind: "ruling", answers: question?.ref, replaces, body };
}

function splitLabels(typed: string | undefined): string[] {
  return typed?.split(",").map((label) => label.trim()) ?? [];
}

/** True for `R1`, and false for another session's `export:R1`. */
function isOwnLabel(typed: string): boolean {
  return !typed.includes(":");
}

function isPrecedentLabel(typed: string): boolean {
  return /^p\d/i.test(typed);
}

/** The ruling or decision with this label. If it has been replaced already, the error names what replaced it. */
function standingChoice(session: Session, typed: string): Choice {
  const choice: Choice = /^d\d/i.test(typed)
    ? requireLabel("decision", session.decisions, typed)
    : requireLabel("ruling", session.rulings, typed);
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

function checkSize(texts: string[]): void {
  if (Buffer.byteLength(texts.join("")) <= MAX_RULINGS) return;
  const message = `The standing rulings would pass the limit of ${formatBytes(MAX_RULINGS)}; every draft and review carries them whole.`;
  throw new BfError("too-large", message, {
    hint: "Put the long part in a file in the repository and name that file, or use `--replaces`. Nothing was changed.",
  });
}
