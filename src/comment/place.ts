// Where in the plan a comment is: the lines that somebody means by `T4`, by `12-15`, or by words that they selected.

import { usageError } from "../base/errors.ts";
import { bf } from "../base/hints.ts";
import { plural } from "../base/text.ts";
import { readPlan, type Task, tasksIn } from "../plan/read.ts";
import { taskNamed } from "../session/load/current-plan.ts";
import type { Annotation } from "../transcript/entry.ts";
import { plainPlan } from "../transcript/plan-hash.ts";
import type { PlanEntry } from "../transcript/session.ts";

/** Lines of a plan, counted from 1: `{ line: 12, last: 15 }` is four lines. */
export interface Span {
  line: number;
  last: number;
}

/** How many characters of the plan are stored with a comment. */
const LONGEST_QUOTE = 2000;
/** `12`, `12-15` or `L12-L15`, with or without the plan's file in front. */
const LINES = /^(?:(?:\S*implementation-plan\.md)?:)?L?(\d+)(?:[-–]L?(\d+))?[:,]?$/i;
/** `T4`, `T2-T4`, or `2.1` in a plan that numbers its tasks so. A bare `4` is a line. */
const TASKS = /^(T\d+(?:\.\d+)*|\d+(?:\.\d+)+)(?:[-–](T?\d+(?:\.\d+)*))?[:,]?$/i;

/** Whether the first argument of `bf comment` says where the comment is, and so is not its first word. */
export function isPlace(word: string): boolean {
  return LINES.test(word) || TASKS.test(word);
}

/** One version of the plan, for placing comments in. */
export class PlanText {
  readonly hash: string;
  readonly lines: string[];
  private readonly body: string;
  private readonly tasks: Task[];

  constructor({ plan, body }: PlanEntry) {
    this.hash = plan;
    this.body = body;
    this.lines = plainPlan(body).split("\n");
    this.tasks = tasksIn(body);
  }

  /** The lines that `typed` names. It has passed `isPlace`. Throws if the plan has no such task or line. */
  named(typed: string): Span {
    const [, firstTask, lastTask = firstTask] = TASKS.exec(typed) ?? [];
    const [, firstLine, lastLine = firstLine] = LINES.exec(typed) ?? [];
    const ends =
      firstTask && lastTask
        ? [firstTask, lastTask].flatMap((id) => linesOf(taskNamed(readPlan(this.body), id)))
        : [Number(firstLine), Number(lastLine)];
    const span = { line: Math.min(...ends), last: Math.max(...ends) };
    if (this.has(span)) return span;
    throw usageError(
      "no-line",
      `There is no line ${span.line < 1 ? span.line : span.last}: the plan has ${plural(this.lines.length, "line")}.`,
      `${bf("comment")} alone opens the plan in your editor. If the comment starts with a number, put all of it in quotes.`,
    );
  }

  has({ line, last }: Span): boolean {
    return line >= 1 && line <= last && last <= this.lines.length;
  }

  textOf({ line, last }: Span): string {
    return this.lines.slice(line - 1, last).join("\n");
  }

  /**
   * The lines that have the words `selected`. Only letters and digits are compared, since a browser selects rendered
   * text: `Read in chunks` is found in `Read in **chunks**`. Of several places, the one nearest the line `near` is
   * taken. With no `near`, there is no telling which was meant.
   */
  find(selected: string, near?: number): Span | undefined {
    const bare = (text: string) => text.replace(/[^\p{L}\p{N}]/gu, "");
    const [wanted, lines] = [bare(selected), this.lines.map(bare)];
    const text = lines.join("");
    const lineAt = lines.flatMap((letters, index) => Array<number>(letters.length).fill(index + 1));
    const found: Span[] = [];
    for (let at = wanted ? text.indexOf(wanted) : -1; at >= 0; at = text.indexOf(wanted, at + wanted.length)) {
      found.push({ line: lineAt[at] ?? 0, last: lineAt[at + wanted.length - 1] ?? 0 });
    }
    if (near === undefined) return found.length === 1 ? found[0] : undefined;
    return found.sort((a, b) => Math.abs(a.line - near) - Math.abs(b.line - near))[0];
  }

  /** The text that a comment written below `last` is about: back to the start of its task, list item or paragraph. */
  textEndingAt(last: number): Span {
    const task = this.taskAround({ line: last, last });
    const opens = (line: number) => /^\s*(?:[-*+|]|\d+[.)])\s/.test(this.lines[line - 1] ?? "");
    let line = last;
    const isListed = () => (task ? line === task.line : opens(line));
    while (!isListed() && this.lines[line - 2]?.trim()) line -= 1;
    return { line, last };
  }

  /** The innermost task that has all of these lines. */
  taskAround({ line, last }: Span): (Span & { id: string }) | undefined {
    const spans = this.tasks.map((task) => ({ id: task.id, line: task.line, last: linesOf(task)[1] }));
    return spans.findLast((task) => task.line <= line && last <= task.last);
  }

  /** A comment as it is stored. With no `span` it is on the whole plan. `selected` narrows it to some of the words. */
  annotate(text: string, span?: Span, selected?: string): Annotation {
    const quote = selected || (span && this.textOf(span));
    const task = span && this.taskAround(span)?.id;
    return { text, plan: this.hash, ...span, task, quote: quote ? shortened(quote) : undefined };
  }
}

/** A task's first and last lines, with any tasks inside it. */
function linesOf({ line, source }: Task): [number, number] {
  return [line, line + source.split("\n").length - 1];
}

/** Cuts between words, since half a credential would not be recognised and masked. */
function shortened(quote: string): string {
  return quote.length <= LONGEST_QUOTE ? quote : `${quote.slice(0, LONGEST_QUOTE).replace(/(?<!\S)\S*$/, "")}…`;
}
