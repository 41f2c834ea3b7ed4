// Somebody's words on a rendered page stay words: they cannot add a heading, hide what follows, or run on.
import { fenced, harmless, quote } from "../../base/text.ts";
import { type Entry, entryPath } from "../entry.ts";

/** One line of text with its code spans kept and every other piece of Markdown or HTML made literal. */
export function inline(text: string): string {
  return harmless(text.replace(/\s+/g, " ").trim())
    .split(/((?<!`)`[^`]+`(?!`))/)
    .map((part, index) => (index % 2 === 1 ? part : part.replace(/[\\`*_[\]<>|~&#]/g, "\\$&")))
    .join("")
    .replace(/^([-+=]|\d{1,9}(?=[.)] ))/, (mark) => (/\d/.test(mark) ? `${mark}\\` : `\\${mark}`));
}

/** A quotation. Raw HTML would outlive one in a browser, so text that has any is shown as code instead. */
export function block(text: string): string {
  const safe = harmless(text);
  const risky = /<(?:[!?]|\/?(?:details|script|style|textarea|title|xmp|plaintext|blockquote|table|div|h\d)\b)/i;
  return risky.test(safe) ? fenced(safe) : quote(safe);
}

export function indented(text: string): string {
  return text.replace(/^(?=.)/gm, "  ");
}

export function turnLink(entry: Entry): string {
  return `[turn ${entry.seq}](${entryPath(entry)})`;
}

export function section(heading: string, items: string[], empty: string): string {
  return `## ${heading}\n\n${items.length > 0 ? items.join("\n").trimEnd() : empty}`;
}

export function page(parts: (string | false | undefined)[]): string {
  return `${parts.filter(Boolean).join("\n\n")}\n`;
}
