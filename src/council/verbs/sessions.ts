// The verbs that make another session the current one.

import type { Context } from "../../session/context.ts";
import { warnOfDamage } from "../../session/current-view.ts";
import { projectNamed } from "../../session/filing.ts";
import { type Fork, fork as forkSession } from "../../session/fork.ts";
import { startSession } from "../../session/journal/open.ts";
import type { Listed } from "../../session/listing.ts";
import { resumable, resume as resumeSession } from "../../session/resume.ts";
import { statusOf } from "../status.ts";

export async function start(context: Context, input: { title?: string; project?: string } = {}) {
  const project = await projectNamed(context, input.project);
  const { name, branch, session } = await startSession(context, { title: input.title ?? "", project });
  return {
    json: { session: name, branch: branch.branch, title: session.title, project: session.project ?? null },
    session,
  };
}

/** Picks a name from the sessions worth resuming, which come newest first. */
type Chooser = (offered: [Listed, ...Listed[]]) => Promise<string>;

/** `name` is a name, a branch, the start of a name or title, or `latest`. */
export async function resume(context: Context, { name }: { name: string | Chooser }) {
  const typed = typeof name === "string" ? name : await name(await resumable(context));
  const resumed = await resumeSession(context, typed);
  warnOfDamage(context, resumed);
  const status = statusOf(context, resumed);
  const { session, branch, title, project, stage, lead } = status;
  const { located, seats, behind } = resumed;
  return {
    json: { session, branch, where: located.where, title, project, stage, lead, seats, behind },
    resumed,
    status,
  };
}

export async function fork(context: Context, { words = [], ...wanted }: Partial<Fork> = {}) {
  const { journal, from } = await forkSession(context, { ...wanted, words });
  const { name, branch, session } = journal;
  return { json: { session: name, branch: branch.branch, title: session.title, from }, session };
}
