// State that stays on this clone and is never committed, in `.git/botference/`: each worktree's current session, and
// each session's settings, such as its seats' native chats.
import { mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { attempt, isMissing } from "../base/errors.ts";
import { writeAtomic } from "../base/files.ts";
import { checkSessionName, isSessionName } from "./branch-names.ts";
import { explainDiskErrors } from "./failures.ts";
import type { Repo } from "./repo.ts";

interface CurrentSession {
  name: string;
  branch: string;
  /** Set while this session's branch is being made: the session that stays current if a kill comes first. */
  before?: CurrentSession;
}

/** Undefined if the file is absent or damaged. */
export function readJson<T>(path: string): T | undefined {
  return explainDiskErrors(() => {
    try {
      return JSON.parse(readFileSync(path, "utf8")) ?? undefined;
    } catch (error) {
      if (error instanceof SyntaxError || isMissing(error)) return undefined;
      throw error;
    }
  });
}

export function writeJson(path: string, value: unknown, durable = false): void {
  explainDiskErrors(() => writeAtomic(path, `${JSON.stringify(value)}\n`, { durable }));
}

export function removeFile(path: string): void {
  explainDiskErrors(() => rmSync(path, { force: true }));
}

function currentPath({ stateDir, gitDir, commonDir }: Repo): string {
  return join(stateDir, "current", gitDir === commonDir ? "main.json" : `worktree-${basename(gitDir)}.json`);
}

export function currentSession(repo: Repo): CurrentSession | undefined {
  return asCurrent(readJson(currentPath(repo)));
}

function asCurrent(stored: unknown): CurrentSession | undefined {
  const { name, branch, before } = (stored ?? {}) as Record<string, unknown>;
  if (typeof name !== "string" || !isSessionName(name) || typeof branch !== "string") return undefined;
  return before === undefined ? { name, branch } : { name, branch, before: asCurrent(before) };
}

export function setCurrentSession(repo: Repo, value: CurrentSession | undefined): void {
  if (value) writeJson(currentPath(repo), { name: value.name, branch: value.branch, before: value.before }, true);
  else removeFile(currentPath(repo));
}

/** One session's local state. All worktrees share it. */
export class LocalState {
  readonly folder: string;
  readonly #gitFolder: string;

  constructor(repo: Repo, name: string) {
    this.folder = join(repo.stateDir, "sessions", checkSessionName(name));
    this.#gitFolder = repo.commonDir;
  }

  /** Identifies this clone, by the inode of its git folder: the same after `mv`, and different after `cp -r`. */
  cloneId(): string {
    return explainDiskErrors(() => String(statSync(this.#gitFolder, { bigint: true }).ino));
  }

  read<T>(key: string): T | undefined {
    return readJson(this.#path(key));
  }

  write(key: string, value: unknown): void {
    writeJson(this.#path(key), value);
  }

  remove(key: string): void {
    removeFile(this.#path(key));
  }

  #path(key: string): string {
    return join(this.folder, `${encodeURIComponent(key)}.json`);
  }
}

/** Saves text outside the repository, readable by its owner alone. Undefined if even that fails. */
export function rescueText(name: string, text: string): string | undefined {
  return attempt(() => {
    const path = join(mkdtempSync(join(tmpdir(), "botference-")), name);
    writeFileSync(path, text);
    return path;
  });
}
