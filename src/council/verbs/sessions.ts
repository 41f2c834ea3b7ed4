// The verbs that make another session the current one.

import type { Door } from "../../door/door.ts";
import { projectNamed } from "../../session/filing.ts";
import { type Fork, fork as forkSession } from "../../session/fork.ts";
import { startSession } from "../../session/journal/open.ts";
import type { Listed } from "../../session/listing.ts";
import { resumable, resume as resumeSession } from "../../session/resume.ts";
import { statusOf } from "../status.ts";

export async function start(door: Door, input: { title?: string; project?: string } = {}) {
  const workspace = await door.workspace();
  const project = await projectNamed(workspace, input.project);
  const { name, branch, session } = await startSession(workspace, { title: input.title ?? "", project });
  return {
    json: { session: name, branch: branch.branch, title: session.title, project: session.project ?? null },
    session,
  };
}

/** Picks a name from the sessions worth resuming, which come newest first. */
type Chooser = (offered: [Listed, ...Listed[]]) => Promise<string>;

/** `name` is a name, a branch, the start of a name or title, or `latest`. */
export async function resume(door: Door, { name }: { name: string | Chooser }) {
  const workspace = await door.workspace();
  const typed = typeof name === "string" ? name : await name(await resumable(workspace));
  const resumed = await resumeSession(workspace, typed);
  door.warnOfDamage(resumed);
  const status = statusOf(workspace, resumed);
  const { session, branch, title, project, stage, lead } = status;
  const { located, seats, behind } = resumed;
  return {
    json: { session, branch, where: located.where, title, project, stage, lead, seats, behind },
    resumed,
    status,
  };
}

export async function fork(door: Door, { words = [], ...wanted }: Partial<Fork> = {}) {
  const { journal, from } = await forkSession(await door.workspace(), { ...wanted, words });
  const { name, branch, session } = journal;
  return { json: { session: name, branch: branch.branch, title: session.title, from }, session };
}
