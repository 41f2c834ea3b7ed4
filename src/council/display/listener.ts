import type { CouncilEvent } from "../../session/events.ts";

export interface Listener {
  hear(event: CouncilEvent): void;
  /** Prints whatever is still held back. More events may follow. */
  close(): void;
}
