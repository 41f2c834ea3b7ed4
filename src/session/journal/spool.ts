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

import { existsSync, mkdirSync, readdirSync, renameSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Message } from "../../agents/agent.ts";
import { BfError, messageOf } from "../../base/errors.ts";
import { bf } from "../../base/hints.ts";
import { explainDiskErrors } from "../../git/failures.ts";
import { type LocalState, readJson, removeFile, rescueText, writeJson } from "../../git/local.ts";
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

/** One session's spool. All worktrees share it. Each file is named `<number>.<encoded id>.json`. */
export class Spool {
  readonly #folder: string;

  constructor(local: LocalState) {
    this.#folder = join(local.folder, "spool");
  }

  /** `item` is on the disk when this returns. Adding an id again replaces its item, at the same place in the queue. */
  add(id: string, item: Spooled): void {
    const files = this.#files();
    const next = join(this.#folder, `${(files.at(-1)?.number ?? 0) + 1}.${encodeURIComponent(id)}.json`);
    writeJson(files.find(({ key }) => key === encodeURIComponent(id))?.path ?? next, { id, item }, true);
  }

  /** In the order added. A damaged file is passed over and left where it is. */
  items(): { id: string; item: Spooled }[] {
    return this.#files().flatMap(({ path }) => {
      const stored = readJson<{ id: string; item: Spooled }>(path);
      return typeof stored?.id === "string" ? [stored] : [];
    });
  }

  /** The items that are parsed and numbered already, as opposed to unread replies. */
  entries(): Entry[] {
    return this.items().flatMap(({ item }) => ("entry" in item ? [item.entry] : []));
  }

  remove(id: string): void {
    for (const path of this.#pathsOf(id)) removeFile(path);
  }

  /** Moves an item to the folder `set-aside`, where it is kept but never committed. Returns its new path. */
  setAside(id: string): string {
    const [path] = this.#pathsOf(id);
    if (path === undefined) {
      throw new BfError("not-spooled", `No saved reply has the id ${id}.`, {
        hint: `Another bf command may have committed it. Look with ${bf("log")}.`,
      });
    }
    const target = join(this.#folder, "../set-aside", `${Date.now()}.${encodeURIComponent(id)}.json`);
    explainDiskErrors(() => {
      mkdirSync(dirname(target), { recursive: true });
      renameSync(path, target);
    });
    return target;
  }

  #pathsOf(id: string): string[] {
    return this.#files().flatMap(({ key, path }) => (key === encodeURIComponent(id) ? [path] : []));
  }

  #files(): { number: number; key: string; path: string }[] {
    return explainDiskErrors(() => (existsSync(this.#folder) ? readdirSync(this.#folder) : []))
      .flatMap((file) => {
        const [, number, key] = /^(\d+)\.(.*)\.json$/.exec(file) ?? [];
        return key === undefined ? [] : [{ number: Number(number), key, path: join(this.#folder, file) }];
      })
      .sort((a, b) => a.number - b.number);
  }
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
