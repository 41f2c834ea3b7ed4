import type { ChatHandle } from "../../agents/agent.ts";
import type { LocalState } from "../../store/local.ts";
import type { Seat } from "../../transcript/entry.ts";
import type { Session } from "../../transcript/session.ts";

/** What a prompt told a native chat. */
export interface Told {
  entries: string[];
  /** The hash of the plan text that the chat knows afterwards. */
  plan?: string;
}

/** What one native chat knows of the log. Machine-local, and only ever a cache: without it, the seat is briefed. */
export interface Memory extends Told {
  session: string;
  agent: string;
  chat: ChatHandle;
  /** Written before a turn starts, so that a turn that never came back is known, with what it may have been told. */
  unfinished?: Told & { reply: string };
}

export type Recall = { memory: Memory } | { memory?: undefined; why: "none" | "rewritten" };

/** One of a seat's two native chats: its own, or the aside that is started afresh for a review. */
export class ChatMemory {
  private readonly local: LocalState;
  private readonly seat: Seat;
  private readonly key: string;

  constructor(local: LocalState, seat: Seat, aside = false) {
    this.local = local;
    this.seat = seat;
    this.key = `${aside ? "aside" : "chat"}-${seat.name}`;
  }

  /** A chat is usable only while the log still has everything it was told. */
  recall(session: Session): Recall {
    const stored = this.local.read<Memory>(this.key);
    if (stored?.session !== session.id || stored.agent !== this.seat.agent || !Array.isArray(stored.entries)) {
      return { why: "none" };
    }
    const { unfinished } = stored;
    const known = [...stored.entries, ...(unfinished?.entries ?? [])];
    if (!known.every((id) => session.byId.has(id))) return { why: "rewritten" };
    if (!unfinished || !session.byId.has(unfinished.reply)) return { memory: stored };
    // The reply was spooled, and `bf` was killed before it could note that.
    return {
      memory: { ...stored, entries: [...known, unfinished.reply], plan: unfinished.plan, unfinished: undefined },
    };
  }

  save(session: Session, memory: Omit<Memory, "session" | "agent">): void {
    this.local.write(this.key, { ...memory, session: session.id, agent: this.seat.agent });
  }

  forget(): void {
    this.local.remove(this.key);
  }
}
