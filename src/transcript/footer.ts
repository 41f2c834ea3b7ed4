// Finds the footer: the JSON object that ends a message. Its place and its keys tell it from an object that the
// message is talking about. The rules are in docs/protocol.md.

import { jsonrepair } from "jsonrepair";
import { FENCE_MARK, fenceOf, mayWrap } from "./fence.ts";
import { type Fault, FOOTER_KEYS, type Footer, readFields } from "./footer-fields.ts";
import { entriesOf } from "./footer-values.ts";

export type { Fault, Footer };

export interface SplitMessage {
  body: string;
  footer?: Footer;
  /** What is wrong with the footer. One that is past reading has faults and no `footer`. */
  faults?: Fault[];
}

/** The most that is read before a footer's object, and after it, in characters. */
export const REACH = 200;
const MOST_OBJECTS = 200;
/** In characters. The time that a repair takes can grow with the square of this. */
const LONGEST_REPAIR = 40_000;

/** An object that is not part of other data: a brace and a first key, or as much of that as a cut-off message has. */
const OPENING =
  /\{(?=\s*(?:["'“‘]?[\w -]{1,40}["'”’]?\s*:|"status\b|\/[/*]|"\w*"?\s*$))(?<!(?:[[{(=]|["'}\]],|["']:)\s{0,80}\{)/g;
const STRING_OR_BRACE = /"[^"\\\n]*(?:\\.[^"\\\n]*)*"|“[^“”"\n]*[”"]|'(?<=[:,[{]\s?')[^'\n]*'|\\.|[{}]/gs;
/** What may introduce the object: a rule, a label, and a fence or other marks around it. */
const LEAD = new RegExp(
  [
    /(?:^[-*_=]{3,}\s+)?/,
    /(?<label>(?:^#{1,6} |^|(?<=[.!?] ))[*_]{0,2}(?:(?:json |status )?footer(?: \(?json\)?)?|json|status)[*_:]{0,5}\s*)?/,
    new RegExp(
      String.raw`(?:(?<fence>${FENCE_MARK}) ?(?<language>[a-z]\w*)?\s*|(?<wrap>\x60|\*\*|<!--\s*|<(?:footer|json|status)>\s*))?(?![\s\S])`,
    ),
  ]
    .map((part) => part.source)
    .join(""),
  "im",
);
const CLOSING_FENCE = new RegExp(String.raw`^\s*${FENCE_MARK}(?=\s|$)`);
const LAST_FENCES = /\s{0,9}(?:[`~]{3,9}\s{0,9}){1,2}$/;
const CLOSING_WRAP = /^\s*(?:`(?!`)|\*\*|-->|<\/\w+>)/;
/** What may follow a footer and says nothing: a full stop, a bracket too many, a rule. */
const LITTER = /^[.;}\]\u200b]{0,3}(?:\s*\n[-*_]{3,80})?$/;
const SENTENCE_END = /(?:[.!?…。！？][)"'”’*_`]*|[)>*`\p{Extended_Pictographic}]\ufe0f?|@[\w-]+| [-–—])$/u;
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
  let cutOff: SplitMessage | undefined;
  let passed = 0;
  // Findings in an object in the middle may be those of a first footer.
  let earlier = false;
  for (const { index: start } of [...message.matchAll(OPENING)].slice(-MOST_OBJECTS)) {
    if (start < passed) continue;
    const closed = objectEnd(message, start);
    // An object that closes too soon, before more keys, is as damaged as one that never does.
    const end =
      closed && /^[\s\]]*,\s*["{]|^\s*\]\s*\}/.test(message.slice(closed, closed + REACH)) ? undefined : closed;
    const ending = end || !(cutOff || GOES_ON.test(message.slice(start))) ? endingAt(message, start, end) : undefined;
    const split = ending && readEnding(ending, !end, expected);
    if (split && end) {
      const fault = { problem: "it has two footers, and only the last was read", slight: true };
      return earlier ? { ...split, faults: [...(split.faults ?? []), fault] } : split;
    }
    cutOff ??= split;
    passed = end ?? passed;
    earlier ||= message[start - 1] === "\n" && /"findings":\s*\[\s*[{"]/.test(message.slice(start, end));
  }
  return cutOff ?? { body: message };
}

/** What stands around an object that ends a message. */
interface Ending {
  /** The message before the object and whatever introduces it. */
  before: string;
  source: string;
  labelled: boolean;
  ownLine: boolean;
  /** The end of a fence around the whole document, inside which models often put the footer too. */
  outerFence: string;
  /** One last line of prose after the object. */
  remark: string;
}

/** Undefined for an object in the middle of the message, in a quotation or in code. */
function endingAt(message: string, start: number, closed: number | undefined): Ending | undefined {
  const end = closed ?? start + message.slice(start).trimEnd().replace(LAST_FENCES, "").length;
  let tail = message.slice(end).trimEnd();
  if (tail.trimStart().length > REACH) return undefined;

  const lead = LEAD.exec(message.slice(Math.max(0, start - REACH), start));
  const { label, fence, language, wrap } = lead?.groups ?? {};
  // A bare fence just before the object may be the end of a code block.
  const closesBlock = fence && !language && !label && !inBlock(message.slice(0, start)) && !CLOSING_FENCE.test(tail);
  const before = message.slice(0, start - (closesBlock ? 0 : (lead?.[0].length ?? 0)));
  const line = before.slice(before.lastIndexOf("\n") + 1).trim();
  if (line.startsWith(">") || (wrap && line !== "" && !label)) return undefined;

  if (wrap) tail = tail.replace(CLOSING_WRAP, "");
  if (tail && ((fence && !closesBlock) || !inBlock(before))) tail = tail.replace(CLOSING_FENCE, "");
  const outerFence = CLOSING_FENCE.exec(tail)?.[0] ?? "";
  if (outerFence && !wrapsDocument(before)) return undefined;
  tail = tail.slice(outerFence.length);
  const ownLine = line === "" || fence !== undefined;
  const remark = ownLine && LITTER.test(tail) ? "" : tail.trim();
  if (remark && (!ownLine || !/^[ \t\r]*\n/.test(tail) || /^[>#|]|[\n{}`]|footer/i.test(remark))) return undefined;
  return {
    before: before.trimEnd(),
    source: message.slice(start, end),
    labelled: !!label,
    ownLine,
    outerFence,
    remark,
  };
}

/** Undefined for an object that the message is talking about. */
function readEnding(ending: Ending, cutOff: boolean, expected: boolean): SplitMessage | undefined {
  const { before, source, ownLine, outerFence, remark } = ending;
  const entries = parse(source);
  let { footer, faults } = readFields(entries ?? []);
  const keys = entries?.map(([key]) => key.replace(/:.*/s, "")) ?? source.match(/\b\w+(?=["']?\s*:)/g) ?? [];
  const known = keys.filter((key) => FOOTER_KEYS.includes(key) && key !== "status");
  const damaged = cutOff || !entries;
  // "Footer" and "verdict" are the prompts' own names for it.
  const named = expected || ending.labelled || /\b(?:footer|verdict)\b[^.!?\n]{0,20}$/i.test(before.slice(-REACH));
  const endsSentence = ownLine ? /[:：][*_]*$/.test(before.slice(-REACH)) : !SENTENCE_END.test(before.slice(-REACH));

  if (damaged || !footer) {
    const opensAsOne = damaged && (footer || FOOTER_KEYS.some((key) => key.startsWith(keys[0] ?? " ")));
    const hasItsKeys = known.length > 0 && (known.length === keys.length || keys.includes("status"));
    if (!(opensAsOne || hasItsKeys) || (!named && (endsSentence || (remark && !damaged)))) return undefined;
    const problem = damaged ? "its footer is cut off, or is not JSON" : '"status" is not one of its three values';
    faults = [{ problem, words: source, damaged }];
  } else if (!named) {
    // With nothing but a status it may be any program's, and an example must never pass for agreement.
    const foreign = keys.length > 1 && footer.status === "blocked";
    if (known.length === 0 && (endsSentence || remark || foreign)) return undefined;
    if (endsSentence && ownLine && (remark || footer.status === "converged")) return undefined;
  }
  if (remark) faults.push(WORDS_FOLLOW);
  if (source.split(/"findings"\s*:/).length > 2) faults.push({ problem: 'it has "findings" twice', words: source });
  const body = [before + (outerFence && `\n${outerFence.trim()}`), remark].filter(Boolean).join("\n\n");
  return { body, ...(footer && { footer }), ...(faults.length > 0 && { faults }) };
}

/** The words may be a courtesy or a change of mind, and only the seat can say which. */
export const WORDS_FOLLOW: Fault = { problem: "more words follow its footer", slight: true };

/** Counts fences and does not pair them, because models nest them without making the outer one longer. */
function inBlock(text: string): boolean {
  return text.split("\n").filter(fenceOf).length % 2 === 1;
}

function wrapsDocument(text: string): boolean {
  const lines = text.split(/\n\s*/);
  return lines.some((line, index) => {
    const fence = fenceOf(line);
    return fence && mayWrap(fence) && /^#{1,2} /.test(lines[index + 1] ?? "");
  });
}

function parse(source: string): [string, unknown][] | undefined {
  // The repair misreads some valid strings, such as "{", and would drop the backslash of `\d` or `C:\src`.
  const json = source.replace(/\\(?:["'\\/bfnrt]|u[\da-fA-F]{4})|(\\)/g, (whole, lone) => (lone ? "\\\\" : whole));
  for (const mend of json.length > LONGEST_REPAIR ? [String] : [String, jsonrepair]) {
    try {
      const entries = entriesOf(JSON.parse(mend(json)));
      const [first] = entries;
      return entries.length === 1 && first?.[0] === "footer" ? entriesOf(first[1]) : first && entries;
    } catch {}
  }
  return undefined;
}
