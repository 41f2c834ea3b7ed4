// Every session at a glance. Nothing here writes a session, so queries load none of the engine.

import { BfError } from "../base/errors.ts";
import { findSessions, type Located } from "../git/catalog.ts";
import type { Snapshot } from "../git/log.ts";
import { summarize } from "../git/summaries.ts";
import { hasTrait } from "../transcript/kinds.ts";
import { hashIn } from "../transcript/plan-hash.ts";
import { replay } from "../transcript/replay.ts";
import { type Stage, stageOf } from "../transcript/standing.ts";
import type { Context } from "./context.ts";
import { locate, planTextOf } from "./view.ts";

export const INBOX = "Inbox";

/** A row of `bf sessions --json`, so its fields are a promise. */
export interface Listed {
  name: string;
  branch: string;
  where: Located["where"];
  title: string;
  project: string | null;
  archived: boolean;
  stage: Stage | "merged";
  lead: string | null;
  /** What people and seats have said, without the bookkeeping. */
  turns: number;
  /** ISO. Filing and renaming do not count, so tidying up keeps the order. */
  updatedAt: string;
  current: boolean;
  /** Why the session cannot be read. Only its name and place are known then. */
  problem?: string;
}

type Summary = Omit<Listed, "name" | "branch" | "where" | "current">;

/** Newest first, archived ones included. */
export async function listSessions(context: Context): Promise<Listed[]> {
  const { repo, config } = context;
  const [located, current] = await Promise.all([
    findSessions(repo, config.branchPrefix),
    locate({ ...context, wanted: undefined }),
  ]);
  const summaries = await summarize(repo, located, "summaries", summaryOf);
  return located
    .map(({ name, branch, where, merged }, index): Listed => {
      const found = summaries[index];
      const summary = found === undefined || found instanceof BfError ? unreadable(name, found) : found;
      const stage = merged ? "merged" : summary.stage;
      return { name, branch, where, ...summary, stage, current: name === current?.name };
    })
    .sort((a, b) => Date.parse(b.updatedAt) - Date.parse(a.updatedAt) || (a.name < b.name ? -1 : 1));
}

/** Keeps the order, so the project with the newest session comes first. */
export function byProject(listed: readonly Listed[]): { project: string; sessions: Listed[] }[] {
  const groups = new Map<string, { project: string; sessions: Listed[] }>();
  for (const session of listed) {
    const project = session.project ?? INBOX;
    const group = groups.get(caseless(project)) ?? { project, sessions: [] };
    groups.set(caseless(project), group);
    group.sessions.push(session);
  }
  return [...groups.values()];
}

/** Text as it is compared: without letter case, and the same however its accents were typed. */
export function caseless(text: string): string {
  // Capitals are where ß meets ss, and ς meets σ. İ keeps its dot on the way down and up.
  return text.toLowerCase().toUpperCase().replaceAll("I\u0307", "I").normalize();
}

function summaryOf(snapshot: Snapshot): Summary {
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

function unreadable(name: string, error: BfError | undefined): Summary {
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
