import { shortHash } from "../base/ids.ts";

/** A plan's text without what editors and git change on their own: a byte order mark, line endings, the last newline. */
export function plainPlan(text: string): string {
  return text
    .replace(/^\uFEFF/, "")
    .replace(/\r\n?/g, "\n")
    .trimEnd();
}

/** Names a plan's text for reviews and sign-offs. Ticking a task off does not change it. Part of the stored form. */
export function planHash(text: string): string {
  const unticked = plainPlan(text).replace(/^([ \t]*(?:[-*+]|\d{1,9}[.)])[ \t]+)\[[xX]\]/gm, "$1[ ]");
  return shortHash(unticked);
}
