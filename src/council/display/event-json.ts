// The council's events in their documented form. The fields are a promise; see docs/scripting.md.

import { escapeControls } from "../../base/text.ts";
import type { CouncilEvent, PauseEvent } from "../../session/events.ts";
import { jsonText } from "../../terminal/format.ts";
import type { Screen } from "../../terminal/screen.ts";
import { isFolded } from "../../transcript/describe.ts";
import { MaskedStream } from "../../transcript/secrets/stream.ts";
import { closingLines } from "./endings.ts";

export function eventJson(event: CouncilEvent) {
  switch (event.type) {
    case "session":
      return { type: event.type, session: event.name, branch: event.branch, created: event.created };
    case "turn-end": {
      const { type, seat, entry } = event;
      if (!isFolded(entry)) return { type, seat, entry, folded: false };
      const { id, seq, thread, kind, by, at } = entry;
      return { type, seat, entry: { id, seq, thread, kind, by, at }, folded: true };
    }
    case "commit": {
      const { type, entry, commit, subject } = event;
      return { type, entry: entry.id, kind: entry.kind, commit, subject: isFolded(entry) ? null : subject };
    }
    case "pause":
      return pauseJson(event);
    default:
      return event;
  }
}

function pauseJson(pause: PauseEvent) {
  const { type, reason, session, failures = [], spent } = pause;
  return { type, reason, lead: session.lead ?? null, failures, usage: spent, message: closingLines(pause).join("\n") };
}

export class EventPrinter {
  /** The text of each seat that has spoken. */
  private readonly streams = new Map<string, MaskedStream>();

  constructor(private readonly screen: Screen) {}

  hear(event: CouncilEvent): void {
    if ("seat" in event) {
      const stream = this.streams.get(event.seat) ?? new MaskedStream();
      this.streams.set(event.seat, stream);
      // Any other event of a seat comes after a whole message.
      this.printText(event.seat, event.type === "text" ? stream.push(event.text) : stream.flush());
    }
    if (event.type !== "text") this.screen.out(jsonText(eventJson(event)));
    if (event.type !== "pause") return;
    for (const { seat, message, remedy } of event.failures ?? []) {
      this.screen.note(escapeControls(`error: @${seat}: ${message} ${remedy}`));
    }
  }

  close(): void {
    for (const [seat, stream] of this.streams) this.printText(seat, stream.flush());
  }

  private printText(seat: string, text: string): void {
    if (text !== "") this.screen.out(jsonText({ type: "text", seat, text }));
  }
}
