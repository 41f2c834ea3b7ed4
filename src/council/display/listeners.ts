// The three ways in which a command shows a running council.

import { harmless } from "../../base/text.ts";
import type { CouncilEvent } from "../../session/events.ts";
import { jsonText } from "../../terminal/format.ts";
import type { Screen } from "../../terminal/screen.ts";
import { eventJson } from "./event-json.ts";

export interface Listener {
  hear(event: CouncilEvent): void;
  /** Prints whatever is still held back, such as a reply's last line. More events may follow. */
  close(): void;
}

/**
 * `text` is for a person. `json` prints one event a line. `notes` prints only notices, on stderr, and so leaves stdout
 * to the command's own result, such as the document of `bf verify --json`.
 */
export async function listenerFor(mode: "text" | "notes" | "json", screen: Screen): Promise<Listener> {
  // Imported here because it loads remark, which a query such as `bf sessions` has no use for.
  if (mode === "text") return new (await import("./council-display.ts")).CouncilDisplay(screen);
  if (mode === "json") return { hear: (event) => printEvent(screen, event), close() {} };
  return { hear: (event) => event.type === "notice" && screen.note(harmless(event.text)), close() {} };
}

function printEvent(screen: Screen, event: CouncilEvent): void {
  screen.out(jsonText(eventJson(event)));
  if (event.type !== "pause") return;
  for (const { seat, message, remedy } of event.failures ?? []) {
    screen.note(harmless(`error: @${seat}: ${message} ${remedy}`));
  }
}
