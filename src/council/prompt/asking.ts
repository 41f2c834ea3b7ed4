// Whom a prompt is for, and what it is about.

import type { Context } from "../../session/context.ts";
import type { SeatTask } from "../../session/step.ts";
import type { Session } from "../../transcript/session.ts";

export type PromptTask = SeatTask | { kind: "handoff"; for: string; adopted: boolean };

export interface Asking {
  context: Context;
  session: Session;
  seat: string;
  task: PromptTask;
  /** For an inspection: the plan, the record and the diff, which is all that the seat is told. */
  dossier?: string;
}

export function peersOf({ seats, work }: Session, seat: string): string[] {
  return seats.map(({ name }) => name).filter((name) => name !== seat && !work?.absent.includes(name));
}
