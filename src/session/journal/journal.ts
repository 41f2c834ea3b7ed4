import { BfError, messageOf } from "../../base/errors.ts";
import { plural } from "../../base/text.ts";
import type { SessionBranch } from "../../store/branch.ts";
import { LocalState } from "../../store/local.ts";
import { SessionLock } from "../../store/lock.ts";
import type { Snapshot } from "../../store/log.ts";
import { rescueText } from "../../store/rescue.ts";
import { type Content, type Entry, isKind, PLAN_FILE } from "../../transcript/entry.ts";
import { replay, replayUpTo } from "../../transcript/replay.ts";
import type { Session } from "../../transcript/session.ts";
import { notify, type Workspace } from "../workspace.ts";
import { mergePlans } from "./merge-plans.ts";
import { entriesIn, type Spooled, type Unread } from "./spool.ts";
import { type Placement, stamp } from "./stamp.ts";

/** About as long as a CLI takes to start. Work that can wait does, so as not to slow it down. */
export const HEAD_START_MS = 700;

/**
 * The one way to add to a session's log. While the council runs, each entry is first made durable in the spool, and
 * committed while the seats think. Any other entry is committed at once, or not at all.
 */
export class Journal {
  readonly workspace: Workspace;
  readonly name: string;
  readonly branch: SessionBranch;
  readonly local: LocalState;
  readonly lock: SessionLock;
  private tip: Snapshot;
  /** Spooled entries that `tip` may not have yet. */
  private ahead: Entry[] = [];
  private replayed: Session | undefined;
  private commits: Promise<void> = Promise.resolve();
  private failure: unknown;
  /** Ends the head start, once something is waiting for a commit. */
  private hurry = () => {};

  constructor(workspace: Workspace, branch: SessionBranch, tip: Snapshot) {
    this.workspace = workspace;
    this.name = branch.name;
    this.branch = branch;
    this.local = new LocalState(workspace.repo, branch.name);
    this.lock = new SessionLock(workspace.repo, branch.name);
    this.tip = tip;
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
    return this.commit(async (tip) => {
      this.moveTo(tip);
      const made = typeof content === "function" ? content(this.session) : content;
      // A council that is running in another command may have entries that are not committed yet.
      const waiting = entriesIn(this.local.spooled<Spooled>()).map(({ seq }) => seq + 1);
      return made && stamp(this.workspace, made, Math.max(this.session.nextSeq, ...waiting), placement);
    });
  }

  /** Records what the user asked the seats to do, so that they can start. */
  async begin(content: Content): Promise<Entry | undefined> {
    // A signer may ask for a passphrase, and may fail: that must come before a model is paid.
    if (await this.workspace.repo.signs()) return this.write(content);
    const stamped = await stamp(this.workspace, content, 0);
    const headStart = new Promise<void>((resolve) => {
      const timer = setTimeout(resolve, HEAD_START_MS);
      this.hurry = () => {
        clearTimeout(timer);
        resolve();
      };
    });
    this.commits = this.commits.then(() => headStart);
    return this.spool(stamped);
  }

  /** Makes a reply durable the moment it is complete, until `keep` replaces it. `asked` is what its prompt came from. */
  hold(id: string, unread: Unread, asked: Session): void {
    try {
      this.local.spool<Spooled>(id, { unread, after: asked.entries.at(-1)?.id });
    } catch {
      // `keep` meets the same fault in a moment, and reports it.
    }
  }

  /** Makes a seat's turn durable and part of `session`. Its commit follows; `flush` waits for that. */
  async keep(content: Content, placement: Placement): Promise<Entry> {
    // A ruling may have taken the next number meanwhile. If the branch cannot be read, the commit says so.
    const [stamped] = await Promise.all([stamp(this.workspace, content, 0, placement), this.refresh().catch(() => {})]);
    this.hurry();
    return this.spool(stamped);
  }

  /** Commits the turns that an earlier run finished and did not commit. The caller holds the lock. */
  async drainSpool(): Promise<void> {
    let recovered = 0;
    // The spool is in the order in which the CLIs closed their turns, and a reply may follow one that closed later.
    const placeOf = ({ item }: { item: Spooled }) => ("entry" in item ? item.entry.seq : Number.MAX_SAFE_INTEGER);
    for (const { id, item } of this.local.spooled<Spooled>().sort((a, b) => placeOf(a) - placeOf(b))) {
      const after = this.session.byId.get(item.after ?? "");
      if (has(this.tip, id)) {
        this.local.unspool(id);
      } else if (item.after && !after) {
        const path = this.local.setAside(id);
        notify(
          this.workspace,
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
        this.workspace,
        `Committed ${plural(recovered, "entry", "entries")} from an earlier run. \`bf log\` shows what was said.`,
      );
  }

  async flush(): Promise<void> {
    const waitedFor = this.ahead.length;
    this.hurry();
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
    const committed = this.ahead.splice(0, waitedFor);
    if (!committed.every((entry) => has(this.tip, entry.id))) this.replayed = undefined;
  }

  /** Numbers the entry and takes it in, with no wait between the two in which another seat's could take the number. */
  private spool(stamped: Entry): Entry {
    const { entries, nextSeq } = this.session;
    const entry = { ...stamped, seq: nextSeq };
    const after = (entries.findLast(({ thread }) => thread === entry.thread) ?? entries[0])?.id;
    try {
      this.local.spool<Spooled>(entry.id, { entry, after });
    } catch (error) {
      throw this.rescue(entry, error);
    }
    this.enqueue(entry);
    return entry;
  }

  private async keepUnread(id: string, { thread, ...reply }: Unread, asked: Session): Promise<void> {
    await this.keep(await this.workspace.readSpooled(asked, reply), { by: reply.seat, id, thread });
  }

  private enqueue(entry: Entry): void {
    this.ahead.push(entry);
    this.replayed = undefined;
    this.commits = this.commits.then(async () => {
      if (this.failure) return;
      try {
        await this.commit(async (tip) => (has(tip, entry.id) ? undefined : entry));
        this.local.unspool(entry.id);
      } catch (error) {
        this.failure = error;
      }
    });
  }

  private async commit(choose: (tip: Snapshot) => Promise<Entry | undefined>): Promise<Entry | undefined> {
    // Loaded late, with yaml and the pages, since the seats start before anything is committed.
    const { changeFor } = await import("./change.ts");
    let entry: Entry | undefined;
    let subject = "";
    const tip = await this.branch.commit(async (before) => {
      entry = await choose(before);
      if (!entry) return undefined;
      const change = await changeFor(this.name, replay([...before.entries, entry]), entry);
      if (isKind(entry, "draft", "revision") && before.plan?.trim()) {
        // A hand edit committed while the lead was writing stays in the file, and becomes an entry of its own.
        const base = replay(before.entries).plan?.body ?? "";
        change.files[PLAN_FILE] = await mergePlans(this.workspace, { base, edited: before.plan, latest: entry.body });
      }
      subject = change.message.slice(0, change.message.indexOf("\n"));
      return change;
    });
    this.moveTo(tip);
    if (entry) this.workspace.emit({ type: "commit", entry, commit: tip.commit, subject });
    return entry;
  }

  private moveTo(tip: Snapshot): void {
    if (tip.commit !== this.tip.commit) this.replayed = undefined;
    this.tip = tip;
  }

  /** With no room in `.git`, a finished reply goes to the temporary folder, or at the worst into the error. */
  private rescue(entry: Entry, cause: unknown): BfError {
    const path = rescueText(`${entry.by}-${entry.id}.md`, entry.body);
    const where = path ? `Its text is in ${path}.` : `Here is its text:\n\n${entry.body}`;
    return new BfError("spool-failed", `What @${entry.by} said could not be stored: ${messageOf(cause)}. ${where}`, {
      hint: "Make room on the disk, or make .git writable, then run `bf continue`.",
      cause,
    });
  }
}

function has(tip: Snapshot, id: string): boolean {
  return tip.entries.some((entry) => entry.id === id);
}
