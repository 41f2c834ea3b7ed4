// Reviews of a plan that was written elsewhere.

import { realpath, stat } from "node:fs/promises";
import { basename, dirname, resolve } from "node:path";
import { BfError, usageError } from "../../base/errors.ts";
import { readTextOrPipe } from "../../base/files.ts";
import { LIMITS } from "../../base/limits.ts";
import { pathWithin } from "../../base/paths.ts";
import { isSessionName } from "../../git/failures.ts";
import { WorkingCopy } from "../../git/working-copy.ts";
import type { Context } from "../../session/context.ts";
import { checkOuterPath } from "./outer-path.ts";
import { review as reviewCurrent } from "./review.ts";
import { type PlanReviewRequest, reviewPlan as reviewOutsidePlan } from "./review-plan.ts";

/** `path` is a file to read in place of `text`, and is its key too. With no `seats`, all of them review. */
export async function reviewPlan(context: Context, input: Partial<PlanReviewRequest> & { path?: string }) {
  const { path, seats = [], cold = false, current = true } = input;
  if (path !== undefined && input.text !== undefined) {
    throw usageError("usage", "The plan was given both as text and as a path.", "Give it one way only.");
  }
  const { cwd, env } = context;
  if (path !== undefined && input.author) checkOuterPath(context.repo.root, env, resolve(cwd, path));
  const file = path === undefined ? undefined : await planFile(context, resolve(cwd, path), path);
  const request = { ...input, ...file, key: input.key ?? file?.key, seats, cold, current };
  if (!file?.session) return reviewOutsidePlan(context, request);
  const own = { ...context, wanted: file.session };
  return input.author ? reviewOutsidePlan(own, { ...request, text: undefined }) : reviewCurrent(own, request);
}

/** `session` is set if the file is a session's own working copy, which needs no bringing in. */
async function planFile({ repo }: Context, path: string, typed: string) {
  const text = await readTextOrPipe(path, { name: typed, limit: LIMITS.plan });
  if (text === undefined) throw new BfError("no-file", `There is no file ${typed}.`, { hint: "Check the path." });
  // A pipe, as in `<(…)`, has no lasting path by which to know it again.
  const real = await realpath(path).catch(() => undefined);
  if (real === undefined || !(await stat(real)).isFile()) return { text };
  const root = await realpath(repo.root);
  const folder = basename(dirname(real));
  return {
    text,
    key: real,
    // The folders outside the repository are nobody else's business.
    from: pathWithin(root, real) ?? basename(real),
    session: isSessionName(folder) && new WorkingCopy(root, folder).planPath === real ? folder : undefined,
  };
}
