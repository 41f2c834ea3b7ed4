// A lock between processes, by Lamport's bakery algorithm. A process that wants the lock takes a ticket: an empty file
// named `<number>.<process stamp>.<random id>.<purpose>`, with a number above all the others. Of the tickets whose
// processes are alive, the lowest holds the lock. No two processes ever use the same file, so deleting the ticket of a
// dead one cannot race with anything.

import { mkdirSync, readdirSync, rmSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { attempt, BfError, interruption } from "../base/errors.ts";
import { newId } from "../base/ids.ts";
import { checkSessionName } from "./branch-names.ts";
import { explainDiskErrors } from "./failures.ts";
import { isRunning, processStamp } from "./processes.ts";
import type { Repo } from "./repo.ts";

/** Why a ticket was taken: to speak next (`wantsFloor`), to wait one's turn, or by `tryAcquire`, which will not wait. */
type Purpose = "floor" | "wait" | "try";

interface Ticket {
  file: string;
  /** 0 while its process is still reading the other tickets to choose a number. */
  number: number;
  purpose: string;
}

interface Waiting {
  signal?: AbortSignal;
  /** Tells the holder, through `waiters`, that the user has a message for the council. */
  wantsFloor?: boolean;
  /** Called once, if the lock is not free at once. */
  onWait?(): void;
}

const TICKET = /^(\d+)\.(\d+-\w+-\w+)\.\w+\.(floor|wait|try)$/;
const POLL_MS = 15;
const HEARTBEAT_MS = 5000;
/** A holder on another machine or in another container is taken for dead after this long without a heartbeat. */
const SILENCE_MS = 60_000;
/** How long `tryAcquire` waits for another process to choose its number. */
const CHOOSING_MS = 2000;

/** A first come, first served lock between processes, kept in one folder. */
export class QueueLock {
  readonly #folder: string;
  #ticket: string | undefined;
  #held = false;
  #heartbeat: NodeJS.Timeout | undefined;

  constructor(folder: string) {
    this.#folder = folder;
  }

  /** False if somebody holds the lock or waits for it. */
  tryAcquire(): boolean {
    if (this.#held) return true;
    try {
      const deadline = Date.now() + CHOOSING_MS;
      while (this.#standing("try") === "unsettled" && Date.now() < deadline) {
        Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1);
      }
      return this.#held;
    } finally {
      if (!this.#held) this.release();
    }
  }

  async acquire({ signal, wantsFloor = false, onWait }: Waiting = {}): Promise<void> {
    try {
      for (let told = false; !this.#held; ) {
        if (signal?.aborted) {
          throw interruption(
            "Interrupted while waiting for another bf command on this session.",
            "Run the command again when that one has finished.",
          );
        }
        const standing = this.#standing(wantsFloor ? "floor" : "wait");
        if (standing === "behind" && !told) {
          told = true;
          onWait?.();
        }
        if (standing !== "first") await sleep(standing === "behind" ? POLL_MS : 1);
      }
    } finally {
      if (!this.#held) this.release();
    }
  }

  /** Those who wait behind the holder, in their order. */
  waiters(): { wantsFloor: boolean }[] {
    return explainDiskErrors(() => this.#tickets())
      .filter(({ number }) => number > 0)
      .filter(({ file, purpose }, index) => (this.#held ? file !== this.#ticket : index > 0) && purpose !== "try")
      .map(({ purpose }) => ({ wantsFloor: purpose === "floor" }));
  }

  release(): void {
    clearInterval(this.#heartbeat);
    if (this.#ticket !== undefined) this.#discard(this.#ticket);
    this.#ticket = undefined;
    this.#held = false;
  }

  /** Takes a ticket if need be, and the lock if it is first. `unsettled` means that another process is still choosing. */
  #standing(purpose: Purpose): "first" | "behind" | "unsettled" {
    return explainDiskErrors(() => {
      this.#ticket ??= this.#takeTicket(purpose);
      // The order of these two reads matters. A process that is not choosing a number at the first has either written
      // its ticket by the second, or has yet to start and will choose a higher number than ours.
      const choosing = this.#tickets().some(({ number }) => number === 0);
      const place = this.#tickets()
        .filter(({ number }) => number > 0)
        .findIndex(({ file }) => file === this.#ticket);
      // Our ticket is gone, because the folder was deleted. The next round takes a new one.
      if (place < 0) this.release();
      this.#held = place === 0 && !choosing;
      return this.#held ? "first" : place > 0 ? "behind" : "unsettled";
    });
  }

  #takeTicket(purpose: Purpose): string {
    const owner = `${processStamp(process.pid)}.${newId()}.${purpose}`;
    mkdirSync(this.#folder, { recursive: true });
    writeFileSync(join(this.#folder, `0.${owner}`), "");
    try {
      const ticket = `${(this.#tickets().at(-1)?.number ?? 0) + 1}.${owner}`;
      writeFileSync(join(this.#folder, ticket), "");
      this.#heartbeat = setInterval(() => this.#touch(ticket), HEARTBEAT_MS).unref();
      return ticket;
    } finally {
      this.#discard(`0.${owner}`);
    }
  }

  /** The living tickets, lowest first. */
  #tickets(): Ticket[] {
    const tickets: Ticket[] = [];
    if (!statSync(this.#folder, { throwIfNoEntry: false })) return tickets;
    for (const file of readdirSync(this.#folder)) {
      const [, number, stamp, purpose = ""] = TICKET.exec(file) ?? [];
      if (stamp === undefined) continue;
      if (isRunning(stamp) ?? this.#hasRecentHeartbeat(file)) tickets.push({ file, number: Number(number), purpose });
      else this.#discard(file);
    }
    return tickets.sort((a, b) => a.number - b.number || (a.file < b.file ? -1 : 1));
  }

  #hasRecentHeartbeat(file: string): boolean {
    return Date.now() - (statSync(join(this.#folder, file), { throwIfNoEntry: false })?.mtimeMs ?? 0) < SILENCE_MS;
  }

  /** It fails if the folder was deleted. That is harmless, since moves of the branch are safe without the lock. */
  #touch(file: string): void {
    attempt(() => utimesSync(join(this.#folder, file), new Date(), new Date()));
  }

  /** A ticket that cannot be deleted is ignored once its process has ended. */
  #discard(file: string): void {
    attempt(() => rmSync(join(this.#folder, file), { force: true }));
  }
}

/** Held by the one command that may run a session's seats, whichever worktree it runs in. */
export class SessionLock extends QueueLock {
  constructor(repo: Repo, name: string) {
    super(join(repo.stateDir, "locks", checkSessionName(name)));
  }
}

/** Whether another command holds the session's lock now. The log cannot tell a turn under way from one cut short. */
export function isSessionRunning(repo: Repo, name: string): boolean {
  const lock = new SessionLock(repo, name);
  try {
    return !lock.tryAcquire();
  } catch (error) {
    // A repository that cannot be written to can still be read.
    if (error instanceof BfError) return false;
    throw error;
  } finally {
    lock.release();
  }
}
