import type { EventJson } from "../../index.ts";
import type { CouncilEvent } from "../../session/events.ts";

export interface Listener {
  hear(event: CouncilEvent, json: EventJson): void;
  /** Prints whatever is still held back. More events may follow. */
  close(): void;
}
