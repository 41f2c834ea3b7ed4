// A turn is several messages, with tool calls between them. Some are notes on the way, such as "Let me check the
// tests.", and the others are the reply. This file drops the notes, and reads the reply's footers as one.

import type { Message } from "../../agents/agent.ts";
import { nonEmpty } from "../../base/lists.ts";
import type { TaskName } from "../../session/events.ts";
import type { Content } from "../../transcript/entry.ts";
import { FENCE_MARK } from "../../transcript/fence.ts";
import { type Fault, type Footer, splitFooter, WORDS_FOLLOW } from "../../transcript/footer.ts";

/** In characters. `SHORT_NOTE` is a sentence or two, and `LONG_NOTE` a full paragraph. */
export const SHORT_NOTE = 200;
const LONG_NOTE = 600;
/** A heading, table row, quotation, code fence or edit block. A message with one of these is never a note. */
const BLOCK = new RegExp(String.raw`^[ \t]*(?:#{1,6} |[|>]|${FENCE_MARK}|<{5}|={3})`, "m");
const LIST_ITEM = /^[ \t]*(?:[-*+]|\d+[.)]) /m;
/** `path:line`, which is how a seat backs a claim. */
const EVIDENCE = /\w\.[a-z]\w{0,5}:\d/;

export interface SeatReply {
  /** The messages that are not notes, each without its footer. Last come any words that a footer could not hold. */
  parts: string[];
  /** The same, as one text. */
  body: string;
  /** What the turn's footers say together. */
  footer?: Footer;
  faults: Fault[];
}

/** The fields that an entry has whatever kind of turn it records, such as `status`, `decisions` and `body`. */
export type CommonFields = Omit<Content<"outcome">, "kind">;

export function paragraphs(texts: string[]): string {
  return texts.filter((text) => text.trim() !== "").join("\n\n");
}

/**
 * Whether a message is a note. `answer` is the longest message of the turn's reply, if that is known.
 *
 * A note is plain prose with no footer, and is `interim`: a tool call follows it, or the CLI calls it commentary.
 * - A short paragraph that cites no `path:line` needs nothing more.
 * - Other prose must be called commentary, or be shorter than `answer`. Otherwise it may itself be the answer.
 * - A list, or a long text, must be both.
 */
export function isNote({ text, interim }: Message, answer = ""): boolean {
  const words = text.trim();
  if (!interim || BLOCK.test(words) || splitFooter(words).body !== words) return false;
  const [isCommentary, isShorterThanAnswer] = [interim === "commentary", words.length < answer.length];
  if (words.length > LONG_NOTE || LIST_ITEM.test(words)) return isCommentary && isShorterThanAnswer;
  return (
    isCommentary ||
    isShorterThanAnswer ||
    (words.length <= SHORT_NOTE && !/\n\s*\n/.test(words) && !EVIDENCE.test(words))
  );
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
  if (footer) faults.push(...misplacedKeys(footer, task));
  const unread = faults.flatMap(({ words }) => words ?? []);
  const parts = [...split.map(({ body }) => body), paragraphs(unread)].filter((text) => text.trim() !== "");
  return { parts, body: paragraphs(parts), footer, faults };
}

export function raisesFindings(task: TaskName): boolean {
  return task === "review" || task === "footer" || task === "inspect";
}

/**
 * A fault for each objection under a key that this kind of turn does not record, such as "findings" in a debate. The
 * fault carries the objection's words, so that they end up in the entry's body and are not lost.
 */
function misplacedKeys(footer: Footer, task: TaskName): Fault[] {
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
 * Joins two footers of one turn. The later adds to the earlier's lists, and replaces an item that both have. It cannot
 * take back a finding, or turn "continuing" into "converged". Only the later footer's `accept` counts.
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
