// A reply is masked when it is committed, which is after it has streamed. A pipe may end in a CI log, so what streams
// into one is masked as well. A secret is known by what stands around it, so the text goes out a paragraph at a time.
import { maskText } from "./mask.ts";

export class MaskedStream {
  private held = "";

  /** Returns the paragraphs that are now whole. */
  push(text: string): string {
    const end = text.lastIndexOf("\n\n") + 1;
    this.held += text.slice(0, end);
    // A private key may have a blank line after its header.
    const whole = end > 0 && !this.held.includes("PRIVATE KEY") ? this.flush() : "";
    this.held += text.slice(end);
    return whole;
  }

  /** Returns the rest. */
  flush(): string {
    const { text } = maskText(this.held);
    this.held = "";
    return text;
  }
}
