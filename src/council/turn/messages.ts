// A turn is several messages with tool calls between. This tells the notes on the way from the reply.

import type { Message } from "../../agents/agent.ts";
import { nonEmpty } from "../../base/lists.ts";
import type { TaskName } from "../../session/events.ts";
import { FENCE_MARK } from "../../transcript/fence.ts";
import { type Fault, type Footer, splitFooter, WORDS_FOLLOW } from "../../transcript/footer.ts";

/** In characters: a sentence or two, and a full paragraph. */
export const SHORT_NOTE = 200;
const LONG_NOTE = 600;
/** A heading, table row, quotation, fence or edit block: what a document has and a remark has not. */
const BLOCK = new RegExp(String.raw`^[ \t]*(?:#{1,6} |[|>]|${FENCE_MARK}|<{5}|={3})`, "m");
const LIST_ITEM = /^[ \t]*(?:[-*+]|\d+[.)]) /m;
/** `path:line`, which is how a seat backs a claim. */
const EVIDENCE = /\w\.[a-z]\w{0,5}:\d/;

export interface SeatReply {
  /** The messages that are not notes, in order, each without its footer; then any words that a footer could not hold. */
  parts: string[];
  /** The same, as one text. */
  body: string;
  /** What the turn's footers say together. */
  footer?: Footer;
  faults: Fault[];
}

export function paragraphs(texts: string[]): string {
  return texts.filter((text) => text.trim() !== "").join("\n\n");
}

/**
 * Only an interim message of prose with no footer can be a note. A short paragraph that cites no line always is one.
 * Other prose is one if the CLI says so, or if the turn has a longer `answer`: else it may be the answer, and the rest
 * a remark. A list, or a long text, takes both.
 */
export function isNote({ text, interim }: Message, answer = ""): boolean {
  const words = text.trim();
  if (!interim || BLOCK.test(words) || splitFooter(words).body !== words) return false;
  const [isLabelled, isOutweighed] = [interim === "commentary", words.length < answer.length];
  if (words.length > LONG_NOTE || LIST_ITEM.test(words)) return isLabelled && isOutweighed;
  return isLabelled || isOutweighed || (words.length <= SHORT_NOTE && !/\n\s*\n/.test(words) && !EVIDENCE.test(words));
}

/** The messages that make up the reply. */
export function withoutNotes(messages: Message[]): Message[] {
  const bodies = messages.filter((message) => !isNote(message)).map(({ text }) => splitFooter(text).body.trim());
  const longest = bodies.reduce((a, b) => (b.length > a.length ? b : a), "");
  // A turn that ends with a footer alone, or with nothing, gave its answer before its last tool call.
  const answer = longest === "" ? messages.findLast((message) => isNote(message)) : undefined;
  return messages.filter((message) => message === answer || !isNote(message, longest));
}

export function readMessages(messages: Message[], task: TaskName): SeatReply {
  const split = withoutNotes(messages).map(({ text }) => splitFooter(text, task === "footer"));
  const footers = split.flatMap(({ footer }) => footer ?? []);
  const footer = footers.length > 0 ? footers.reduce(mergeFooters) : undefined;
  const faults = split.flatMap((message) => message.faults ?? []);
  if (footer && !split.at(-1)?.footer) faults.push(WORDS_FOLLOW);
  if (footer?.status !== footers.at(-1)?.status && !footer?.findings?.some(({ severity }) => severity !== "minor")) {
    faults.push({ problem: "it has two footers, and they disagree" });
  }
  if (footer) faults.push(...misplaced(footer, task));
  const unread = faults.flatMap(({ words }) => words ?? []);
  const parts = [...split.map(({ body }) => body), paragraphs(unread)].filter((text) => text.trim() !== "");
  return { parts, body: paragraphs(parts), footer, faults };
}

export function raisesFindings(task: TaskName): boolean {
  return task === "review" || task === "footer" || task === "inspect";
}

/** Objections in a list that this kind of turn does not record. */
function misplaced(footer: Footer, task: TaskName): Fault[] {
  const { findings = [], responses = [] } = footer;
  const lists: Record<string, unknown[] | undefined> = {
    ...(raisesFindings(task) ? { responses: responses.filter(({ action }) => action === "disputed") } : { findings }),
    ...(task !== "inspect" && { tasks: footer.tasks, unasked: footer.unasked }),
  };
  return Object.entries(lists).flatMap(([key, items = []]) =>
    items.map((item) => ({
      problem: `"${key}" is not a key of this footer`,
      words: `${key}: ${JSON.stringify(item)}`,
    })),
  );
}

/** The reply to a task that takes no footer. One that is nothing but a footer is kept as it came. */
export function replyWithoutFooter(messages: Message[]): string {
  return readMessages(messages, "handoff").body || paragraphs(messages.map(({ text }) => text));
}

/**
 * A later footer adds to an earlier one, and corrects it item by item. It cannot take back a finding or turn an
 * objection into agreement, and only its own `accept` closes anything.
 */
function mergeFooters(earlier: Footer, later: Footer): Footer {
  const objected = later.status === "converged" && earlier.status !== "converged";
  return {
    ...earlier,
    ...later,
    ...(objected && { status: "continuing", summary: earlier.summary }),
    decisions: union(earlier.decisions, later.decisions, ({ choice }) => choice),
    questions: union(earlier.questions, later.questions, (question) => question),
    recommended: union(earlier.recommended, later.recommended, ({ question }) => question),
    answered: union(earlier.answered, later.answered, (label) => label),
    findings: union(earlier.findings, later.findings, ({ severity, title }) => `${severity} ${title}`),
    responses: union(earlier.responses, later.responses, ({ finding }) => finding),
    tasks: union(earlier.tasks, later.tasks, ({ task, verdict }) => `${task} ${verdict}`),
    unasked: union(earlier.unasked, later.unasked, (change) => change),
    accept: later.accept,
  };
}

function union<T>(earlier: T[] = [], later: T[] = [], keyOf: (item: T) => string): T[] | undefined {
  const repeated = new Set(later.map(keyOf));
  const items = [...earlier.filter((item) => !repeated.has(keyOf(item))), ...later];
  return nonEmpty(items);
}
