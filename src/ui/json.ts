// The `--json` output of a running council: one event a line. Its fields are a promise; see docs/scripting.md.
import { harmless } from "../base/text.ts";
import type { CouncilEvent } from "../session/events.ts";
import { isFolded } from "../transcript/describe.ts";
import { endingOf } from "./endings.ts";
import { jsonText } from "./format.ts";
import type { Listener } from "./listeners.ts";
import type { Screen } from "./screen.ts";

export function jsonListener(screen: Screen): Listener {
  return {
    hear(event) {
      screen.out(jsonText(publicForm(event)));
      if (event.type !== "pause") return;
      for (const { seat, message, remedy } of event.failures ?? [])
        screen.note(harmless(`error: @${seat}: ${message} ${remedy}`));
    },
    close() {},
  };
}

function publicForm(event: CouncilEvent): object {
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
      return {
        type: event.type,
        reason: event.reason,
        lead: event.session.lead ?? null,
        failures: event.failures ?? [],
        message: endingOf(event, event.session, event.leadChanged).join("\n"),
      };
    default:
      return event;
  }
}
