// In a monorepo, a session is about one package, such as `apps/web`. That is its folder: the plan's citations are looked
// up there first, and its commands run there. Any other session has none, which means the repository's root.

import { readdirSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { attempt, BfError } from "../base/errors.ts";
import { pathWithin, realPath } from "../base/paths.ts";
import { oneLine } from "../base/text.ts";
import { isIgnored } from "../git/cites.ts";
import type { Repo } from "../git/repo.ts";
import type { Session } from "../transcript/session.ts";

/** Files that mark the top of a package. `Makefile` and `CMakeLists.txt` do not: a project may have one in each folder. */
const MANIFESTS = `package.json deno.json deno.jsonc pyproject.toml setup.py setup.cfg Pipfile Cargo.toml go.mod pom.xml
  build.gradle build.gradle.kts build.sbt deps.edn project.clj Gemfile composer.json mix.exs rebar.config gleam.toml
  pubspec.yaml Package.swift build.zig dune-project Project.toml`.split(/\s+/);
/** Manifests that are named after their package, such as `Web.csproj`. */
const NAMED_MANIFEST = /.\.(csproj|fsproj|vbproj|gemspec|cabal|xcodeproj)$/;

/**
 * The nearest folder below the root, at or above `start`, that has a package manifest: `apps/web` for
 * `<root>/apps/web/src`. A package that git ignores, as in `node_modules`, is on no teammate's clone and does not count.
 */
export async function packageAround(repo: Repo, start: string): Promise<string | undefined> {
  const root = realPath(repo.root);
  for (let path = realPath(start); ; path = dirname(path)) {
    const folder = pathWithin(root, path);
    if (!folder) return undefined;
    const names = attempt(() => readdirSync(path)) ?? [];
    const manifest = names.find((name) => MANIFESTS.includes(name) || NAMED_MANIFEST.test(name));
    if (manifest && !(await isIgnored(repo, `${folder}/${manifest}`))) return folder;
  }
}

/**
 * The absolute path of the session's folder in the checkout at `root`, or `root` if it has none. Anyone who can push could
 * have written `folder`, so it must be inside the checkout. It never falls back to the root, whose tests might pass.
 */
export function folderPath(root: string, { folder }: Pick<Session, "folder">): string {
  if (!folder) return root;
  const path = join(root, folder);
  const inside = pathWithin(realPath(root), realPath(path));
  const isInside = inside !== undefined && !inside.toLowerCase().split("/").includes(".git");
  if (isInside && attempt(() => statSync(path).isDirectory())) return path;
  throw new BfError("no-folder", `The plan is for ${oneLine(folder)}, which is not a folder of this checkout.`, {
    hint: "Switch to a branch that has it. If the package has moved, have the plan reviewed from its new place.",
  });
}
