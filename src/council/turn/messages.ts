// A turn is several messages, with tool calls between them. This file sorts them by what the CLI says of each, and reads
// their footers as one. Nothing is judged by its length or its wording.

import type { Message } from "../../agents/agent.ts";
import type { TaskName } from "../../session/events.ts";
import type { Content } from "../../transcript/entry.ts";
import { FENCE_MARK } from "../../transcript/fence.ts";
import { type Fault, type Footer, splitFooter, WORDS_FOLLOW } from "../../transcript/footer.ts";

/** A line of a list, heading, table, quotation, code block or edit block. */
const STRUCTURE = new RegExp(String.raw`^[ \t]*(?:(?:[-*+]|\d+[.)]|#{1,6}) |[|><]|${FENCE_MARK})`, "m");

export interface SeatReply {
  /** The messages that are kept, each without its footer. Last come any words that a footer could not hold. */
  parts: ReplyPart[];
  /** What the turn's footers say together. */
  footer?: Footer;
  faults: Fault[];
}

/** A part `isEarlier` if the seat went on to call a tool, and to say more. */
export interface ReplyPart {
  text: string;
  isEarlier: boolean;
}

/** The fields that an entry has whatever kind of turn it records, such as `status`, `decisions` and `body`. */
export type CommonFields = Omit<Content<"outcome">, "kind">;

/** Joins the texts that are not blank, with an empty line between them. */
export function paragraphs(texts: (string | false | undefined)[]): string {
  return texts.filter((text) => text && text.trim() !== "").join("\n\n");
}

/**
 * A note is a message that the CLI labels as commentary, such as "I'll read the loader first." It is shown live, and not
 * recorded. One with `STRUCTURE` or a footer is kept in spite of its label. Codex gives that label to what it says before
 * a tool call, so a list of findings, a plan or an edit can have it too, with a final message of only "Done."
 */
export function isNote({ text, interim }: Message): boolean {
  return interim === "commentary" && !STRUCTURE.test(text) && splitFooter(text).body === text;
}

/** The messages that make up the reply. A turn that has no other words gave its answer in its last note. */
export function withoutNotes(messages: Message[]): Message[] {
  const hasWords = messages.some((message) => !isNote(message) && splitFooter(message.text).body.trim() !== "");
  const answer = hasWords ? undefined : messages.findLast(isNote);
  return messages.filter((message) => message === answer || !isNote(message));
}

export function readMessages(messages: Message[], task: TaskName): SeatReply {
  const isFooterAlone = task === "footer";
  const split = withoutNotes(messages).map(({ text, interim }) => ({ ...splitFooter(text, isFooterAlone), interim }));
  const footers = split.flatMap(({ footer }) => footer ?? []);
  const footer = footers.length > 0 ? footers.reduce(mergeFooters) : undefined;
  const faults = split.flatMap((message) => message.faults ?? []);
  if (footer && !split.at(-1)?.footer) faults.push(WORDS_FOLLOW);
  // `mergeFooters` overrules a last "converged". A serious finding shows which was meant, and otherwise it is unclear.
  if (footer?.status !== footers.at(-1)?.status && !footer?.findings?.some(({ severity }) => severity !== "minor")) {
    faults.push({ problem: "it has two footers, and they disagree" });
  }
  if (footer) faults.push(...misplacedKeys(footer, task));
  const spoken = split.filter(({ body }) => body.trim() !== "");
  const parts = spoken.map((message) => ({
    text: message.body,
    isEarlier: message.interim !== undefined && !message.footer && message !== spoken.at(-1),
  }));
  const unread = paragraphs(faults.flatMap(({ words }) => words ?? []));
  return { parts: unread ? [...parts, { text: unread, isEarlier: false }] : parts, footer, faults };
}

/** The parts as an entry stores them. */
export function wordsToStore(parts: ReplyPart[]): Pick<CommonFields, "body" | "earlier"> {
  const textOf = (wanted: boolean) =>
    paragraphs(parts.flatMap(({ text, isEarlier }) => (isEarlier === wanted ? text : [])));
  return { body: textOf(false), earlier: textOf(true) || undefined };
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
  const texts = readMessages(messages, "handoff").parts.map(({ text }) => text);
  return paragraphs(texts) || paragraphs(messages.map(({ text }) => text));
}

/**
 * Joins two footers of one turn. The later adds to the earlier's lists, so it cannot take back a finding, and it cannot
 * turn "continuing" into "converged". Only the later footer's `accept` counts.
 */
function mergeFooters(earlier: Footer, later: Footer): Footer {
  const objected = later.status === "converged" && earlier.status !== "converged";
  const lists = Object.entries(earlier).flatMap(([key, items]) => {
    const all = Array.isArray(items) && [...items, ...(later[key as keyof Footer] ?? [])];
    return all ? [[key, [...new Map(all.map((item) => [JSON.stringify(item), item])).values()]]] : [];
  });
  const kept = objected && { status: "continuing", summary: earlier.summary };
  return { ...earlier, ...later, ...Object.fromEntries(lists), ...kept, accept: later.accept };
}
