// A seat's "native chat" is the conversation that its CLI keeps, as for `claude --resume`. This remembers which
// entries each chat has been sent, so that the next prompt needs only the new ones.

import { crc32 } from "node:zlib";
import type { ChatHandle } from "../agents/agent.ts";
import type { LocalState } from "../git/local.ts";
import type { Entry, Seat } from "../transcript/entry.ts";
import type { Session } from "../transcript/session.ts";

/** What one prompt sent to a native chat. */
export interface Told {
  /** The ids of the entries. */
  entries: string[];
  /** The hash of the plan text that the chat knows afterwards. */
  plan?: string;
  /** What is sent only when it changes, and the chat has afterwards, such as each decision by its label and its ref. */
  listed?: string[];
}

/** All that one chat has been sent. It stays on this clone. If it is lost, the seat starts a new chat with a briefing. */
export interface Memory extends Told {
  session: string;
  agent: string;
  chat: ChatHandle;
  /** What the turn under way is being told, and the id that its reply will get. It is still set if bf was killed. */
  unfinished?: Told & { reply: string };
}

interface Stored extends Memory {
  /** The id of the clone that had the chat. After `cp -r repo copy`, both have this file, and only one may use the chat. */
  clone?: string;
  /** A checksum of each entry as it was told, by id: a rebase can change an entry's words and keep its id. */
  checksums?: Record<string, number>;
}

/** `rewritten`: the chat was sent an entry that has since been undone or changed. */
type Recall = { memory: Memory } | { memory?: undefined; why: "none" | "rewritten" };

/** One of a seat's two native chats: its usual one, or the `separateChat` that is started afresh for a review. */
export class ChatMemory {
  private readonly local: LocalState;
  private readonly seat: Seat;
  private readonly key: string;

  constructor(local: LocalState, seat: Seat, separateChat = false) {
    this.local = local;
    this.seat = seat;
    this.key = `${separateChat ? "aside" : "chat"}-${seat.name}`;
  }

  /** A chat is usable only while the log still has everything it was told, word for word. */
  recall(session: Session): Recall {
    const stored = this.local.read<Stored>(this.key);
    if (stored?.session !== session.id || stored.agent !== this.seat.agent || !Array.isArray(stored.entries)) {
      return { why: "none" };
    }
    if (stored.clone !== undefined && stored.clone !== this.local.cloneId()) return { why: "none" };
    const { unfinished, checksums = {} } = stored;
    const known = [...stored.entries, ...(unfinished?.entries ?? [])];
    const isUnchanged = (id: string) => {
      const entry = session.byId.get(id);
      return entry !== undefined && (checksums[id] === undefined || checksums[id] === checksumOf(entry));
    };
    if (!known.every(isUnchanged)) return { why: "rewritten" };
    if (!unfinished || !session.byId.has(unfinished.reply)) return { memory: stored };
    // The log has the reply of the `unfinished` turn, so that turn did finish: `bf` was killed before it called `save`.
    return {
      memory: { ...stored, entries: [...known, unfinished.reply], plan: unfinished.plan, unfinished: undefined },
    };
  }

  /** `session` is the log that the prompt was made from, so it does not have the chat's own `reply`. */
  save(session: Session, memory: Omit<Memory, "session" | "agent">, reply?: Entry): void {
    const checksums: Stored["checksums"] = {};
    for (const id of [...memory.entries, ...(memory.unfinished?.entries ?? [])]) {
      const entry = id === reply?.id ? reply : session.byId.get(id);
      if (entry) checksums[id] = checksumOf(entry);
    }
    const owner = { clone: this.local.cloneId(), session: session.id, agent: this.seat.agent };
    this.local.write(this.key, { ...memory, checksums, ...owner });
  }

  forget(): void {
    this.local.remove(this.key);
  }
}

/** Every turn checks every entry, so without this a turn's cost would grow with the text of the whole log. */
const checksumCache = new WeakMap<Entry, number>();

function checksumOf(entry: Entry): number {
  const checksum = checksumCache.get(entry) ?? sumOfTexts(entry);
  checksumCache.set(entry, checksum);
  return checksum;
}

/** Adds up the checksums of all strings, so that the order of fields, which a file does not keep, does not matter. */
function sumOfTexts(value: unknown): number {
  if (typeof value === "string") return crc32(value);
  if (typeof value !== "object" || value === null) return 0;
  return Object.values(value).reduce((sum: number, field) => sum + sumOfTexts(field), 0);
}
