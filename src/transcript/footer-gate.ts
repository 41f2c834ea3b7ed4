import { objectEnd, REACH } from "./footer.ts";

/** The end of a text, where it could grow into what introduces a footer: blank space, marks, a fence, a label. */
const MAY_LEAD =
  /(?:[-\s*_=#:`~()<]|(?<=[`~]{3} ?)[a-z]\w*\b|(?<![`~]{3} ?)\b(?:footer|json)\b)*(?:\b[fj][a-z]{0,5})?$/i;
/** A brace that has, or may yet get, a first key. */
const MAY_OPEN = /\{(?=\s*["'“‘]?[\w -]{0,40}["'”’]?\s*(?::|\/|$))/g;
/** A line that opens, or may yet open, an edit block or a plan's tag. */
const MAY_EDIT = /^[ \t]*<(?:<{2,}|(?:\w+_)?plan>|\w*$(?![\s\S]))/im;

/**
 * Lets a message through as it streams, and holds back what may be its footer. That affects only the screen:
 * `splitFooter` decides what is stored. With `hasPlan` it also stops at the first edit of the plan.
 */
export class FooterGate {
  readonly #hasPlan: boolean;
  #held = "";
  #retryAt = 0;

  constructor(hasPlan = false) {
    this.#hasPlan = hasPlan;
  }

  /** Returns the text that is now safe to show. */
  push(chunk: string): string {
    const text = this.#held + chunk;
    const edit = this.#hasPlan && text.length >= this.#retryAt ? MAY_EDIT.exec(text)?.index : undefined;
    const safe = text.length < this.#retryAt ? 0 : safeLength(text.slice(0, edit));
    this.#held = text.slice(safe);
    // Long held text is read again only once it has grown by a share of itself, which keeps the whole linear.
    if (text.length >= this.#retryAt) this.#retryAt = this.#held.length > REACH ? this.#held.length * 1.25 : 0;
    return text.slice(0, safe);
  }
}

function safeLength(text: string): number {
  const object = [...text.matchAll(MAY_OPEN)].find(({ index }) => {
    const end = objectEnd(text, index);
    return !end || (/status/i.test(text.slice(index, end)) && text.length - end <= REACH);
  });
  const before = text.slice(0, object?.index);
  return before.length - (MAY_LEAD.exec(before.slice(-REACH))?.[0].length ?? 0);
}
