// The spool keeps what a seat has said safe on disk until it is committed, one file a turn. A kill at any point
// leaves a state that the next run's `recoverSpool` finishes.
//
//     the CLI ends its reply            the user asks for work
//              | hold                            | begin
//              v            keep                 v              commit
//         [ unread ] -----------------------> [ entry ] -------------------> on the branch; the file is removed
//      the CLI's own text               parsed, masked, numbered
//              |                                 |
//              +----------------+----------------+
//                               | the next run finds that the log has lost `after`, to an undo or a reset
//                               v
//                         [ set aside ]   a file that the user is told of; it is never committed
//
// A file whose entry is already on the branch is left from a kill just after the commit, and is removed.

import type { Message } from "../../agents/agent.ts";
import { BfError, messageOf } from "../../base/errors.ts";
import { bf } from "../../base/hints.ts";
import { rescueText } from "../../git/local.ts";
import type { Entry } from "../../transcript/entry.ts";
import type { Assignment } from "../step.ts";

/** A reply just as its CLI gave it, with what it takes to make an entry of it later. */
export interface Unread extends Omit<Assignment, "hidden"> {
  thread: string | undefined;
  messages?: Message[];
  /** Only read: version 0.1 spooled the messages as one text. */
  text?: string;
}

/**
 * A finished turn on its way to the branch. `after` is the id of the entry that it follows: if that has been undone, the
 * turn is set aside. A `retry` entry is not recorded until the new answer has come, so it waits here with that answer.
 */
export type Spooled = { after?: string } & ({ entry: Entry } | { unread: Unread; retry?: Entry<"retry"> });

/** The spooled items that are parsed and numbered already, as opposed to unread replies. */
export function entriesIn(spooled: readonly { item: Spooled }[]): Entry[] {
  return spooled.flatMap(({ item }) => ("entry" in item ? [item.entry] : []));
}

/** With no room in `.git`, a finished reply goes to the temporary folder, or at the worst into the error. */
export function notSpooled(entry: Entry, cause: unknown): BfError {
  const path = rescueText(`${entry.by}-${entry.id}.md`, entry.body);
  const where = path ? `Its text is in ${path}.` : `Here is its text:\n\n${entry.body}`;
  return new BfError("spool-failed", `What @${entry.by} said could not be stored: ${messageOf(cause)}. ${where}`, {
    hint: `Make room on the disk, or make .git writable, then run ${bf("continue")}.`,
    cause,
  });
}
