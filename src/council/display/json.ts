// The `--json` output of a running council: one event a line.

import { harmless } from "../../base/text.ts";
import { jsonText } from "../../terminal/format.ts";
import type { Screen } from "../../terminal/screen.ts";
import { inShell } from "../../terminal/spelling.ts";
import { endingOf } from "./endings.ts";
import { eventJson } from "./event-json.ts";
import type { Listener } from "./listener.ts";

export function jsonListener(screen: Screen): Listener {
  return {
    hear(event) {
      const json = eventJson(event);
      if (event.type !== "pause") return screen.out(jsonText(json));
      screen.out(jsonText({ ...json, message: endingOf(event, inShell).join("\n") }));
      for (const { seat, message, remedy } of event.failures ?? [])
        screen.note(harmless(`error: @${seat}: ${message} ${remedy}`));
    },
    close() {},
  };
}
