import type * as v from "valibot";
import type { KINDS, Kind, KindWith, Trait } from "./kinds.ts";
import type * as schema from "./schema.ts";

export const FORMAT = 1;

/** Who can be `by` besides a seat: a person at the keyboard, `bf` itself, and a person on a pull request. */
export const USER = "user";
export const BF = "bf";
export const REVIEWER = "reviewer";
const OUTER = "outer-";

/** Who an entry is `by` when an agent outside the council sent it, such as the one in the user's own chat. */
export function outerName(agent: string): string {
  return (
    OUTER +
    (agent
      .toLowerCase()
      .replace(/[^a-z0-9]+/g, "-")
      .slice(0, 26) || "agent")
  );
}

/** `claude` for `outer-claude`. Undefined for anybody else. */
export function outerAgentOf(by: string): string | undefined {
  return by.startsWith(OUTER) ? by.slice(OUTER.length) : undefined;
}

export const RESERVED_NAMES: readonly string[] = [USER, BF, REVIEWER, "all", "auto"];

export type Seat = v.InferOutput<typeof schema.Seat>;
export type TaskChanges = v.InferOutput<typeof schema.TaskChanges>;
export type Usage = v.InferOutput<typeof schema.Usage>;
export type Cite = v.InferOutput<typeof schema.Cite>;
export type Attachment = v.InferOutput<typeof schema.Attachment>;
export type Decision = v.InferOutput<typeof schema.Decision>;
export type Precedent = v.InferOutput<typeof schema.Precedent>;
export type RaisedFinding = v.InferOutput<typeof schema.RaisedFinding>;
export type Response = v.InferOutput<typeof schema.Response>;
export type Judgement = v.InferOutput<typeof schema.Judgement>;
export type CommandRun = v.InferOutput<typeof schema.CommandRun>;

export interface Header {
  id: string;
  seq: number;
  /** The id of the thread's opening entry; an opening entry's own. */
  thread: string;
  by: string;
  at: string;
  /** The git identity of the person who ran the command. */
  author?: string;
  /** This is only the stub of a turn that was taken back before it was published. See withheld.ts. */
  withheld?: boolean;
}

/** What an entry of one kind says, before it has a place in the log. */
export type Content<K extends Kind = Kind> = K extends Kind
  ? { kind: K; body: string } & v.InferOutput<(typeof KINDS)[K]["fields"]>
  : never;

export type Entry<K extends Kind = Kind> = Header & Content<K>;
export type EntryWith<T extends Trait> = Entry<KindWith<T>>;

/** An optional entry of a kind that this release does not know. It only holds its place in the numbering. */
export interface Skipped {
  kind: "skipped";
  id: string;
  seq: number;
}

/** How findings, rulings and questions are referred to in the log: the entry and a position in it, from 1. */
export function refOf(entry: { id: string }, index: number): string {
  return `${entry.id}#${index + 1}`;
}

/** The same for a decision, and with `rejected` for one of the options that it turned down. */
export function decisionRef(entry: { id: string }, index: number, rejected?: number): string {
  return `${entry.id}#d${index + 1}${rejected === undefined ? "" : `.${rejected + 1}`}`;
}

/** How another session refers to an item. A fork has its parent's entries, so the entry alone would not say whose. */
export function refIn(session: { id: string }, ref: string): string {
  return `${session.id}/${ref}`;
}

export function allPassed(commands: readonly CommandRun[]): boolean {
  return commands.every(({ exit }) => exit === 0);
}

export const PLAN_FILE = "implementation-plan.md";
export const CHECKPOINT_FILE = "checkpoint.md";
export const DECISIONS_FILE = "decisions.md";
export const TRANSCRIPT_FILE = "transcript.md";

export function sessionFolder(name: string): string {
  return `.botference/sessions/${name}`;
}

/** Relative to the session's folder. */
export function entryPath({ seq, by, id }: Pick<Header, "seq" | "by" | "id">): string {
  const folder = String(Math.floor(seq / 100)).padStart(3, "0");
  return `turns/${folder}/${String(seq).padStart(4, "0")}-${by}-${id}.md`;
}
