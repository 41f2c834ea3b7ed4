import type { AgentEvent, Message } from "../../agents/agent.ts";
import { oneLine } from "../../base/text.ts";
import { partsOf } from "../../plan/reply/written.ts";
import type { CouncilEvent, TaskName } from "../../session/events.ts";
import { splitFooter } from "../../transcript/footer.ts";
import { FooterGate } from "../../transcript/footer-gate.ts";
import { maskText } from "../../transcript/secrets/mask.ts";
import { isNote, paragraphs, withoutNotes } from "./messages.ts";

/** The tasks whose reply the user reads as it arrives. For the others, such as `write`, only a word count is shown. */
const SHOWN_TASKS: TaskName[] = ["answer", "debate", "review", "outcome"];

/**
 * Turns what an agent streams into council events. The reply becomes `text` events, without its footers and its edits
 * of `plan`, which are shown as a diff once the turn ends. A note becomes an `activity` event.
 */
export class LiveReply {
  /** Only the turn's progress is shown, and not its text. */
  readonly quiet: boolean;
  /** A caucus is private, and so are the notes in it. */
  private readonly showsNotes: boolean;
  private gate: FooterGate;
  /** What the `text` events add up to so far. */
  private shown = "";
  private notes = 0;
  private words = 0;

  constructor(
    private readonly seat: string,
    task: TaskName,
    private readonly emit: (event: CouncilEvent) => void,
    private readonly plan?: string,
  ) {
    this.quiet = !SHOWN_TASKS.includes(task);
    this.showsNotes = !this.quiet || task === "write";
    this.gate = new FooterGate(plan !== undefined);
  }

  hear(event: Exclude<AgentEvent, { type: "finished" }>): void {
    if (event.type === "activity") this.emit({ type: "activity", seat: this.seat, text: maskText(event.text).text });
    else if (event.type === "messages") this.settle(event.messages);
    else if (this.quiet) this.count(this.words + wordsIn(event.text));
    else this.append(this.gate.push(event.text));
  }

  /** Shows what was held back. */
  end(messages: Message[]): void {
    if (!this.quiet) this.show(withoutNotes(messages));
  }

  /** Called when a message is complete, with all the turn's messages so far. */
  private settle(messages: Message[]): void {
    const notes = messages.filter(isNote);
    const fresh = this.showsNotes ? notes.slice(this.notes) : [];
    this.notes = notes.length;
    const kept = messages.filter((message) => !notes.includes(message));
    if (this.quiet) this.count(kept.reduce((sum, { text }) => sum + wordsIn(text), 0));
    else this.show(kept);
    this.gate = new FooterGate(this.plan !== undefined);
    for (const { text } of fresh) {
      this.emit({ type: "activity", seat: this.seat, text: oneLine(maskText(text).text, 2000), note: true });
    }
  }

  /** Makes the text events add up to these messages. */
  private show(messages: Message[]): void {
    const text = paragraphs(messages.map((message) => this.withoutEdits(splitFooter(message.text).body))).trimStart();
    if (!text.startsWith(this.shown)) {
      this.shown = "";
      this.emit({ type: "restart", seat: this.seat });
    }
    this.append(text.slice(this.shown.length));
  }

  private withoutEdits(body: string): string {
    const parts = this.plan === undefined ? undefined : partsOf(body, this.plan);
    return parts && (parts.edits.length > 0 || parts.whole?.isTagged) ? parts.words : body;
  }

  private append(more: string): void {
    const text = this.shown === "" ? more.trimStart() : more;
    this.shown += text;
    if (text !== "") this.emit({ type: "text", seat: this.seat, text });
  }

  private count(words: number): void {
    this.words = words;
    this.emit({ type: "progress", seat: this.seat, words });
  }
}

function wordsIn(text: string): number {
  return text.match(/\s\S/g)?.length ?? 0;
}
