// The pieces of a rendered page. Text from a user, seat or reviewer goes through `inline` or `block`, so that it cannot add
// a heading, hide the rest of the page in a comment, or leave a code block open.
import { escapeControls, fenced, quote } from "../../base/text.ts";
import { type Entry, entryPath } from "../entry.ts";

/** One line of text with its code spans kept and every other piece of Markdown or HTML made literal. */
export function inline(text: string): string {
  return escapeControls(text.replace(/\s+/g, " ").trim())
    .split(/((?<!`)`[^`]+`(?!`))/)
    .map((part, index) => (index % 2 === 1 ? part : part.replace(/[\\`*_[\]<>|~&#]/g, "\\$&")))
    .join("")
    .replace(/^([-+=]|\d{1,9}(?=[.)] ))/, (mark) => (/\d/.test(mark) ? `${mark}\\` : `\\${mark}`));
}

/** Text as a quotation. Text with `<details>` or `<!--` is shown as code, since it could hide the rest of the page. */
export function block(text: string): string {
  const safe = escapeControls(text);
  const risky = /<(?:[!?]|\/?(?:details|script|style|textarea|title|xmp|plaintext|blockquote|table|div|h\d)\b)/i;
  return risky.test(safe) ? fenced(safe) : quote(safe);
}

/** Indents text so that it is part of the list item above it. */
export function indented(text: string): string {
  return text.replace(/^(?=.)/gm, "  ");
}

export function turnLink(entry: Entry): string {
  return entry.abridged ? `turn ${entry.seq}` : `[turn ${entry.seq}](${entryPath(entry)})`;
}

/** A heading over `items`, or over the text `empty` if there are none. */
export function section(heading: string, items: string[], empty: string): string {
  return `## ${heading}\n\n${items.length > 0 ? items.join("\n").trimEnd() : empty}`;
}

/**
 * A page as it is saved in the repository. It quotes people's own Markdown, which prettier would want to change, so all
 * below the title is marked for prettier to leave alone. The marks do not show when the page is rendered.
 */
export function asFile(text: string): string {
  return `${text.replace("\n\n", "\n\n<!-- prettier-ignore-start -->\n\n")}\n<!-- prettier-ignore-end -->\n`;
}

/** Joins the parts of a page, leaving out those that are empty. */
export function page(parts: (string | false | undefined)[]): string {
  return `${parts.filter(Boolean).join("\n\n")}\n`;
}
