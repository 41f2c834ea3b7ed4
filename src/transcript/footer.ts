// Finds the footer: the JSON object that ends a message, bare or fenced, and has one of the three statuses. Any other
// object is the message's own content, and stays in it. The rules are in docs/protocol.md.

import { jsonrepair } from "jsonrepair";
import { FENCE_MARK, fenceOf } from "./fence.ts";
import { type Fault, FOOTER_KEYS, type Footer, readFields } from "./footer-fields.ts";
import { STATUSES } from "./schema.ts";

export type { Fault, Footer };

interface SplitMessage {
  body: string;
  footer?: Footer;
  /** What is wrong with the footer. One that is past reading has faults and no `footer`. */
  faults?: Fault[];
}

/** A line after the footer may be a courtesy or a change of mind, and only the seat can say which. */
export const WORDS_FOLLOW: Fault = { problem: "more words follow its footer", slight: true };

/** The most that is read before a footer's object, and after it, in characters. */
export const REACH = 200;
const MOST_OBJECTS = 200;
/** In characters. The time that a repair takes can grow with the square of this. */
const LONGEST_REPAIR = 40_000;

/** A brace that starts a line, or follows a fence, a label or the end of a sentence, and is not inside other data. */
const OPENING = new RegExp(
  String.raw`(?<=^[ \t]*|${FENCE_MARK}\w* ?|(?:[.!?…。！？—]|footer[^\n{]{1,12}) ?)(?<!(?:[[{(=]|["'}\]],|["']:)\s{0,80})\{`,
  "gim",
);
const STRING_OR_BRACE = /"[^"\\\n]*(?:\\.[^"\\\n]*)*"|“[^“”"\n]*[”"]|'(?<=[:,[{]\s?')[^'\n]*'|\\.|[{}]/gs;
/** What may introduce the object: a rule, the label `Footer`, and a fence. */
const LEAD = new RegExp(
  String.raw`(?:^[-*_=]{3,}\s+)?(?<label>(?:^|(?<=[.!?] ))[#*_ ]*footer(?: \(json\))?[*_:]*\s*)?(?:(?<fence>${FENCE_MARK}) ?(?:[a-z]\w*)?\s*)?(?![\s\S])`,
  "im",
);
const CLOSING_FENCE = new RegExp(String.raw`^\s*${FENCE_MARK}(?=\s|$)`);
/** After an object that never closes, this shows that the message went on, so it was not cut off there. */
const GOES_ON = /\n\s*\n[ \t]*[^\s"'{}[\]`~]|\n#|(?:```|~~~)\s*\n\s*[^\s`~]/;

/** Where the object that opens at `start` closes, if it does. */
export function objectEnd(text: string, start: number): number | undefined {
  let depth = 0;
  for (const { 0: token, index } of text.slice(start).matchAll(STRING_OR_BRACE)) {
    if (token === "{") depth += 1;
    else if (token === "}" && --depth === 0) return start + index + 1;
  }
  return undefined;
}

/**
 * Parts a message's words from the footer that ends it. With no footer, the body is the whole message. `expected`
 * says that the seat was asked for a footer alone, so that no words can present it as an example.
 */
export function splitFooter(message: string, expected = false): SplitMessage {
  for (const { index: start } of [...message.matchAll(OPENING)].slice(-MOST_OBJECTS).reverse()) {
    const closed = objectEnd(message, start);
    // An object that closes too soon, before more keys, is as damaged as one that never does.
    const end = /^[\s\]]*,\s*["{]|^\s*\]\s*\}/.test(message.slice(closed ?? 0)) ? undefined : closed;
    const split = end || !GOES_ON.test(message.slice(start)) ? footerAt(message, start, end, expected) : undefined;
    if (!split) continue;
    if (!/^\{\s*"status"[^`]*?"findings":\s*\[\s*[{"]/m.test(split.body)) return split;
    const twice = { problem: "it has two footers, and only the last was read", slight: true };
    return { ...split, faults: [...(split.faults ?? []), twice] };
  }
  return { body: message };
}

/** Reads the object at `start` as a footer, unless it is in the middle of the message or the message is about it. */
function footerAt(
  message: string,
  start: number,
  end: number | undefined,
  expected: boolean,
): SplitMessage | undefined {
  const source = end ? message.slice(start, end) : message.slice(start).replace(/[\s`~]{1,20}$/, "");
  const tail = end ? message.slice(end) : "";
  if (tail.trim().length > REACH) return undefined;
  const lead = LEAD.exec(message.slice(Math.max(0, start - REACH), start));
  // A fence just before the object may be the end of a code block. Models nest fences, so they are counted, not paired.
  const fences = message.slice(0, start).split("\n").filter(fenceOf).length;
  const isFenced = lead?.groups?.fence && (lead.groups.label || fences % 2 === 1 || CLOSING_FENCE.test(tail));
  const before = message.slice(0, start - (isFenced || !lead?.groups?.fence ? (lead?.[0].length ?? 0) : 0)).trimEnd();
  // Only stray signs, or one last line of prose, may follow.
  const after = (isFenced ? tail.replace(CLOSING_FENCE, "") : tail).replace(/^[.;}\]]*(?:\s*\n[-*_]{3,})?/, "");
  const remark = after.trim();
  if (remark && (!/^[ \t\r]*\n/.test(after) || /^[>#|<]|[\n{}`]|footer/i.test(remark))) return undefined;

  const fields = end ? parse(source) : undefined;
  const keys = Object.keys(fields ?? {}).filter((key) => key !== "status");
  let { footer, faults } = readFields(fields ?? {});
  // After a colon, an object may be an example, and an example must never pass for agreement.
  const isNamed =
    expected || /\b(?:footer|verdict)\b[^.!?\n]{0,20}$/i.test(before.slice(-REACH)) || lead?.groups?.label;
  const mayBeExample = !isNamed && /[:：][*_]*$/.test(before.slice(-REACH));
  if (!footer) {
    // With no status, only answers to findings show that an object is a footer.
    const lacksStatus = fields && /"responses"[^}]*"F\d/.test(source);
    if (mayBeExample || fields?.status || !(lacksStatus || opensAsFooter(source, !end))) return undefined;
    const problem = lacksStatus ? 'its footer has no "status"' : "its footer is cut off, or is not JSON";
    faults = [{ problem, words: source, damaged: !lacksStatus }];
  } else if (!isNamed) {
    // With no other key of a footer's, `{"status": "blocked", "user": 4}` may be any program's.
    const isBare = !keys.some((key) => FOOTER_KEYS.includes(key));
    // So may one that is all the text under a heading.
    const isContent = footer.status === "blocked" || /^#{1,6} .*(?![\s\S])/m.test(before.slice(-REACH));
    if (isBare && (mayBeExample || remark || (keys.length > 0 && isContent))) return undefined;
    if (mayBeExample && (remark || footer.status === "converged")) return undefined;
  }
  if (remark) faults.push(WORDS_FOLLOW);
  if (source.split(/"findings"\s*:/).length > 2) faults.push({ problem: 'it has "findings" twice', words: source });
  const body = [before, remark].filter(Boolean).join("\n\n");
  return { body, ...(footer && { footer }), ...(faults.length > 0 && { faults }) };
}

/** Whether text that is not whole JSON starts with a key of the footer and has a status, or is cut off before that. */
function opensAsFooter(source: string, isCutOff: boolean): boolean {
  const letters = source.toLowerCase().replace(/[^a-z]/g, "");
  const statuses = STATUSES.map((status) => `status${status}`);
  if (isCutOff && letters !== "" && statuses.some((status) => status.startsWith(letters))) return true;
  return FOOTER_KEYS.some((key) => letters.startsWith(key)) && statuses.some((status) => letters.includes(status));
}

function parse(source: string): Record<string, unknown> | undefined {
  // The repair misreads some valid strings, such as "{", and would drop the backslash of `\d` or `C:\src`.
  const json = source.replace(/\\(?:["'\\/bfnrt]|u[\da-fA-F]{4})|(\\)/g, (whole, lone) => (lone ? "\\\\" : whole));
  for (const mend of json.length > LONGEST_REPAIR ? [String] : [String, jsonrepair]) {
    try {
      const value = JSON.parse(mend(json), tidy);
      return Array.isArray(value) ? undefined : (value ?? {});
    } catch {}
  }
  return undefined;
}

/** For `JSON.parse`: trims texts, puts keys in lower case, and leaves out what says nothing, such as `null` or `[]`. */
function tidy(_: string, value: unknown): unknown {
  if (typeof value === "string") return value.trim() || undefined;
  if (typeof value !== "object" || value === null) return value || undefined;
  if (Object.keys(value).length === 0) return undefined;
  // Where a list lacked its `]`, the repair has put the keys after it inside it, as `key, ":", value`.
  if (Array.isArray(value) && value.includes(":")) throw new SyntaxError("A list is not closed.");
  if (Array.isArray(value)) return value.filter((each) => each !== undefined);
  return Object.fromEntries(Object.entries(value).map(([key, field]) => [key.trim().toLowerCase(), field]));
}
