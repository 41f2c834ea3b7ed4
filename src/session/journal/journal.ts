import { attempt, BfError } from "../../base/errors.ts";
import { bf } from "../../base/hints.ts";
import type { SessionBranch } from "../../git/branch.ts";
import { buildCommit } from "../../git/commit.ts";
import { underRules } from "../../git/commit-rules.ts";
import { LocalState } from "../../git/local.ts";
import { SessionLock } from "../../git/lock.ts";
import type { Snapshot } from "../../git/log.ts";
import { moveBranch } from "../../git/move.ts";
import { BF, type Content, type Entry } from "../../transcript/entry.ts";
import { hasTrait } from "../../transcript/kinds.ts";
import { allClaims, claimsToKeep } from "../../transcript/labels.ts";
import { claimingLabels, replay } from "../../transcript/replay.ts";
import type { Session } from "../../transcript/session.ts";
import type { Context } from "../context.ts";
import { rememberLabels } from "../shown-labels.ts";
import { type Addition, changeFor } from "./change.ts";
import { CommitQueue } from "./commit-queue.ts";
import { mergePlans } from "./plan-versions.ts";
import { notSpooled, Spool, type Unread } from "./spool.ts";
import { type Placement, stamp } from "./stamp.ts";

/** Where `Journal.join` takes the branch, as when a sync merges the remote's copy of the session. */
export interface Join {
  /** The parents of the new commit. With no `Addition` there is no new commit, and the branch moves to the first. */
  parents: [string, ...string[]];
  /** The root tree that the `Addition` is put in. By default it is the first parent's. */
  onto?: string;
  /** The entries that this tree has. */
  entries: Entry[];
  /** The move is no fast-forward: the branch's commits give way to rewritten ones, as after a teammate's rebase. */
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
  readonly spool: Spool;
  readonly lock: SessionLock;
  /** Set by `bf verify`. Ticks and hand edits of the plan are then not recorded, so a merged session stays merged. */
  leavesPlan = false;
  private tip: Snapshot;
  /** Spooled entries that are part of `session`, though `tip` may not have them yet. */
  private ahead: Entry[] = [];
  private replayed: Session | undefined;
  private readonly queue = new CommitQueue((entries) => this.commitSpooled(entries));

  constructor(context: Context, branch: SessionBranch, tip: Snapshot) {
    this.context = context;
    this.name = branch.name;
    this.branch = branch;
    this.local = new LocalState(context.repo, branch.name);
    this.spool = new Spool(this.local);
    this.lock = new SessionLock(context.repo, branch.name);
    this.tip = tip;
  }

  get snapshot(): Snapshot {
    return this.tip;
  }

  get session(): Session {
    if (!this.replayed) {
      this.replayed = replay([...this.tip.entries, ...this.ahead]);
      rememberLabels(this.context.repo, this.replayed);
    }
    return this.replayed;
  }

  isCommitted(id: string): boolean {
    return has(this.tip, id);
  }

  /** Reads the branch again, for what other commands have committed. Throws if a background commit has failed. */
  async refresh(): Promise<void> {
    if (this.queue.hasFailed) await this.flush();
    const tip = await this.branch.read();
    if (!tip) {
      throw new BfError("session-gone", `The branch ${this.branch.branch} no longer holds this session.`, {
        hint: `Put the branch back with git, then run ${bf("continue")}. Finished replies are kept until then.`,
      });
    }
    this.moveTo(tip);
  }

  /** Commits an entry now. `content` may be a function of the latest session, and return undefined to write nothing. */
  async write(
    content: Content | ((session: Session) => Content | undefined),
    placement?: Placement,
  ): Promise<Entry | undefined> {
    await this.flush();
    return this.commitEntries(async (tip) => {
      this.moveTo(tip);
      const made = typeof content === "function" ? content(this.session) : content;
      if (!made) return [];
      // A council that is running in another command may have entries that are not committed yet.
      const waiting = this.spool.entries();
      const latest = waiting.length > 0 ? replay([...tip.entries, ...waiting]) : this.session;
      const entry = await stamp(this.context, made, latest.nextSeq, placement);
      const shown = rememberLabels(this.context.repo, latest);
      if (entry.kind !== "comment" || shown.length === allClaims(latest.claims).length) {
        return claimingLabels(latest, [entry], shown);
      }
      // The log has lost claims. A comment cannot hold them, since its entry must be the same on every clone.
      return [...claimingLabels(latest, [await this.labelsEntry(latest)], shown), { ...entry, seq: entry.seq + 1 }];
    });
  }

  /** Commits several entries as one. `choose` sees the latest `session`, and runs again if the branch moves meanwhile. */
  async writeAll(choose: () => Promise<Entry[]>): Promise<void> {
    await this.flush();
    const committed = await this.branch.commit(async (tip) => {
      this.moveTo(tip);
      const entries = claimingLabels(this.session, await choose(), this.shownLabels());
      return changeFor(this.name, tip.entries, { entries });
    });
    this.moveTo(committed);
  }

  /** Moves the branch from the commit `from` in one step. False if somebody else moved it first. */
  async join(from: string, { parents, onto, entries, replaces }: Join, addition?: Addition): Promise<boolean> {
    const { name, context, branch } = this;
    const added = await this.keepingLabels(entries, addition);
    const change = added && (await changeFor(name, entries, added));
    const to = change ? await buildCommit(context.repo, { ...change, name, parents, onto }) : parents[0];
    if (!(await moveBranch(context.repo, { name, branch: branch.branch, from, to, replaces }))) return false;
    await this.refresh();
    return true;
  }

  /** `addition`, with a `labels` entry if the joined log would give another meaning to a label that this clone has shown. */
  private async keepingLabels(entries: Entry[], addition?: Addition): Promise<Addition | undefined> {
    const added = addition?.entries ?? [];
    const joined = replay([...added, ...entries]);
    const labels = claimsToKeep(this.shownLabels(), joined.claims);
    if (labels.length === 0) return addition;
    const entry = { ...(await this.labelsEntry(joined)), labels };
    return { ...(addition ?? { sync: "keep labels" }), entries: [entry, ...added] };
  }

  private shownLabels(): string[] {
    return rememberLabels(this.context.repo, this.session);
  }

  private labelsEntry({ nextSeq }: Session): Promise<Entry> {
    return stamp(this.context, { kind: "labels", body: "" }, nextSeq, { by: BF });
  }

  /** Records what the user asked the seats to do, so that they can start. `startCommit` or `flush` commits it. */
  async begin(content: Content, placement?: Placement): Promise<Entry | undefined> {
    // A signer may ask for a passphrase, and may fail: that must come before a model is paid.
    if (await this.context.repo.signs()) return this.write(content, placement);
    return this.numberAndSpool(await stamp(this.context, content, 0, placement));
  }

  /**
   * Saves a reply the moment it is complete, before it is parsed, until `keep` replaces it with an entry.
   * `promptedFrom` is the session that the seat's prompt was made from: a later run parses the reply against that.
   */
  hold(id: string, unread: Unread, promptedFrom: Session): void {
    const last = promptedFrom.entries.at(-1);
    const retry = last?.kind === "retry" && !this.session.byId.has(last.id) ? last : undefined;
    // If this fails, `keep` meets the same fault in a moment, and reports it.
    attempt(() => this.spool.add(id, { unread, retry, after: last?.id }));
  }

  /** Makes a seat's turn durable and part of `session`. Its commit follows; `flush` waits for that. */
  async keep(content: Content, placement: Placement): Promise<Entry> {
    // A ruling may have taken the next number meanwhile. If the branch cannot be read, the commit says so.
    const [stamped] = await Promise.all([stamp(this.context, content, 0, placement), this.refresh().catch(() => {})]);
    const entry = this.numberAndSpool(stamped);
    this.startCommit();
    return entry;
  }

  /** Makes an entry that is in the spool part of `session`, and queues its commit. */
  enqueue(entry: Entry): void {
    this.queue.add(entry);
    this.ahead.push(entry);
    this.replayed = undefined;
  }

  /** Starts to commit what `begin` spooled, in the background. */
  startCommit(): void {
    this.queue.start();
  }

  /** Waits until every spooled entry is committed, and throws if one could not be. */
  async flush(): Promise<void> {
    const waitedFor = this.ahead.length;
    await this.queue.finish();
    if (waitedFor === 0) return;
    await this.refresh();
    // `tip` now has the entries that were waited for, unless somebody has reset the branch since.
    const committed = this.ahead.splice(0, waitedFor);
    if (!committed.every((entry) => has(this.tip, entry.id))) this.replayed = undefined;
  }

  /** It never awaits, so two seats cannot get the same number. */
  private numberAndSpool(stamped: Entry): Entry {
    const { entries, nextSeq } = this.session;
    const [entry = stamped] = claimingLabels(this.session, [{ ...stamped, seq: nextSeq }], this.shownLabels());
    const after = (entries.findLast(({ thread }) => thread === entry.thread) ?? entries[0])?.id;
    try {
      this.spool.add(entry.id, { entry, after });
    } catch (error) {
      throw notSpooled(entry, error);
    }
    this.enqueue(entry);
    return entry;
  }

  private async commitSpooled(entries: Entry[]): Promise<void> {
    await this.commitEntries(async (tip) => entries.filter(({ id }) => !has(tip, id)));
    for (const { id } of entries) this.spool.remove(id);
  }

  /** Commits the entries that `choose` gives for the tip, if any. Tells the listeners, and returns the last. */
  private async commitEntries(choose: (tip: Snapshot) => Promise<Entry[]>): Promise<Entry | undefined> {
    const { repo } = this.context;
    let entries: Entry[] = [];
    let subject = "";
    const tip = await this.branch.commit(async (before) => {
      entries = await choose(before);
      const last = entries.at(-1);
      if (!last) return undefined;
      const plan = await this.planWithHandEdit(before, last);
      const change = await changeFor(this.name, before.entries, { entries, plan });
      [subject = ""] = underRules(change.message, repo.commitRules, await repo.identity()).split("\n", 1);
      return change;
    });
    this.moveTo(tip);
    for (const entry of entries.toReversed()) this.context.emit({ type: "commit", entry, commit: tip.commit, subject });
    return entries.at(-1);
  }

  /**
   * The plan file for a commit of the lead's `entry`. If somebody committed a hand edit while the lead was writing, the
   * file keeps it, and `settlePlan` records it as an entry later.
   */
  private async planWithHandEdit(tip: Snapshot, entry: Entry): Promise<string | undefined> {
    if (!hasTrait(entry, "writesPlan") || !tip.plan?.trim()) return undefined;
    const base = replay(tip.entries).plan?.body ?? "";
    return mergePlans(this.context, { base, edited: tip.plan, latest: entry.body });
  }

  private moveTo(tip: Snapshot): void {
    if (tip.commit !== this.tip.commit) this.replayed = undefined;
    this.tip = tip;
  }
}

function has(tip: Snapshot, id: string): boolean {
  return tip.entries.some((entry) => entry.id === id);
}
