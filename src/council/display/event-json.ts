// The council's events in their documented form. The fields are a promise; see docs/scripting.md.
import type { CouncilEvent, PauseEvent } from "../../session/events.ts";
import { isFolded } from "../../transcript/describe.ts";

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

/** A front end adds `message`, the ending in words, because only it knows how its commands are spelled. */
function pauseJson({ type, reason, session, failures = [], spent }: PauseEvent) {
  return { type, reason, lead: session.lead ?? null, failures, usage: spent };
}
