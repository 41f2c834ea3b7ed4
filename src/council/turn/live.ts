import type { AgentEvent, Message } from "../../agents/agent.ts";
import { oneLine } from "../../base/text.ts";
import type { CouncilEvent, TaskName } from "../../session/events.ts";
import { splitFooter } from "../../transcript/footer.ts";
import { FooterGate } from "../../transcript/footer-gate.ts";
import { isNote, paragraphs, SHORT_NOTE, withoutNotes } from "./messages.ts";

/** The tasks whose reply the user reads as it arrives. For the others, such as `write`, only a word count is shown. */
const SHOWN_TASKS: TaskName[] = ["answer", "debate", "review", "outcome"];

/**
 * Turns what an agent streams into council events. The reply becomes `text` events, without its footers. A note, such
 * as "Let me read the schema first.", becomes an `activity` event.
 *
 * A message is known to be a note only once a tool call follows it. So the first message may be shown as text, and then
 * be taken back with a `restart` event.
 */
export class LiveReply {
  /** Only the turn's progress is shown, and not its text. */
  readonly quiet: boolean;
  readonly #seat: string;
  /** A caucus is private, and so are the notes in it. */
  readonly #showsNotes: boolean;
  readonly #emit: (event: CouncilEvent) => void;
  #gate = new FooterGate();
  /** What the `text` events add up to so far. */
  #shown = "";
  /**
   * The start of a message after the first, held back until it is too long to be a note. Showing it and taking it back
   * would mean printing all the earlier messages again. Undefined while nothing is being held back.
   */
  #opening: string | undefined;
  #notes = 0;
  #words = 0;

  constructor(seat: string, task: TaskName, emit: (event: CouncilEvent) => void) {
    this.quiet = !SHOWN_TASKS.includes(task);
    this.#seat = seat;
    this.#showsNotes = !this.quiet || task === "write";
    this.#emit = emit;
  }

  hear(event: Exclude<AgentEvent, { type: "finished" }>): void {
    if (event.type === "activity") this.#emit({ type: "activity", seat: this.#seat, text: event.text });
    else if (event.type === "messages") this.#settle(event.messages);
    else if (this.quiet) this.#count(this.#words + wordsIn(event.text));
    else this.#stream(event.text);
  }

  /** Shows what was held back. A long note that was shown as text stays on the screen, though it is not recorded. */
  end(messages: Message[]): void {
    const reply = withoutNotes(messages);
    if (!this.quiet) this.#show(messages.filter((message) => reply.includes(message) || !isNote(message)));
  }

  #stream(delta: string): void {
    let text = this.#gate.push(delta);
    if (this.#opening !== undefined) {
      this.#opening += text;
      if (this.#opening.trim().length <= SHORT_NOTE) return;
      [text, this.#opening] = [this.#opening, undefined];
    }
    this.#append(this.#shown === "" ? text.replace(/^\n+/, "") : text);
  }

  /** Called when a message is complete, with all the turn's messages so far. */
  #settle(messages: Message[]): void {
    const notes = messages.filter((message) => isNote(message));
    const fresh = this.#showsNotes ? notes.slice(this.#notes) : [];
    this.#notes = notes.length;

    const kept = messages.filter((message) => !notes.includes(message));
    if (this.quiet) this.#count(kept.reduce((sum, { text }) => sum + wordsIn(text), 0));
    else {
      const last = kept.at(-1);
      // A tool call may still follow the last message and make it a note. So hold it back, unless it is shown already.
      if (last && (kept.length > 1 || this.#shown === "") && isNote({ ...last, interim: "tool" })) kept.pop();
      this.#show(kept, fresh.length > 0);
      this.#gate = new FooterGate();
      this.#opening = this.#shown === "" ? undefined : "";
    }
    for (const { text } of fresh)
      this.#emit({ type: "activity", seat: this.#seat, text: oneLine(text, 600), note: true });
  }

  /** Makes the text events add up to these messages. */
  #show(messages: Message[], afterNote = false): void {
    const text = paragraphs(messages.map((message) => splitFooter(message.text).body)).replace(/^\n+/, "");
    if (!text.startsWith(this.#shown)) {
      this.#shown = "";
      this.#emit({ type: "restart", seat: this.#seat, ...(afterNote && { note: true }) });
    }
    this.#append(text.slice(this.#shown.length));
  }

  #append(text: string): void {
    this.#shown += text;
    if (text !== "") this.#emit({ type: "text", seat: this.#seat, text });
  }

  #count(words: number): void {
    this.#words = words;
    this.#emit({ type: "progress", seat: this.#seat, words });
  }
}

function wordsIn(text: string): number {
  return text.match(/\s\S/g)?.length ?? 0;
}
