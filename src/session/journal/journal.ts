import { BfError, messageOf } from "../../base/errors.ts";
import { plural } from "../../base/text.ts";
import type { SessionBranch } from "../../git/branch.ts";
import { buildCommit } from "../../git/commit.ts";
import { LocalState } from "../../git/local.ts";
import { SessionLock } from "../../git/lock.ts";
import type { Snapshot } from "../../git/log.ts";
import { moveBranch } from "../../git/move.ts";
import type { Content, Entry } from "../../transcript/entry.ts";
import { hasTrait } from "../../transcript/kinds.ts";
import { replay, replayUpTo } from "../../transcript/replay.ts";
import type { Session } from "../../transcript/session.ts";
import { type Context, notify } from "../context.ts";
import { type Addition, changeFor } from "./change.ts";
import { mergePlans } from "./merge-plans.ts";
import { entriesIn, notSpooled, type Spooled, type Unread } from "./spool.ts";
import { type Placement, stamp } from "./stamp.ts";

/** Where the commit that joins two copies of a session goes. */
export interface Join {
  /** With nothing to add, the branch moves to the only parent. */
  parents: [string, ...string[]];
  /** The merged root tree, where there are two parents. */
  onto?: string;
  /** The entries that the commit has before the addition. */
  entries: Snapshot["entries"];
  /** The local commits are dropped, since the other copy has all of them, rewritten. */
  replaces: boolean;
}

/**
 * The one way to add to a session's log. While the council runs, each entry is first made durable in the spool (see
 * spool.ts), and committed while the seats think. Any other entry is committed at once, or not at all.
 */
export class Journal {
  readonly context: Context;
  readonly name: string;
  readonly branch: SessionBranch;
  readonly local: LocalState;
  readonly lock: SessionLock;
  /** Set by a command that only checks the code. Ticks and hand edits then stay out of the log. */
  leavesPlan = false;
  private tip: Snapshot;
  /** Spooled entries that `tip` may not have yet. */
  private ahead: Entry[] = [];
  /** Those of them whose commit has not been started: one entry, and perhaps the precedent that follows it. */
  private waiting: Entry[] = [];
  private replayed: Session | undefined;
  /** The commits of the spooled entries, one after another. It never rejects: the first error goes in `failure`. */
  private commits: Promise<void> = Promise.resolve();
  private failure: unknown;

  constructor(context: Context, branch: SessionBranch, tip: Snapshot) {
    this.context = context;
    this.name = branch.name;
    this.branch = branch;
    this.local = new LocalState(context.repo, branch.name);
    this.lock = new SessionLock(context.repo, branch.name);
    this.tip = tip;
  }

  /** Makes the branch, with the session's first commit on `base`, or else where new sessions start. */
  static async create(context: Context, branch: SessionBranch, first: Addition, base?: string): Promise<Journal> {
    return new Journal(context, branch, await branch.create(await changeFor(branch.name, [], first), base));
  }

  get snapshot(): Snapshot {
    return this.tip;
  }

  get session(): Session {
    this.replayed ??= replay([...this.tip.entries, ...this.ahead]);
    return this.replayed;
  }

  /** Reads what others have committed. Fails if one of this journal's own commits has. */
  async refresh(): Promise<void> {
    if (this.failure) await this.flush();
    const tip = await this.branch.read();
    if (!tip) {
      throw new BfError("session-gone", `The branch ${this.branch.branch} no longer holds this session.`, {
        hint: "Put the branch back with git, then run `bf continue`. Finished replies are kept until then.",
      });
    }
    this.moveTo(tip);
  }

  /** Commits an entry now. A function is called with the log as it is at that moment, and may decline. */
  async write(
    content: Content | ((session: Session) => Content | undefined),
    placement?: Placement,
  ): Promise<Entry | undefined> {
    await this.flush();
    return this.commitEntries(async (tip) => {
      this.moveTo(tip);
      const made = typeof content === "function" ? content(this.session) : content;
      // A council that is running in another command may have entries that are not committed yet.
      const waiting = entriesIn(this.local.spooled<Spooled>()).map(({ seq }) => seq + 1);
      return made ? [await stamp(this.context, made, Math.max(this.session.nextSeq, ...waiting), placement)] : [];
    });
  }

  /** Commits several entries as one. `choose` sees the latest `session`, and runs again if the branch moves meanwhile. */
  async writeAll(choose: () => Promise<Entry[]>): Promise<void> {
    await this.flush();
    await this.commit(async (tip) => {
      this.moveTo(tip);
      return { entries: await choose() };
    });
  }

  /** Moves the branch on to another copy's history, in one step. With no `from`, it is made. False if it had moved. */
  async join(
    from: string | undefined,
    { parents, onto, entries, replaces }: Join,
    addition?: Addition,
  ): Promise<boolean> {
    const { name, context, branch } = this;
    const change = addition && (await changeFor(name, entries, addition));
    const to = change ? await buildCommit(context.repo, { ...change, name, parents, onto }) : parents[0];
    if (!(await moveBranch(context.repo, { name, branch: branch.branch, from, to, replaces }))) return false;
    await this.refresh();
    return true;
  }

  /** Records what the user asked the seats to do, so that they can start. `startCommit` or `flush` commits it. */
  async begin(content: Content, placement?: Placement): Promise<Entry | undefined> {
    // A signer may ask for a passphrase, and may fail: that must come before a model is paid.
    if (await this.context.repo.signs()) return this.write(content, placement);
    return this.spool(await stamp(this.context, content, 0, placement));
  }

  /**
   * Saves a reply the moment it is complete, before it is parsed, until `keep` replaces it with an entry.
   * `promptedFrom` is the session that the seat's prompt was made from: a later run parses the reply against that.
   */
  hold(id: string, unread: Unread, promptedFrom: Session): void {
    const last = promptedFrom.entries.at(-1);
    const retry = last?.kind === "retry" && !this.session.byId.has(last.id) ? last : undefined;
    try {
      this.local.spool<Spooled>(id, { unread, retry, after: last?.id });
    } catch {
      // `keep` meets the same fault in a moment, and reports it.
    }
  }

  /** Makes a seat's turn durable and part of `session`. Its commit follows; `flush` waits for that. */
  async keep(content: Content, placement: Placement): Promise<Entry> {
    // A ruling may have taken the next number meanwhile. If the branch cannot be read, the commit says so.
    const [stamped] = await Promise.all([stamp(this.context, content, 0, placement), this.refresh().catch(() => {})]);
    const entry = this.spool(stamped);
    this.startCommit();
    return entry;
  }

  /** Commits the turns that an earlier run finished and did not commit. The caller holds the lock. */
  async drainSpool(): Promise<void> {
    let recovered = 0;
    // The spool lists replies as they ended, which need not be the order of their numbers. Unnumbered ones go last.
    const placeOf = ({ item }: { item: Spooled }) => ("entry" in item ? item.entry.seq : Number.MAX_SAFE_INTEGER);
    for (const { id, item } of this.local.spooled<Spooled>().sort((a, b) => placeOf(a) - placeOf(b))) {
      if ("unread" in item && item.retry) await this.keepRetry(item.retry, item.unread);
      const after = this.session.byId.get(item.after ?? "");
      if (has(this.tip, id)) {
        this.local.unspool(id);
      } else if (item.after && !after) {
        const path = this.local.setAside(id);
        notify(
          this.context,
          `An entry from an earlier run follows turns that the log no longer has. It is in ${path}.`,
        );
      } else {
        recovered += 1;
        if ("entry" in item) this.enqueue(item.entry);
        else await this.keepUnread(id, item.unread, after ? replayUpTo(this.session, after) : this.session);
      }
    }
    await this.flush();
    if (recovered > 0)
      notify(
        this.context,
        `Committed ${plural(recovered, "entry", "entries")} from an earlier run. \`bf log\` shows what was said.`,
      );
  }

  /** Waits until every spooled entry is committed, and throws if one could not be. */
  async flush(): Promise<void> {
    this.startCommit();
    const waitedFor = this.ahead.length;
    await this.commits;
    if (this.failure) {
      const known = this.failure instanceof BfError ? this.failure : undefined;
      throw new BfError(known?.code ?? "commit-failed", messageOf(this.failure), {
        hint: `${known?.hint ?? ""} What was said is kept: \`bf continue\` commits it.`.trim(),
        cause: this.failure,
      });
    }
    if (waitedFor === 0) return;
    await this.refresh();
    // They are in `tip` now, unless somebody has reset the branch since.
    const committed = this.ahead.splice(0, waitedFor);
    if (!committed.every((entry) => has(this.tip, entry.id))) this.replayed = undefined;
  }

  /** Numbers the entry and saves it. It never awaits, so two seats cannot get the same number. */
  private spool(stamped: Entry): Entry {
    const { entries, nextSeq } = this.session;
    const entry = { ...stamped, seq: nextSeq };
    const after = (entries.findLast(({ thread }) => thread === entry.thread) ?? entries[0])?.id;
    try {
      this.local.spool<Spooled>(entry.id, { entry, after });
    } catch (error) {
      throw notSpooled(entry, error);
    }
    this.enqueue(entry);
    return entry;
  }

  /** As `bf retry` would have: only while the old answer stands, and never for a reply that has no plan to replace it. */
  private async keepRetry(retry: Entry<"retry">, { thread: _, ...reply }: Unread): Promise<void> {
    const { byId, entries } = this.session;
    if (has(this.tip, retry.id) || !retry.discards.every((id) => byId.has(id))) return;
    const content = await this.context.parts.readSpooled(this.context, replay([...entries, retry]), reply);
    if (content.kind !== "answer" || !content.incomplete) await this.keep(retry, { id: retry.id, at: retry.at });
  }

  private async keepUnread(id: string, { thread, ...reply }: Unread, promptedFrom: Session): Promise<void> {
    await this.keep(await this.context.parts.readSpooled(this.context, promptedFrom, reply), {
      by: reply.seat,
      id,
      thread,
    });
  }

  private enqueue(entry: Entry): void {
    if (entry.kind !== "precedent") this.startCommit();
    this.ahead.push(entry);
    // The last one names the commit.
    this.waiting.unshift(entry);
    this.replayed = undefined;
  }

  /** Commits what is waiting, in the background. */
  startCommit(): void {
    const entries = this.waiting.splice(0);
    if (entries.length === 0) return;
    this.commits = this.commits.then(async () => {
      if (this.failure) return;
      try {
        await this.commitEntries(async (tip) => entries.filter(({ id }) => !has(tip, id)));
        for (const { id } of entries) this.local.unspool(id);
      } catch (error) {
        this.failure = error;
      }
    });
  }

  /** Commits the entries that `choose` gives for the tip, if any. Tells the listeners, and returns the last. */
  private async commitEntries(choose: (tip: Snapshot) => Promise<Entry[]>): Promise<Entry | undefined> {
    let entries: Entry[] = [];
    const { commit, subject } = await this.commit(async (tip) => {
      entries = await choose(tip);
      const entry = entries.at(-1);
      return entry && { entries, plan: await this.planWithHandEdit(tip, entry) };
    });
    for (const entry of entries.toReversed()) this.context.emit({ type: "commit", entry, commit, subject });
    return entries.at(-1);
  }

  /** A hand edit committed while the lead was writing stays in the file, and later becomes an entry of its own. */
  private async planWithHandEdit(tip: Snapshot, entry: Entry): Promise<string | undefined> {
    if (!hasTrait(entry, "writesPlan") || !tip.plan?.trim()) return undefined;
    const base = replay(tip.entries).plan?.body ?? "";
    return mergePlans(this.context, { base, edited: tip.plan, latest: entry.body });
  }

  private async commit(choose: (tip: Snapshot) => Promise<Addition | undefined>) {
    let subject = "";
    const tip = await this.branch.commit(async (before) => {
      const addition = await choose(before);
      const change =
        addition && (await changeFor(this.name, before.entries, addition, this.sessionAfter(before, addition)));
      subject = change?.message.split("\n", 1)[0] ?? "";
      return change;
    });
    this.moveTo(tip);
    return { commit: tip.commit, subject };
  }

  /** `session`, if these entries are all that it has beyond `tip`. A long log is slow to replay again. */
  private sessionAfter(tip: Snapshot, { entries }: Addition): Session | undefined {
    const beyond = this.ahead.filter(({ id }) => !has(tip, id));
    const isSame = beyond.length === entries.length && beyond.every((entry) => entries.includes(entry));
    return isSame && tip.commit === this.tip.commit ? this.session : undefined;
  }

  private moveTo(tip: Snapshot): void {
    if (tip.commit !== this.tip.commit) this.replayed = undefined;
    this.tip = tip;
  }
}

function has(tip: Snapshot, id: string): boolean {
  return tip.entries.some((entry) => entry.id === id);
}
