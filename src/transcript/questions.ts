// What the seats have asked the user, and how each question was closed.
import { type Entry, outerAgentOf, refOf } from "./entry.ts";
import { hasTrait } from "./kinds.ts";
import { certaintyIn } from "./knowledge.ts";
import type { Choice, Question, Ruling, Spoken } from "./session.ts";

/** Seats repeat a question or decision from turn to turn; the same words count once. */
export function gistOf(text: string): string {
  return text.toLowerCase().replace(/\s+/g, " ").trim().replace(/[.?]$/, "");
}

/** The refs of all that a ruling's entry names as replaced. */
export function replacedByRuling({ supersedes, replaces = [] }: Entry<"ruling">): string[] {
  return supersedes ? [refOf({ id: supersedes }, 0), ...replaces] : replaces;
}

/** Folds entries, in replay order. */
export class QuestionBuilder {
  readonly questions: Question[] = [];
  /** A question that was asked several times is here under each of its refs. */
  private readonly byRef = new Map<string, Question>();
  private readonly byGist = new Map<string, Question>();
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

  /** Gives each question the ruling that answers it now. Returns, for each, all the rulings that set out to. */
  finish(rulings: Ruling[]): Choice[][] {
    const undone = new Map(
      this.log.undone.filter((entry) => entry.kind === "ruling").map((entry) => [refOf(entry, 0), entry]),
    );
    const answering = new Map<Question, Ruling[]>();
    for (const ruling of rulings) {
      // A replacement takes over the question, even from a ruling that has since been undone.
      const chain = new Set([ruling.entry]);
      for (const entry of chain) for (const ref of replacedByRuling(entry)) chain.add(undone.get(ref) ?? entry);
      const refs = [...chain].flatMap(({ answers }) => answers ?? []);
      const inherited = ruling.retires.flatMap((old) => (old.kind === "ruling" && old.question) || []);
      const questions = new Set([...this.named(refs), ...inherited]);
      ruling.question = [...questions][0];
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
    // Asking again after an answer is a new question. One that was dismissed returns only if it stops the council.
    if (!question || (question.answer && (question.answer.kind !== "dismissal" || blocked))) {
      question = { ref, label: `Q${this.questions.length + 1}`, text, entry, askers: [] };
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

  /** The user's next message answers the questions that stopped the council, unless it was written without them. */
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
