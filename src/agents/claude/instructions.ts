// Leaving out a repository's Claude settings leaves out its instructions too. This brings the instructions back.

import { existsSync, lstatSync, readdirSync, readFileSync, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import picomatch from "picomatch";
import { attempt } from "../../base/errors.ts";
import { findExecutable } from "../environment.ts";
import { strings } from "../json.ts";
import { type Launch, query } from "../process.ts";
import { ancestors } from "../settings-files.ts";
import { claudeHome, claudeSettings } from "./settings.ts";

const MAX_NAMED = 100;

const isPlainFile = (path: string) => attempt(() => lstatSync(path).isFile()) === true;

/** With these, Claude Code itself loads the root's `CLAUDE.md` and the rules that hold for every path. */
export function instructionArgs(cwd: string): string[] {
  const agentsFile = join(cwd, "AGENTS.md");
  const hasOwn = ["CLAUDE.md", ".claude/CLAUDE.md"].some((name) => existsSync(join(cwd, name)));
  // Never through a link, which could point at any of the user's files.
  const borrow = !hasOwn && isPlainFile(agentsFile);
  return [`--add-dir=${cwd}`, ...(borrow ? [`--append-system-prompt-file=${agentsFile}`] : [])];
}

/** Gives a test that fails for the files that the user's `claudeMdExcludes` keep from Claude. */
function wantedBy(launch: Launch): (file: string) => boolean {
  const { user, repository } = claudeSettings(launch);
  const patterns = [user, ...repository.map(({ values }) => values)].flatMap((each) => strings(each.claudeMdExcludes));
  const isExcluded = picomatch(patterns.filter(Boolean), { dot: true });
  return (file) => !isExcluded(resolve(launch.cwd, file));
}

/** Instructions in the folders above the repository. A seat has to be allowed to read these. */
export function parentInstructions(launch: Launch): string[] {
  const files = [...ancestors(dirname(launch.cwd))]
    .flatMap((folder) => ["CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md"].map((name) => join(folder, name)))
    .filter((path) => path !== join(claudeHome(launch.env), "CLAUDE.md") && isPlainFile(path));
  return files.length > 0 ? files.filter(wantedBy(launch)) : [];
}

function scopedRules(cwd: string): string[] {
  const names = attempt(() => readdirSync(join(cwd, ".claude/rules"), { recursive: true, encoding: "utf8" })) ?? [];
  const isScoped = (path: string) =>
    statSync(path).isFile() &&
    /^\uFEFF?---\s*$(?:(?!^---).)*^paths\s*:/ms.test(readFileSync(path, "utf8").slice(0, 10_000));
  return names
    .map((name) => join(".claude/rules", name))
    .filter((path) => path.endsWith(".md") && attempt(() => isScoped(join(cwd, path))))
    .sort();
}

/** Git is asked, so that `node_modules` and other ignored folders are not walked. 100,000 files take it 0.2 s. */
export async function nestedInstructions(launch: Launch, stop?: AbortSignal): Promise<string[]> {
  const path = findExecutable("git", launch.env);
  if (!path) return [];
  const patterns = ["*/CLAUDE.md", "*/CLAUDE.local.md", "*/.claude/rules/*.md"];
  const list = ["ls-files", "-z", "--cached", "--others", "--exclude-standard", "--exclude=!CLAUDE.local.md"];
  const { stdout } = await query({ ...launch, path }, [...list, "--", ...patterns], stop);
  const depth = (file: string) => file.split("/").length;
  return [...new Set(stdout.split("\0"))]
    .filter((file) => file !== ".claude/CLAUDE.md" && file !== "" && existsSync(join(launch.cwd, file)))
    .sort((a, b) => depth(a) - depth(b));
}

/**
 * Names the instruction files that Claude Code would have loaded by itself. They are named, not sent, so that the
 * user's deny rules apply to them, and a rule for one folder costs nothing until the seat looks there.
 */
export function instructionNote(launch: Launch, nested: Promise<string[]>): Promise<string | undefined> {
  const isWanted = wantedBy(launch);
  const local = existsSync(join(launch.cwd, "CLAUDE.local.md")) ? ["CLAUDE.local.md"] : [];
  const groups: Group[] = [
    ["Read these before you answer, unless you already have:", [...local, ...parentInstructions(launch)]],
    ["Each of these holds for the paths in its front matter:", scopedRules(launch.cwd)],
  ];
  return nested.then((files) =>
    noteOf([...groups, ["Read each of these before you discuss files in its folder:", files]], isWanted),
  );
}

type Group = [heading: string, files: string[]];

function noteOf(groups: Group[], isWanted: (file: string) => boolean): string | undefined {
  const lines = groups.flatMap(([heading, all]) => {
    const files = all.filter(isWanted);
    const more = files.length > MAX_NAMED ? [`- and ${files.length - MAX_NAMED} more, which Glob will find`] : [];
    const named = files.slice(0, MAX_NAMED).map((file) => `- ${JSON.stringify(file)}`);
    return files.length > 0 ? [heading, ...named, ...more] : [];
  });
  return lines.length > 0
    ? ["This project has instructions that were not loaded for you.", ...lines].join("\n")
    : undefined;
}
