import type { AgentEvent, Message } from "../../agents/agent.ts";
import { oneLine } from "../../base/text.ts";
import type { CouncilEvent, TaskName } from "../../session/events.ts";
import { splitFooter } from "../../transcript/footer.ts";
import { FooterGate } from "../../transcript/footer-gate.ts";
import { isNote, paragraphs, SHORT_NOTE, withoutNotes } from "./messages.ts";

const SHOWN_TASKS: TaskName[] = ["answer", "debate", "review", "outcome"];

/**
 * Turns what an agent streams into council events: the reply as text, without its footers, and its notes as activity.
 * A message is known to be a note only once a tool call follows, so the first one may be shown and then taken back.
 */
export class LiveReply {
  /** Only the turn's progress is shown, and not its text. */
  readonly quiet: boolean;
  readonly #seat: string;
  /** A caucus is private, and so are the notes in it. */
  readonly #showsNotes: boolean;
  readonly #emit: (event: CouncilEvent) => void;
  #gate = new FooterGate();
  #shown = "";
  /** The opening of a later message waits until it is too long for a note: taking it back would repeat the rest. */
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

  #settle(messages: Message[]): void {
    const notes = messages.filter((message) => isNote(message));
    const fresh = this.#showsNotes ? notes.slice(this.#notes) : [];
    this.#notes = notes.length;

    const standing = messages.filter((message) => !notes.includes(message));
    if (this.quiet) this.#count(standing.reduce((sum, { text }) => sum + wordsIn(text), 0));
    else {
      const last = standing.at(-1);
      // The last may yet turn out to be a note, so it waits unless it is on the screen already.
      if (last && (standing.length > 1 || this.#shown === "") && isNote({ ...last, interim: "tool" })) standing.pop();
      this.#show(standing, fresh.length > 0);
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
