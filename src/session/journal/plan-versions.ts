// Making a version of the plan: the fields of its entry, and the merge of a person's edit with a newer version.

import { existsSync } from "node:fs";
import { join } from "node:path";
import { readableFiles } from "../../agents/registry.ts";
import { BfError } from "../../base/errors.ts";
import { bf } from "../../base/hints.ts";
import { nonEmpty } from "../../base/lists.ts";
import { citeFiles } from "../../git/cites.ts";
import { mergeText } from "../../git/merge.ts";
import { checkPlan } from "../../plan/check.ts";
import { citedLines, tasksIn, tryReadPlan } from "../../plan/read.ts";
import { BF, type Cite, type Entry } from "../../transcript/entry.ts";
import { planHash, tidyPlan } from "../../transcript/plan-hash.ts";
import type { Session } from "../../transcript/session.ts";
import { type Context, notify } from "../context.ts";
import { withoutLocalPaths, withPortableCommands } from "./local-paths.ts";
import { stamp, storable } from "./stamp.ts";

/**
 * Drops the cites of files that no seat may read, such as `.env`. Their hashes would be published, and their lengths
 * told to the lead. A path with no cite is never judged, so it is not reported as missing or as changed.
 */
async function withoutWithheld({ repo, env, config, reach }: Context, cites: Cite[]): Promise<Cite[]> {
  if (cites.every(({ hash }) => hash === undefined)) return cites;
  const project = { cwd: repo.root, gitDir: repo.gitDir, folders: [...config.folders, ...reach.folders] };
  const readable = await readableFiles(project, env).catch(() => undefined);
  // A path that is not there is a short name, such as `export.ts` for `src/export.ts`.
  const isReadable = (path: string) =>
    existsSync(join(repo.root, path))
      ? readable?.canRead(join(repo.root, path))
      : readable?.trees[0].files.some((file) => file.endsWith(path));
  return cites.filter(({ path, file, hash }) => hash === undefined || isReadable(file ?? path));
}

/** Like `storable`, but each command that `bf verify` would run still does the same. */
export async function storablePlan(context: Context, text: string): Promise<string> {
  const folders = { root: context.repo.root, home: context.env.HOME };
  if (withoutLocalPaths(text, folders) === text) return storable(context, text);
  const checks = tasksIn(text).flatMap((task) => task.checks);
  const commands = checks.flatMap((check) => (check.kind === "command" ? check.text : []));
  return storable(context, withPortableCommands(text, commands, folders));
}

/**
 * A plan's text as an entry holds it, with what `bf check` makes of it against the working tree. A file in `earlier`
 * keeps the hash that it has there, so that a hand edit does not hide that the file has changed since it was planned.
 */
export async function planFields(
  context: Context,
  { folder }: Session,
  text: string,
  earlier: readonly Cite[] = [],
): Promise<{ body: string; plan: string; cites?: Cite[]; problems?: string[] }> {
  const body = await storablePlan(context, text);
  const plan = tryReadPlan(body);
  if (plan instanceof BfError) {
    // A plan that is too large could not be read back. One that is only too complex is kept, with that as its problem.
    if (plan.code !== "plan-too-complex") throw plan;
    return { body, plan: planHash(body), cites: nonEmpty([...earlier]), problems: [plan.message] };
  }
  const found = await withoutWithheld(context, await citeFiles(context.repo, plan.files, citedLines(plan), folder));
  const cites = found.map(
    (cite) => earlier.find(({ path, hash }) => path === cite.path && hash && hash !== cite.hash) ?? cite,
  );
  const problems = checkPlan(plan, cites)
    .filter(({ severity }) => severity === "error")
    .map(({ line, message }) => `line ${line}: ${message}`);
  return { body, plan: planHash(body), cites: nonEmpty(cites), problems: nonEmpty(problems) };
}

/** The entry that makes `text` the log's plan. One by `bf` has no author, so it is nobody's thread to undo. */
export async function editEntry(context: Context, session: Session, text: string, by: string): Promise<Entry> {
  const fields = await planFields(context, session, text, session.plan?.cites);
  const entry = await stamp(context, { kind: "edit", ...fields }, session.nextSeq, { by });
  return by === BF ? { ...entry, author: undefined } : entry;
}

interface PlanVersions {
  base: string;
  /** What a person made of `base`. */
  edited: string;
  /** What the log has made of `base` meanwhile. */
  latest: string;
}

/** Carries a person's edit over to the latest plan. Where both changed a line, the person's wins: the log has the other. */
export async function mergePlans(context: Context, { base, edited, latest }: PlanVersions): Promise<string> {
  const texts = { base: tidyPlan(base), ours: tidyPlan(edited), theirs: tidyPlan(latest) };
  const { text, clean } = await mergeText(context.repo, texts);
  // If the edit adds nothing, return `latest` untidied, so that the plan file equals its entry's body byte for byte.
  if (clean) return text === texts.theirs ? latest : text;
  notify(
    context,
    `Your edit and a newer plan changed the same lines. Yours were kept; ${bf("diff")} shows the others.`,
  );
  return (await mergeText(context.repo, texts, { prefer: "ours" })).text;
}
