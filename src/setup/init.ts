// `bf init`: copies the stock config, and perhaps the prompts, into the repository.

import { formatPath } from "../base/paths.ts";
import { copyTemplates } from "../config/templates.ts";
import { nextLine } from "../council/display/next.ts";
import { Repo } from "../git/repo.ts";
import type { ContextOptions } from "../session/context.ts";
import { lines } from "../terminal/format.ts";

export async function init(options: ContextOptions, { prompts = false }: { prompts?: boolean } = {}) {
  // This needs only the repository's root. `withContext` would also load the config, and fail if that is broken.
  const repo = await Repo.open(options.cwd, options.env);
  repo.close();
  const { root } = repo;
  return { json: { files: copyTemplates({ root, packageRoot: options.packageRoot }, { prompts }) } };
}

export function initText(cwd: string, { files }: { files: { path: string; created: boolean }[] }): string {
  return lines(files.map(({ path, created }) => `${created ? "Created" : "Kept   "} ${formatPath(cwd, path)}`));
}

export function initHint(): string {
  return `Edit what you like. ${nextLine({})}`;
}
