// A reply is masked when it is committed, which is after it has streamed. A pipe may end in a CI log, so what streams
// into one is masked as well. For that, a word that may be the start of a secret waits for its end.
import { maskText } from "./mask.ts";

/** How many of the characters already sent can tell that the next word is a secret, as `--password ` does. */
const CONTEXT = 300;
/** A word that need not wait: one of a few letters, such as `Yes.`, or one in a script that no secret uses. */
const PLAIN_WORD = /^(?:[A-Za-z]{0,8}[.,!?]?|.*\P{ASCII})$/u;
/** The start of a secret that has spaces: a private key, or `PASSPHRASE="blue moon` on a line that is not finished. */
const LONG_SECRET = /-----BEGIN|=["'][^\n]{0,300}$/;

export class MaskedStream {
  private sent = "";
  private held = "";

  /** Returns what can go out now. After `It sends ghp_x7`, that is `It sends `. */
  push(text: string): string {
    this.held += text;
    if (LONG_SECRET.test(this.held)) return "";
    const all = this.sent + this.held;
    const lastWord = all.slice(Math.max(all.lastIndexOf(" "), all.lastIndexOf("\n")) + 1);
    return this.send(Math.max(0, this.held.length - (PLAIN_WORD.test(lastWord) ? 0 : lastWord.length)));
  }

  /** Returns the rest. */
  flush(): string {
    return this.send(this.held.length);
  }

  private send(length: number): string {
    const all = this.sent + this.held.slice(0, length);
    const { text } = maskText(all, this.sent.length);
    this.sent = all.slice(-CONTEXT);
    this.held = this.held.slice(length);
    return text;
  }
}
