import { readdirSync, readFileSync } from "node:fs";
import { join, sep } from "node:path";
import { decodeTextOrThrow } from "../base/files.ts";
import { LIMITS } from "../base/limits.ts";
import { pathWithin, realPath } from "../base/paths.ts";
import { CONFIG_NAMES, configName, createRepoFile, FOLDER, readRepoFile } from "./repo-files.ts";

const TEMPLATES = ".botference-template";

interface Roots {
  root: string;
  packageRoot: string;
}

/** The repository's own version of a prompt or outline, such as `prompts/draft.md`, else the one that `bf` ships. */
export function readTemplate({ root, packageRoot }: Roots, name: string): string {
  return (
    readRepoFile(root, name) ??
    decodeTextOrThrow(readFileSync(join(packageRoot, TEMPLATES, name)), { name, limit: LIMITS.config })
  );
}

/** The names of the prompts and the outline. */
function templateNames(packageRoot: string): string[] {
  return readdirSync(join(packageRoot, TEMPLATES), { recursive: true, encoding: "utf8" })
    .filter((name) => name.endsWith(".md"))
    .map((name) => name.replaceAll(sep, "/"))
    .sort();
}

/** The repository's templates that are links to another of its files. Both paths are from its root. */
export function templateLinks({ root, packageRoot }: Roots): { path: string; target: string }[] {
  return templateNames(packageRoot).flatMap((name) => {
    const path = `${FOLDER}/${name}`;
    const target = pathWithin(root, realPath(join(root, path)));
    return target === undefined || target === path ? [] : { path, target };
  });
}

/** For `bf init`: copies the config, or with `prompts` every template, into the repository. The config is listed first. */
export function copyTemplates(
  { root, packageRoot }: Roots,
  { prompts }: { prompts: boolean },
): { path: string; created: boolean }[] {
  const folder = join(packageRoot, TEMPLATES);
  const copy = (from: string, to = from) => ({
    path: join(root, FOLDER, to),
    created: createRepoFile(root, to, readFileSync(join(folder, from))),
  });
  const [config] = CONFIG_NAMES;
  const others = prompts ? templateNames(packageRoot) : [];
  return [copy(config, configName(root)), ...others.map((name) => copy(name))];
}
