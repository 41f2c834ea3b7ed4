// A one-line summary of every session, for `bf sessions`, `bf projects` and `bf resume`.

import { BfError } from "../../base/errors.ts";
import { findSessions, type Located } from "../../git/catalog.ts";
import type { Snapshot } from "../../git/log.ts";
import { summarize } from "../../git/summaries.ts";
import { hasTrait } from "../../transcript/kinds.ts";
import { hashIn } from "../../transcript/plan-hash.ts";
import { replay } from "../../transcript/replay.ts";
import { type Stage, stageOf } from "../../transcript/standing.ts";
import type { Context } from "../context.ts";
import { locate } from "../load/find.ts";
import { planTextOf } from "../load/plan-file.ts";

/** The heading under which sessions with no project are listed. */
export const INBOX = "Inbox";

/** A row of `bf sessions --json`: see docs/scripting.md before changing a field. */
export interface ListedSession {
  name: string;
  branch: string;
  where: Located["where"];
  title: string;
  project: string | null;
  archived: boolean;
  stage: Stage | "merged";
  lead: string | null;
  /** Counts messages and replies, and not entries such as a new title or a checkpoint. */
  turns: number;
  /** The ISO time of the last entry. Renaming, filing and archiving do not count, so they do not reorder the list. */
  updatedAt: string;
  current: boolean;
  /** Why the session cannot be read. If set, only `name`, `branch`, `where` and `current` mean anything. */
  problem?: string;
}

type Summary = Omit<ListedSession, "name" | "branch" | "where" | "current">;

/** Newest first, archived ones included. */
export async function listSessions(context: Context): Promise<ListedSession[]> {
  const { repo, config } = context;
  const [located, current] = await Promise.all([
    findSessions(repo, config.branchPrefix),
    locate({ ...context, wanted: undefined }),
  ]);
  const summaries = await summarize(repo, located, "summaries", summarizeSession);
  return located
    .map(({ name, branch, where, merged }, index): ListedSession => {
      const found = summaries[index];
      const summary = found === undefined || found instanceof BfError ? unreadableSummary(name, found) : found;
      const stage = merged ? "merged" : summary.stage;
      return { name, branch, where, ...summary, stage, current: name === current?.name };
    })
    .sort((a, b) => Date.parse(b.updatedAt) - Date.parse(a.updatedAt) || (a.name < b.name ? -1 : 1));
}

/** `bf projects`. */
export async function listProjects(context: Context) {
  const listed = await listSessions(context);
  const readable = listed.filter(({ problem }) => !problem);
  const projects = byProject(readable).map(({ project, sessions }) => {
    const archived = sessions.filter((session) => session.archived).length;
    const [updatedAt, current] = [sessions[0]?.updatedAt ?? "", sessions.some((session) => session.current)];
    return { project, sessions: sessions.length - archived, archived, updatedAt, current };
  });
  return { json: { projects }, total: listed.length, unreadable: listed.length - readable.length };
}

/** Keeps the order of `listed`, so the project with the newest session comes first. */
export function byProject(listed: readonly ListedSession[]): { project: string; sessions: ListedSession[] }[] {
  const groups = new Map<string, { project: string; sessions: ListedSession[] }>();
  for (const session of listed) {
    const project = session.project ?? INBOX;
    const group = groups.get(caseless(project)) ?? { project, sessions: [] };
    groups.set(caseless(project), group);
    group.sessions.push(session);
  }
  return [...groups.values()];
}

/** A form of `text` for comparing: `Straße` equals `STRASSE`, and `é` equals `e` with a combining accent. */
export function caseless(text: string): string {
  // Upper case makes ß equal ss, and ς equal σ. A Turkish İ comes out as I and a combining dot, which is dropped.
  return text.toLowerCase().toUpperCase().replaceAll("I\u0307", "I").normalize();
}

function summarizeSession(snapshot: Snapshot): Summary {
  const session = replay(snapshot.entries);
  if (session.entries.length === 0) {
    throw new BfError("no-entries", snapshot.damaged.length > 0 ? "Its entries are damaged." : "It has no entries.");
  }
  const plan = planTextOf(snapshot, session);
  const { project = "" } = session;
  const latest = session.entries
    .filter((entry) => !hasTrait(entry, "filing"))
    .reduce((time, { at }) => Math.max(time, Date.parse(at) || 0), 0);
  return {
    title: session.title,
    project: project === "" || caseless(project) === caseless(INBOX) ? null : project,
    archived: session.archived,
    stage: stageOf(session, plan === undefined ? undefined : hashIn(session, plan)),
    lead: session.lead ?? null,
    turns: session.entries.filter((entry) => hasTrait(entry, "asks", "spoken") || entry.kind === "handoff").length,
    updatedAt: new Date(latest).toISOString(),
  };
}

function unreadableSummary(name: string, error: BfError | undefined): Summary {
  return {
    title: name,
    project: null,
    archived: false,
    stage: "talking",
    lead: null,
    turns: 0,
    updatedAt: new Date(0).toISOString(),
    problem: error?.code === "newer-format" ? "It needs a newer bf." : (error?.message ?? "It cannot be read."),
  };
}
