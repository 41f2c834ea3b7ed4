// For a reply that has no footer: reads from its words who should speak next (`@codex`), and its vote for the lead
// (`Writer: claude`).
import { USER } from "./entry.ts";
import { fencedLines } from "./fence.ts";

/** Takes the place of code and quotations, so that the words on either side do not run together. */
const OMITTED = "\ufffc";
const CODE_SPAN = /(?<!`)(`{1,3})(?!`)(?:[^\n]|\n(?!\n)){1,500}?(?<!`)\1(?!`)/g;
/** Text in double or single quotes. The apostrophe of `don't` neither opens nor closes any. */
const QUOTED =
  /(?<!\w)"(?:[^"\n]|\n(?!\n)){1,1000}"|“[^“”]{1,1000}”|(?<![\p{L}\d])['‘](?:[^'‘’\n]|\b['’]\b){1,300}['’](?![\p{L}\d])/gu;
/** `Writer: claude`, or `**Writer vote:** @claude`. */
const VOTE = /(?<![a-z\d-])writer(?: vote)?[*_]{0,3} ?:[*_ \t]{0,8}@?([a-z][a-z\d-]{0,31})/gi;
/** `@codex`, but not in `a@codex.example` or `@codex/sdk`. */
const MENTION = /(?<![\p{L}\d/@\\=+]|\w[._-])@([a-z](?:-?[a-z\d]){0,31})(?![\p{L}\d@]|[-/._][\p{L}\d])/giu;

/** The reply without its code and quotations. A seat that quotes "over to @codex" is not passing the floor. */
function ownWords(body: string): string {
  const lines = body.split(/\r\n?|\n/);
  const fenced = fencedLines(lines);
  let inList = false;
  // An indented line is code if it follows a blank line or other such code, and is not inside a list.
  let mayBeCode = true;
  const own = lines.map((line, index) => {
    if (line.trim() === "") {
      mayBeCode = true;
      return "";
    }
    const indented = /^(?: {4}|\t)/.test(line);
    if (!indented) inList = /^ *(?:[-*+]|\d+[.)]) /.test(line) || (inList && line.startsWith(" "));
    mayBeCode &&= indented && !inList;
    return mayBeCode || fenced[index] || /^\s*(?:[-*+] +)?>/.test(line) ? OMITTED : line;
  });
  return own.join("\n").replace(CODE_SPAN, OMITTED).replace(QUOTED, OMITTED);
}

/** The last line of a reply, if that is a question. */
export function closingQuestion(body: string): string | undefined {
  const text = body.slice(body.trimEnd().lastIndexOf("\n") + 1).trim();
  return /[?？؟][*_]{0,3}$/.test(text) ? text : undefined;
}

/** `next` is the last other seat, or the user, that the reply mentions. A vote counts only if it is the reply's last words. */
export function readProse(body: string, seats: string[], self: string): { next?: string; writer?: string } {
  const words = ownWords(body).trimEnd();
  const vote = [...words.matchAll(VOTE)].at(-1);
  const closing = vote && /^[\s*_.!)\]]*$/.test(words.slice(vote.index + vote[0].length));
  const writer = seats.find((seat) => closing && seat === vote[1]?.toLowerCase());
  const next = [...words.replace(VOTE, OMITTED).matchAll(MENTION)]
    .map(([, name = ""]) => name.toLowerCase())
    .findLast((name) => name !== self && (name === USER || seats.includes(name)));
  return { ...(next && { next }), ...(writer && { writer }) };
}
