// The three ways in which a command shows a running council.

import { escapeControls } from "../../base/text.ts";
import type { CouncilEvent } from "../../session/events.ts";
import type { Screen } from "../../terminal/screen.ts";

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
  if (mode === "json") return new (await import("./event-json.ts")).EventPrinter(screen);
  return { hear: (event) => event.type === "notice" && screen.note(escapeControls(event.text)), close() {} };
}
