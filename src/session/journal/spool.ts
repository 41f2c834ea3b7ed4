// What the spool holds. Queries read it too, so this loads none of the engine.

import type { Message } from "../../agents/agent.ts";
import type { Assignment } from "../../council/floor/step.ts";
import type { Entry } from "../../transcript/entry.ts";

/** A reply just as its CLI gave it, with what it takes to make an entry of it later. */
export interface Unread extends Omit<Assignment, "hidden"> {
  thread: string | undefined;
  /** All the messages as one text, which is all that version 0.1 spools and reads. */
  text: string;
  messages?: Message[];
}

/** A finished turn on its way to the branch. `after` is an entry that must still be in the log for it to belong there. */
export type Spooled = { after?: string } & ({ entry: Entry } | { unread: Unread });

/** The items that already have their place in the log. */
export function entriesIn(spooled: readonly { item: Spooled }[]): Entry[] {
  return spooled.flatMap(({ item }) => ("entry" in item ? [item.entry] : []));
}
