// What an entry is, how one entry refers to a part of another, and where a session's files lie. kinds.ts lists the kinds.
import type * as v from "valibot";
import type { KINDS, Kind, KindWith, Trait } from "./kinds.ts";
import type * as schema from "./schema.ts";

/** The version of the stored form. See docs/format.md. */
export const FORMAT = 2;

/** Who can be `by` besides a seat: a person at the keyboard, `bf` itself, and a person on a pull request. */
export const USER = "user";
export const BF = "bf";
export const REVIEWER = "reviewer";
const OUTER = "outer-";

/** Who an entry is `by` if an agent outside the council sent it, such as the one in the user's own chat: `outer-claude`. */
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

/** No seat may be called one of these. `all` addresses every seat, and `bf lead auto` leaves the lead to the votes. */
export const RESERVED_NAMES: readonly string[] = [USER, BF, REVIEWER, "all", "auto"];

export type Seat = v.InferOutput<typeof schema.Seat>;
export type TaskChanges = v.InferOutput<typeof schema.TaskChanges>;
export type Usage = v.InferOutput<typeof schema.Usage>;
export type Cite = v.InferOutput<typeof schema.Cite>;
export type Annotation = v.InferOutput<typeof schema.Annotation>;
export type Attachment = v.InferOutput<typeof schema.Attachment>;
export type Decision = v.InferOutput<typeof schema.Decision>;
export type Precedent = v.InferOutput<typeof schema.Precedent>;
export type RaisedFinding = v.InferOutput<typeof schema.RaisedFinding>;
export type Response = v.InferOutput<typeof schema.Response>;
export type Judgement = v.InferOutput<typeof schema.Judgement>;
export type FileContent = v.InferOutput<typeof schema.FileContent>;
export type Unproven = v.InferOutput<typeof schema.Unproven>;
export type CommandRun = v.InferOutput<typeof schema.CommandRun>;

interface Header extends v.InferOutput<typeof schema.HEADER> {
  /** This is a line of the record, and no turn file. See record.ts. */
  abridged?: boolean;
}

/** What an entry of one kind says, before it has a place in the log. */
export type Content<K extends Kind = Kind> = K extends Kind
  ? { kind: K; body: string } & v.InferOutput<(typeof KINDS)[K]["fields"]>
  : never;

export type Entry<K extends Kind = Kind> = Header & Content<K>;
export type EntryWith<T extends Trait> = Entry<KindWith<T>>;

/**
 * The ref of a finding, ruling or question: `k3v9x0q2m7ab#2` is the second in the entry with that id. `index` counts
 * from 0. Entries point at each other by refs, since two clones can give out the same label, such as `F3`.
 */
export function refOf(entry: { id: string }, index: number): string {
  return `${entry.id}#${index + 1}`;
}

/** The ref of a decision, `k3v9x0q2m7ab#d1`. With `rejected`, that of an option which it turned down: `k3v9x0q2m7ab#d1.2`. */
export function decisionRef(entry: { id: string }, index: number, rejected?: number): string {
  return `${entry.id}#d${index + 1}${rejected === undefined ? "" : `.${rejected + 1}`}`;
}

/** A ref as other sessions write it, `<session id>/<ref>`. It needs the session's id because a fork has its parent's entries. */
export function refIn(session: { id: string }, ref: string): string {
  return `${session.id}/${ref}`;
}

/** The name of the person who ran the command: `Ada` for the `author` `Ada <ada@example.com>`. */
export function userNameOf({ author }: Header): string {
  return author?.replace(/\s*<[^<>]*>$/, "") || "User";
}

export function allPassed(commands: readonly CommandRun[]): boolean {
  return commands.every(({ exit }) => exit === 0);
}

export const PLAN_FILE = "implementation-plan.md";
export const CHECKPOINT_FILE = "checkpoint.md";
export const DECISIONS_FILE = "decisions.md";
export const TRANSCRIPT_FILE = "transcript.md";
/** It lies among the turn files because releases 0.1 and 0.2 read only those. See `encodeRecord`. */
export const RECORD_FILE = "turns/record.md";

/** What `bf show` calls the plan and the rendered pages. */
export const PAGES = ["plan", "checkpoint", "decisions", "transcript"] as const;

export function sessionFolder(name: string): string {
  return `.botference/sessions/${name}`;
}

/** An entry's file, relative to the session's folder: `turns/000/0007-codex-k3v9x0q2m7ab.md`. */
export function entryPath({ seq, by, id }: Pick<Header, "seq" | "by" | "id">): string {
  const folder = String(Math.floor(seq / 100)).padStart(3, "0");
  return `turns/${folder}/${String(seq).padStart(4, "0")}-${by}-${id}.md`;
}
