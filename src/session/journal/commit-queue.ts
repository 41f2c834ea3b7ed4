import { BfError, messageOf } from "../../base/errors.ts";
import { bf } from "../../base/hints.ts";
import type { Entry } from "../../transcript/entry.ts";

/**
 * Commits spooled entries in the background, one commit after another, so that no seat waits for git.
 * After a commit has failed no other is tried. Their entries stay in the spool for `bf continue`.
 */
export class CommitQueue {
  readonly #commit: (entries: Entry[]) => Promise<void>;
  /** The entries of the next commit: one entry, and perhaps the precedent that was found for it. */
  #waiting: Entry[] = [];
  /** Settles when every commit that was started has ended. It never rejects: the first error goes in `#failure`. */
  #started: Promise<void> = Promise.resolve();
  #failure: unknown;

  constructor(commit: (entries: Entry[]) => Promise<void>) {
    this.#commit = commit;
  }

  get hasFailed(): boolean {
    return this.#failure !== undefined;
  }

  /** The entry waits until `start`, or until the next entry comes, so that its precedent can share its commit. */
  add(entry: Entry): void {
    if (entry.kind !== "precedent") this.start();
    // A commit takes its subject from its last entry, which must be the question and not the precedent.
    this.#waiting.unshift(entry);
  }

  /** Starts the commit of the waiting entries, and does not wait for it. */
  start(): void {
    const entries = this.#waiting.splice(0);
    if (entries.length === 0) return;
    this.#started = this.#started.then(async () => {
      if (this.hasFailed) return;
      await this.#commit(entries).catch((error) => {
        this.#failure = error;
      });
    });
  }

  /** Waits until every entry is committed, and throws if one could not be. */
  async finish(): Promise<void> {
    this.start();
    await this.#started;
    if (!this.hasFailed) return;
    const known = this.#failure instanceof BfError ? this.#failure : undefined;
    throw new BfError(known?.code ?? "commit-failed", messageOf(this.#failure), {
      hint: `${known?.hint ?? ""} What was said is kept: ${bf("continue")} commits it.`.trim(),
      cause: this.#failure,
    });
  }
}
