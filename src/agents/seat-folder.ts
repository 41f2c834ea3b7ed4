// Gemini CLI and opencode run a repository's hooks and plugins when they are started in it, whatever their options
// say. So each is started in a folder of bf's own, and is told where the repository is.

import { existsSync, lstatSync, mkdirSync, realpathSync } from "node:fs";
import { isAbsolute, join } from "node:path";
import { attempt } from "../base/errors.ts";
import { pathWithin, realPath } from "../base/paths.ts";
import { configFolder } from "./environment.ts";
import { TurnFailure } from "./failures.ts";
import type { Launch } from "./process.ts";
import { ancestors } from "./settings-files.ts";

/**
 * The folder that holds the seats' folders. It is not among the temporary files, since the CLIs also read settings
 * from every folder above their own, and anybody can write there.
 */
export function seatsFolder({ env, cwd }: Launch): string {
  const cache = isAbsolute(env.XDG_CACHE_HOME ?? "") ? env.XDG_CACHE_HOME : undefined;
  const folder = join(configFolder({ ...env, cache }, "cache", ".cache"), "botference/seats");
  const existing = [...ancestors(folder)].find(existsSync) ?? folder;
  if (pathWithin(realPath(cwd), realPath(existing)) === undefined) return folder;
  throw new TurnFailure("blocked", "", {
    cause: `must be started outside the repository, which holds ${folder}`,
    remedy: "Set XDG_CACHE_HOME to a folder outside it.",
  });
}

/** Gives its real path, which is the one that the CLIs see. */
export function makeSeatFolder(launch: Launch, name: string): string {
  const folder = join(seatsFolder(launch), name);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  return realpathSync.native(folder);
}

/** For the model's instructions. */
export function whereabouts(root: string): string {
  return `The repository is at ${JSON.stringify(root)}, and your working folder is not part of it. Give tools absolute paths, with no "." or ".." in them. In your replies, give paths from the repository's root.\n`;
}

/** The first of these instruction files that the repository has. Never a link, which could point at any file. */
export function firstPlainFile(root: string, names: string[]): string | undefined {
  return names.find((name) => attempt(() => lstatSync(join(root, name)).isFile()));
}
