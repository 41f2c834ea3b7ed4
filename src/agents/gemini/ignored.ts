// Gemini CLI refuses to read what `.gitignore` and `.geminiignore` name, but only in the folder that it was started in.
// For a seat, git lists those files, and they are denied one by one.

import { statSync } from "node:fs";
import { resolve } from "node:path";
import { attempt } from "../../base/errors.ts";
import { findExecutable } from "../environment.ts";
import { TurnFailure } from "../failures.ts";
import { type Launch, runProcess } from "../process.ts";
import { type GeminiSettings, listed, setting } from "./settings.ts";

export interface Ignored {
  /** Files and folders, from the repository's root. */
  paths: string[];
  /** Whether a search, which `git grep` does, would look into some of them. */
  searchable: boolean;
}

export function ownIgnoreFiles({ cwd }: Launch, settings: GeminiSettings): string[] {
  const respected = setting(settings.user, "context.fileFiltering.respectGeminiIgnore") !== false;
  return [...(respected ? [".geminiignore"] : []), ...listed(settings, "context.fileFiltering.customIgnoreFilePaths")]
    .map((name) => resolve(cwd, name))
    .filter((path) => attempt(() => statSync(path).isFile()));
}

export async function ignoredFiles(launch: Launch, settings: GeminiSettings, stop: AbortSignal): Promise<Ignored> {
  const path = findExecutable("git", launch.env) ?? "git";
  async function list(...options: string[]): Promise<string[]> {
    let [stdout, stderr] = ["", ""];
    // Not `query`, whose limit a large repository's list would pass.
    const { code } = await runProcess(
      { ...launch, path },
      {
        args: ["ls-files", "-z", ...options],
        input: "",
        stop,
        onStdout(chunk) {
          stdout += chunk;
        },
        onStderr(chunk) {
          stderr += chunk;
        },
      },
    );
    if (code === 0) return stdout.split("\0").filter(Boolean);
    throw new TurnFailure("blocked", stderr, { cause: "was not started, since git could not list the ignored files" });
  }
  const own = ownIgnoreFiles(launch, settings).map((file) => `--exclude-from=${file}`);
  const standard = setting(settings.user, "context.fileFiltering.respectGitIgnore") !== false;
  const matching = (rules: string[]) => list("--cached", "--others", "--ignored", "--directory", ...rules);
  const [byGit, byGemini] = await Promise.all([
    standard ? matching(["--exclude-standard"]) : [],
    own.length > 0 ? matching(own) : [],
  ]);
  const paths = [...new Set([...byGit, ...byGemini])];
  if (paths.length === 0) return { paths, searchable: false };

  // A link to a folder would be a second way to the files in it.
  const links = (await list("--stage")).flatMap((line) => /^120000 .*?\t(.*)/s.exec(line)?.[1] ?? []);
  const skippedByGit = new Set(byGit);
  const isSkipped = (file: string) =>
    skippedByGit.has(file) || [...file.matchAll(/\//g)].some(({ index }) => skippedByGit.has(file.slice(0, index + 1)));
  return { paths: [...paths, ...links], searchable: !byGemini.every(isSkipped) };
}
