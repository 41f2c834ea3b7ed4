// What the seats have asked the user, and how each question was closed.
import { type Entry, outerAgentOf, refOf } from "./entry.ts";
import { hasTrait } from "./kinds.ts";
import { certaintyIn } from "./knowledge.ts";
import { unlabelled } from "./labels.ts";
import type { Choice, Question, Ruling, Spoken } from "./session.ts";

/** Stands for a question that a ruling answers, where only a stub is left of the turn that asked it. */
export const WITHHELD_QUESTION =
  "[A question that was taken back, and is not published. If the ruling is unclear without it, ask.]";

/** A text without differences of case, spacing or final `.` or `?`, to recognise a question or decision that is repeated. */
export function gistOf(text: string): string {
  return text.toLowerCase().replace(/\s+/g, " ").trim().replace(/[.?]$/, "");
}

/** The refs of all that a ruling replaces. In an entry that 0.1 or 0.2 stored, one of them may be under `supersedes`. */
export function replacedByRuling({ supersedes, replaces = [] }: Entry<"ruling">): string[] {
  return supersedes ? [refOf({ id: supersedes }, 0), ...replaces] : replaces;
}

/** Collects the questions of a log. Call `add` for each entry, in replay order, and then `finish`. */
export class QuestionBuilder {
  readonly questions: Question[] = [];
  /** A question that several turns asked is one question, and is here under each of their refs. */
  readonly byRef = new Map<string, Question>();
  private readonly byGist = new Map<string, Question>();
  /** The open questions on which a seat said that it was blocked. */
  private readonly awaited = new Set<Question>();
  private readonly log: { entries: Entry[]; undone: Entry[] };
  private wasKnown: ReturnType<typeof certaintyIn> | undefined;

  constructor(log: { entries: Entry[]; undone: Entry[] }) {
    this.log = log;
  }

  add(entry: Entry): void {
    if (hasTrait(entry, "spoken")) {
      for (const [index, text] of (entry.questions ?? []).entries()) this.ask(entry, refOf(entry, index), text);
      this.close(this.named(entry.answered), entry);
    } else if (entry.kind === "dismissal") this.close(this.named(entry.dismisses), entry);
    else if (entry.kind === "ruling") this.close(this.named([entry.answers ?? ""]), entry);
    else if (entry.kind === "message" && !outerAgentOf(entry.by)) this.close(this.answeredBy(entry), entry);
  }

  /**
   * Links rulings and questions: a question's `answer` becomes the last ruling on it. Returns, for each such question,
   * all the rulings on it, among which `ChoiceBuilder.conflicts` looks for a conflict.
   */
  finish(rulings: Ruling[]): Choice[][] {
    const undone = new Map(
      this.log.undone.filter((entry) => entry.kind === "ruling").map((entry) => [refOf(entry, 0), entry]),
    );
    const takenBack = new Map(
      this.log.undone
        .filter((entry) => hasTrait(entry, "spoken"))
        .flatMap((turn) => (turn.questions ?? []).map((text, index) => [refOf(turn, index), text] as const)),
    );
    const answering = new Map<Question, Ruling[]>();
    for (const ruling of rulings) {
      // If R1 answered Q1 and R2 replaces R1, then R2 answers Q1. That holds even if R1 has since been undone.
      const chain = new Set([ruling.entry]);
      for (const entry of chain) for (const ref of replacedByRuling(entry)) chain.add(undone.get(ref) ?? entry);
      const refs = [...chain].flatMap(({ answers }) => answers ?? []);
      const inherited = ruling.retires.flatMap((old) => (old.kind === "ruling" && old.question) || []);
      const questions = new Set([...this.named(refs), ...inherited]);
      ruling.question = [...questions][0];
      const retired = ruling.retires.map((old) => (old.kind === "ruling" ? old.asked : undefined));
      const inUndoneTurn = refs.map((ref) => takenBack.get(ref) || WITHHELD_QUESTION);
      ruling.asked = ruling.question?.text ?? [...retired, ...inUndoneTurn].find(Boolean);
      for (const question of questions) {
        answering.set(question, [...(answering.get(question) ?? []), ruling]);
        question.answer = ruling.entry;
      }
    }
    return [...answering.values()];
  }

  private ask(entry: Spoken, ref: string, text: string): void {
    const blocked = entry.status === "blocked";
    let question = this.byGist.get(gistOf(text));
    // The same words after an answer are a new question, with a new label. After a dismissal they are a new question
    // only if the seat says that it is blocked; otherwise the question stays dismissed.
    if (!question || (question.answer && (question.answer.kind !== "dismissal" || blocked))) {
      question = { ...unlabelled(ref), text, entry, askers: [] };
      this.questions.push(question);
      this.byGist.set(gistOf(text), question);
    }
    this.byRef.set(ref, question);
    if (!question.askers.includes(entry.by)) question.askers.push(entry.by);
    const answer = entry.recommended?.find((each) => each.question === text)?.answer;
    if (answer) question.recommended = { answer, by: entry.by };
    if (!blocked) return;
    question.stopped ??= entry;
    this.awaited.add(question);
  }

  /**
   * The questions that a user's message answers. It lists them in `answers`. With no list, as in all that 0.1 stored, it
   * answers those on which a seat was blocked, provided that its writer had seen them: a teammate's clone may not have.
   */
  private answeredBy(message: Entry<"message">): Question[] {
    if (message.answers) return this.named(message.answers);
    return [...this.awaited].filter(({ stopped }) => {
      this.wasKnown ??= certaintyIn([...this.log.entries, ...this.log.undone]);
      return stopped && this.wasKnown(stopped, message);
    });
  }

  private named(refs: string[] = []): Question[] {
    return refs.flatMap((ref) => this.byRef.get(ref) ?? []);
  }

  private close(questions: Question[], entry: Question["answer"]): void {
    for (const question of questions) {
      question.answer ??= entry;
      this.awaited.delete(question);
    }
  }
}
