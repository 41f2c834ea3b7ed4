import { existsSync, lstatSync, mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { BfError } from "../base/errors.ts";
import { readText, writeAtomic } from "../base/files.ts";
import { newId } from "../base/ids.ts";
import { LIMITS } from "../base/limits.ts";
import { CHECKPOINT_FILE, PLAN_FILE } from "../transcript/entry.ts";
import { asFile } from "../transcript/pages/markdown.ts";
import { plainPlan } from "../transcript/plan-hash.ts";
import { isRunning, processStamp } from "./processes.ts";

/** The plan as `bf` last wrote it here, which tells a person's edit from a copy that is merely old. */
const BASE_FILE = ".base";
/** Starts the name of a file that is there while `bf edit` waits for an editor. The rest names that process. */
const OPEN_MARK = ".open.";

/** A session's files in `.botference/local/`, for any editor to open. The folder ignores itself. */
export class WorkingCopy {
  readonly planPath: string;
  readonly checkpointPath: string;
  private readonly folder: string;
  private readonly basePath: string;

  constructor(root: string, session: string) {
    this.folder = join(root, ".botference", "local", session);
    this.planPath = join(this.folder, PLAN_FILE);
    this.checkpointPath = join(this.folder, CHECKPOINT_FILE);
    this.basePath = join(this.folder, BASE_FILE);
  }

  exists(): boolean {
    return existsSync(this.planPath);
  }

  /** The user's edit, if the copy differs from `base`, the text that `bf` last wrote. That is undefined if it was deleted. */
  edit(): { text: string; base: string | undefined } | undefined {
    const text = this.read(this.planPath);
    const base = this.read(this.basePath);
    if (!text?.trim() || (base !== undefined && plainPlan(text) === plainPlan(base))) return undefined;
    return { text, base };
  }

  /**
   * Replaces the copy, and returns whether that changed what an editor shows.
   * The copy is written before `.base`. After a crash between the two, the copy looks like an edit to the text that the
   * branch already has, which is harmless. The other order would make the old copy look like a revert.
   */
  writePlan(text: string | undefined): boolean {
    if (this.isOpen()) return false;
    const changed = this.put(this.planPath, text);
    this.put(this.basePath, text);
    return changed;
  }

  /** Call once the user's edit `text` is committed. It becomes the base, so a later save is merged as a change to it. */
  markTaken(text: string): void {
    this.put(this.basePath, text);
  }

  /**
   * Keeps the copy as it is until the returned function is called, or this process ends. An editor saves the text that
   * it loaded, and over a newer copy that would read as a revert.
   */
  hold(): () => void {
    const mark = join(this.folder, `${OPEN_MARK}${processStamp(process.pid)}.${newId()}`);
    this.put(mark, "");
    return () => rmSync(mark, { force: true });
  }

  private isOpen(): boolean {
    const files = existsSync(this.folder) ? readdirSync(this.folder) : [];
    return files.some((file) => file.startsWith(OPEN_MARK) && isRunning(file.split(".")[2] ?? ""));
  }

  writeCheckpoint(text: string | undefined): boolean {
    return this.put(this.checkpointPath, text && asFile(text));
  }

  private read(path: string, limit: number = LIMITS.plan): string | undefined {
    this.refuseLinks(path);
    return readText(path, { name: path, limit });
  }

  /** Writes `text` to `path`, or deletes the file if `text` is undefined. Returns whether it wrote. */
  private put(path: string, text: string | undefined): boolean {
    const old = this.read(path, LIMITS.entry);
    if (text === undefined) {
      if (old !== undefined) rmSync(path);
      return false;
    }
    if (old !== undefined && plainPlan(old) === plainPlan(text)) return false;
    mkdirSync(this.folder, { recursive: true });
    const ignore = join(this.folder, "../.gitignore");
    this.refuseLinks(ignore);
    if (!existsSync(ignore)) writeFileSync(ignore, "*\n");
    writeAtomic(path, text);
    return true;
  }

  /** Throws if `path` or a folder above it is a link. A stranger's repository could point one at a file of the user's. */
  private refuseLinks(path: string): void {
    const places = [join(this.folder, "../.."), join(this.folder, ".."), this.folder, path];
    const link = places.find((place) => lstatSync(place, { throwIfNoEntry: false })?.isSymbolicLink());
    if (!link) return;
    const hint = "Remove the link and run the command again. The plan on the branch is safe.";
    const message = `${link} is a symbolic link, and bf keeps the plan's working copy there.`;
    throw new BfError("linked-working-copy", message, { hint });
  }
}
