// State that stays on this clone and is never committed, in `.git/botference/`: each worktree's current session, and
// each session's settings and spool. The spool holds finished replies until they are committed.
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { attempt, BfError, isMissing } from "../base/errors.ts";
import { writeAtomic } from "../base/files.ts";
import { bf } from "../base/hints.ts";
import { checkSessionName, isSessionName } from "./branch-names.ts";
import { explainDiskErrors } from "./failures.ts";
import type { Repo } from "./repo.ts";

interface CurrentSession {
  name: string;
  branch: string;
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
  const { name, branch } = readJson<Record<string, unknown>>(currentPath(repo)) ?? {};
  return typeof name === "string" && isSessionName(name) && typeof branch === "string" ? { name, branch } : undefined;
}

export function setCurrentSession(repo: Repo, value: CurrentSession | undefined): void {
  if (value) writeJson(currentPath(repo), { name: value.name, branch: value.branch }, true);
  else removeFile(currentPath(repo));
}

/** One session's local state. All worktrees share it. */
export class LocalState {
  readonly folder: string;
  readonly #spool: string;
  readonly #gitFolder: string;

  constructor(repo: Repo, name: string) {
    this.folder = join(repo.stateDir, "sessions", checkSessionName(name));
    this.#spool = join(this.folder, "spool");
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

  /** Adds `item` to the spool, synced to the disk. Spooling an id again replaces its item, at the same place in the queue. */
  spool<T>(id: string, item: T): void {
    const queue = this.#queue();
    const next = join(this.#spool, `${(queue.at(-1)?.number ?? 0) + 1}.${encodeURIComponent(id)}.json`);
    writeJson(queue.find((file) => file.key === encodeURIComponent(id))?.path ?? next, { id, item }, true);
  }

  /** In the order spooled. A damaged file is passed over and left where it is. */
  spooled<T>(): { id: string; item: T }[] {
    return this.#queue().flatMap(({ path }) => {
      const stored = readJson<{ id: string; item: T }>(path);
      return typeof stored?.id === "string" ? [stored] : [];
    });
  }

  unspool(id: string): void {
    for (const path of this.#filesOf(id)) removeFile(path);
  }

  /** Moves a spooled item to the folder `set-aside`, where it is kept but never committed. Returns its new path. */
  setAside(id: string): string {
    const [path] = this.#filesOf(id);
    if (path === undefined) {
      throw new BfError("not-spooled", `No saved reply has the id ${id}.`, {
        hint: `Another bf command may have committed it. Look with ${bf("log")}.`,
      });
    }
    const folder = join(this.folder, "set-aside");
    const target = join(folder, `${Date.now()}.${encodeURIComponent(id)}.json`);
    explainDiskErrors(() => {
      mkdirSync(folder, { recursive: true });
      renameSync(path, target);
    });
    return target;
  }

  #path(key: string): string {
    return join(this.folder, `${encodeURIComponent(key)}.json`);
  }

  #filesOf(id: string): string[] {
    return this.#queue().flatMap(({ key, path }) => (key === encodeURIComponent(id) ? [path] : []));
  }

  /** The spool's files in order. Each is named `<number>.<encoded id>.json`. */
  #queue(): { number: number; key: string; path: string }[] {
    return explainDiskErrors(() => (existsSync(this.#spool) ? readdirSync(this.#spool) : []))
      .flatMap((file) => {
        const [, number, key] = /^(\d+)\.(.*)\.json$/.exec(file) ?? [];
        return key === undefined ? [] : [{ number: Number(number), key, path: join(this.#spool, file) }];
      })
      .sort((a, b) => a.number - b.number);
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
