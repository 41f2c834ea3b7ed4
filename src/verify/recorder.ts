import { BfError } from "../base/errors.ts";
import type { Located } from "../git/catalog.ts";
import { withCheckOutput } from "../git/check-output.ts";
import type { Context } from "../session/context.ts";
import type { Journal } from "../session/journal/journal.ts";
import { journalAt } from "../session/journal/open.ts";
import { type Content, type Entry, USER } from "../transcript/entry.ts";

/**
 * Commits the results of one run as one thread, which `bf undo` takes back together. If the session cannot be written,
 * as in a read-only checkout, `evidence` still has every result for the report, and `failure` says why.
 */
export class EvidenceRecorder {
  readonly evidence: Entry<"evidence">[] = [];
  failure: BfError | undefined;
  readonly #context: Context;
  readonly #located: Located;
  #journal: Journal | undefined;
  #thread: string | undefined;

  constructor(context: Context, located: Located) {
    this.#context = context;
    this.#located = located;
  }

  async open(): Promise<Journal | undefined> {
    this.#journal ??= await this.#attempt(async () => {
      const journal = await journalToVerify(this.#context, this.#located);
      await journal.branch.checkWritable();
      return journal;
    });
    return this.failure ? undefined : this.#journal;
  }

  /** Without `commit`, the result is only for the report. */
  async add(content: Content<"evidence">, { commit }: { commit: boolean }): Promise<void> {
    const journal = commit ? await this.open() : undefined;
    const entry = await this.#attempt(async () => journal?.write(content, { thread: this.#thread }));
    this.#thread ??= entry?.thread;
    // A result that was not committed gets the highest `seq`, so that `progressOf` takes it for the latest.
    const unwritten = { id: `unrecorded-${this.evidence.length}`, seq: Number.MAX_SAFE_INTEGER, thread: "", by: USER };
    this.evidence.push(
      entry?.kind === "evidence"
        ? withCheckOutput(this.#context.repo, entry)
        : { ...content, ...unwritten, at: new Date().toISOString() },
    );
  }

  async #attempt<T>(write: () => Promise<T>): Promise<T | undefined> {
    try {
      return this.failure ? undefined : await write();
    } catch (error) {
      if (!(error instanceof BfError)) throw error;
      this.failure = error;
      return undefined;
    }
  }
}

/**
 * Opens the session even if it is merged. `leavesPlan` stops the journal from recording the builder's ticks as a hand
 * edit, which would make the session look unmerged again.
 */
export async function journalToVerify(context: Context, located: Located): Promise<Journal> {
  const journal = await journalAt(context, located);
  journal.leavesPlan = true;
  return journal;
}
