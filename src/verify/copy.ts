// A private copy of the working tree, in which work can be taken out and put back. Ignored files are copied too, since
// a check needs its dependencies. So is an outside folder that the tree links to: `npm ci` would empty a linked
// `node_modules`, and a build would write the earlier code into a linked `dist`.

import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { basename, delimiter, dirname, join } from "node:path";
import { systemShell } from "../agents/environment.ts";
import { runProcess } from "../agents/process.ts";
import { attempt, interruption } from "../base/errors.ts";
import { pathWithin, realPath } from "../base/paths.ts";
import { escapeRegExp } from "../base/text.ts";
import { LARGEST_READ } from "../git/contents.ts";
import { isRunning, processStamp } from "../git/processes.ts";
import type { Repo } from "../git/repo.ts";
import { isPartialClone } from "../git/trees.ts";
import type { Change } from "./changes.ts";
import { keptObjects } from "./kept-files.ts";
import { startCleanup } from "./run-command.ts";

/** docs/building.md and `NOT_PROVEN` state these. */
const COPY_LIMITS = { files: 200_000, bytes: 2_000_000_000 };

/** A copy's folder is `bf-proof-<processStamp>.<random>`. */
const FOLDER = /^bf-proof-([\w-]+)\./;
/** Removes the folder `$1`. If `bf` was killed, a command may still be dying in it. */
const REMOVER = `for pass in 1 2 3; do rm -rf "$1" && exit; chmod -R u+rwx "$1"; sleep 1; done`;
/** These clone a file where the file system can, as APFS, Btrfs and XFS do. Node's `copyFile` does not on macOS. */
const CP = process.platform === "darwin" ? ["/bin/cp", "-cpRP"] : ["cp", "-a", "--reflink=auto"];
/** What a Python virtualenv writes the checkout's path into: its scripts, and the files of an editable install. */
const NAMES_CHECKOUT = /^bin\/[^/]+$|\.(?:pth|egg-link)$|\/__editable__[^/]*\.py$/;

/** What in a tree leads back to it. The paths are relative. */
interface Survey {
  /** The real path of each outside folder that is linked to, and the link whose place it takes in the copy. */
  outside: Map<string, string>;
  links: string[];
  /** The `.git` of each submodule and nested checkout. */
  gits: string[];
  virtualenvFiles: string[];
}

export class PrivateCopy {
  /** Stands for the repository's root. */
  readonly root: string;
  /** The user's environment, in which a path into the checkout, as in `PATH` or `VIRTUAL_ENV`, leads into the copy. */
  readonly env: NodeJS.ProcessEnv;
  readonly #repo: Repo;
  readonly #folder: string;
  readonly #remove: () => Promise<unknown>;
  #clock = 0;

  private constructor(repo: Repo) {
    const temporary = realPath(repo.env.TMPDIR || tmpdir());
    removeAbandonedCopies(temporary);
    this.#repo = repo;
    this.#folder = fs.mkdtempSync(join(temporary, `bf-proof-${processStamp(process.pid)}.`));
    this.#remove = startCleanup(REMOVER, this.#folder, repo.env);
    this.root = join(this.#folder, "tree", basename(repo.root));
    const { GIT_DIR, GIT_WORK_TREE, ...env } = repo.env;
    this.env = Object.fromEntries(Object.entries(env).map(([name, value]) => [name, value && this.#moved(value)]));
  }

  /** The caller must `remove` it. Throws if it cannot be made, as on a full disk. */
  static async of(repo: Repo, signal: AbortSignal): Promise<PrivateCopy | "too-large"> {
    const survey = surveyTree(repo.root);
    if (!survey) return "too-large";
    const copy = new PrivateCopy(repo);
    try {
      await copy.#fill(survey, signal);
      return copy;
    } catch (error) {
      await copy.remove();
      throw error;
    }
  }

  async remove(): Promise<void> {
    await this.#remove();
    attempt(() => fs.rmSync(this.#folder, { recursive: true, force: true }));
  }

  /** Calls `use` while each file is as it was `before` its change. */
  async without<T>(changes: Change[], use: () => Promise<T>): Promise<T> {
    const aside = fs.mkdtempSync(join(this.#folder, "aside-"));
    const present = changes.filter(({ after }) => after !== undefined);
    const earlier = changes.filter(({ before }) => before !== undefined);
    for (const [at, { path }] of present.entries()) this.#takeOut(path, join(aside, `${at}`));
    await this.#checkOut(earlier, join(aside, "index"));
    await this.#markChanged(changes);
    const result = await use();
    for (const { path } of changes) this.#takeOut(path);
    for (const [at, { path }] of present.entries()) {
      fs.mkdirSync(dirname(join(this.root, path)), { recursive: true });
      attempt(() => fs.renameSync(join(aside, `${at}`), join(this.root, path)));
    }
    await this.#markChanged(changes);
    return result;
  }

  /** `text`, with the checkout's path replaced by the copy's. `/src/app` is not replaced in `/src/app-2`. */
  #moved(text: string): string {
    return text.replace(new RegExp(`(?<![\\w.-])${escapeRegExp(this.#repo.root)}(?![\\w.-])`, "g"), () => this.root);
  }

  async #fill({ outside, links, gits, virtualenvFiles }: Survey, stop: AbortSignal): Promise<void> {
    const repo = this.#repo;
    // Not `git worktree add`, which would run the user's hooks and share their settings, tags and stash.
    const clone = ["clone", "--quiet", "--shared", "--no-checkout", "--template=", "--origin=origin"];
    const settings = ["--config=core.hooksPath=/dev/null", "--config=core.fsmonitor=false"];
    // Past this threshold git streams a file, and does not hold it in memory.
    settings.push(`--config=core.bigFileThreshold=${LARGEST_READ}`);
    await repo.git([...clone, ...settings, "--", repo.root, this.root], { cwd: this.#folder });
    await this.#git(["config", "--remove-section", "remote.origin"]);
    await this.#git(["update-index", "-z", "--index-info"], { input: await repo.query(["ls-files", "--stage", "-z"]) });

    const names = fs.readdirSync(repo.root).filter((name) => name !== ".git");
    await this.#copyFiles(names, this.root, stop);
    for (const [folder, link] of outside) {
      fs.unlinkSync(join(this.root, link));
      await this.#copyFiles([folder], join(this.root, link), stop);
    }

    for (const git of gits) fs.rmSync(join(this.root, git), { recursive: true, force: true });
    for (const link of links) this.#redirect(link, outside);
    for (const file of virtualenvFiles.map((each) => join(this.root, each))) {
      const text = fs.readFileSync(file, "utf8");
      if (!text.includes("\0") && text.includes(repo.root)) fs.writeFileSync(file, this.#moved(text));
    }
  }

  /** A file that cannot be read is left out. If a check needs it, the check fails in the copy, which proves nothing. */
  async #copyFiles(from: string[], to: string, stop: AbortSignal): Promise<void> {
    const { root, env } = this.#repo;
    // Through the shell, since on Windows only Git's bash has `cp` on its PATH.
    const args = ["-c", 'exec "$@"', "bf-copy", ...CP, "--", ...from, to];
    await runProcess(
      { path: systemShell(env), cwd: root, env },
      { args, input: "", stop, onStdout() {}, onStderr() {} },
    );
    if (stop.aborted) throw interruption("Interrupted while the working tree was copied.", "Run the command again.");
  }

  /** Makes a link lead to the copy of what it leads to in the working tree. An outside file takes the link's place. */
  #redirect(link: string, outside: Survey["outside"]): void {
    const [original, copied] = [join(this.#repo.root, link), join(this.root, link)];
    const stats = attempt(() => fs.statSync(original));
    const place = stats && placeInCopy(realPath(original), this.#repo.root, outside);
    let target = this.#moved(fs.readlinkSync(original));
    if (place !== undefined) target = join(this.root, place);
    else if (stats?.isFile()) target = realPath(original);
    // A program stays a link, as it may look for its libraries beside itself: a virtualenv's `bin/python` does.
    const isOutsideData = place === undefined && stats?.isFile() && (stats.mode & 0o111) === 0;
    if (!isOutsideData && realPath(copied) === target) return;
    attempt(() => fs.unlinkSync(copied));
    if (isOutsideData) attempt(() => fs.copyFileSync(target, copied, fs.constants.COPYFILE_FICLONE));
    else fs.symlinkSync(target, copied);
  }

  #git(args: string[], options: { input?: string; env?: NodeJS.ProcessEnv } = {}): Promise<string> {
    return this.#repo.git(args, { ...options, cwd: this.root });
  }

  /** Moves a file to `aside`, or else deletes it. The folders that this empties go too, as they would with git. */
  #takeOut(path: string, aside?: string): void {
    const file = join(this.root, path);
    // A folder above it may have become a link, which could lead out of the copy.
    if (realPath(dirname(file)) !== dirname(file)) return;
    attempt(() => (aside ? fs.renameSync(file, aside) : fs.rmSync(file)));
    attempt(() => {
      for (let folder = dirname(file); folder !== this.root; folder = dirname(folder)) fs.rmdirSync(folder);
    });
  }

  /** git writes the files, so that their modes, links and line endings are those of a checkout. */
  async #checkOut(changes: Change[], index: string): Promise<void> {
    // A partial clone fetches a blob when it is asked for one. The copy has no remote to fetch it from.
    if (isPartialClone(this.#repo)) for (const { before = "" } of changes) await this.#repo.objects.read(before, 0);
    const folders = new Set([keptObjects(this.#repo), ...changes.flatMap(({ module }) => module?.objects ?? [])]);
    const alternates = [...folders].filter(fs.existsSync).map((folder) => JSON.stringify(folder));
    const env = { GIT_INDEX_FILE: index, GIT_ALTERNATE_OBJECT_DIRECTORIES: alternates.join(delimiter) };
    const input = changes.map(({ mode, before, path }) => `${mode} ${before}\t${path}\0`).join("");
    await this.#git(["update-index", "-z", "--index-info"], { input, env });
    await this.#git(["checkout-index", "--all", "--force"], { env });
  }

  /**
   * Updates the copy's index, or `git diff --exit-code` would fail for want of any work at all. It also moves the files'
   * times on by a whole second, which is the least that Python's cache of compiled files notices.
   */
  async #markChanged(changes: Change[]): Promise<void> {
    this.#clock = Math.max(Date.now() / 1000, this.#clock + 1);
    for (const { path } of changes) attempt(() => fs.lutimesSync(join(this.root, path), this.#clock, this.#clock));
    const input = changes.flatMap(({ path, tracked, module }) => (tracked && !module ? `${path}\0` : [])).join("");
    const update = ["update-index", "--info-only", "--add", "--remove", "--replace", "-z", "--stdin"];
    await this.#repo.tryGit(update, { cwd: this.root, input });
  }
}

/** Undefined past `COPY_LIMITS`. */
function surveyTree(root: string): Survey | undefined {
  const survey: Survey = { outside: new Map(), links: [], gits: [], virtualenvFiles: [] };
  let [files, bytes] = [0, 0];
  const folders: { folder: string; virtualenv?: string }[] = [{ folder: "" }];
  for (const { folder, virtualenv: around } of folders) {
    const entries = attempt(() => fs.readdirSync(join(root, folder), { withFileTypes: true })) ?? [];
    const virtualenv = entries.some(({ name }) => name === "pyvenv.cfg") ? folder : around;
    for (const entry of entries) {
      const path = folder + entry.name;
      if (entry.name === ".git") survey.gits.push(...(folder ? [path] : []));
      else if (entry.isDirectory()) folders.push({ folder: `${path}/`, virtualenv });
      else if (entry.isSymbolicLink() && leadsToOutsideFolder(join(root, path), root, survey.outside)) {
        survey.outside.set(realPath(join(root, path)), path);
        folders.push({ folder: `${path}/`, virtualenv });
      } else if (entry.isSymbolicLink()) survey.links.push(path);
      else if (entry.isFile()) {
        bytes += attempt(() => fs.statSync(join(root, path)).size) ?? 0;
        if (virtualenv !== undefined && NAMES_CHECKOUT.test(path.slice(virtualenv.length)))
          survey.virtualenvFiles.push(path);
      }
      if (++files > COPY_LIMITS.files || bytes > COPY_LIMITS.bytes) return undefined;
    }
  }
  return survey;
}

/** Where the copy has what is at the `real` path, from its root. Undefined if that is not copied. */
function placeInCopy(real: string, root: string, outside: Survey["outside"]): string | undefined {
  for (const [folder, place] of [[root, ""] as const, ...outside]) {
    const rest = pathWithin(folder, real);
    if (rest !== undefined) return join(place, rest);
  }
  return undefined;
}

/** One that is not yet among `outside`. A folder that holds the checkout itself does not count. */
function leadsToOutsideFolder(link: string, root: string, outside: Survey["outside"]): boolean {
  if (!attempt(() => fs.statSync(link).isDirectory())) return false;
  const real = realPath(link);
  return placeInCopy(real, root, outside) === undefined && pathWithin(real, root) === undefined;
}

/** Those whose remover died along with `bf`, as in a power cut. A copy may hold secrets, such as `.env`. */
function removeAbandonedCopies(temporary: string): void {
  for (const name of fs.readdirSync(temporary)) {
    const owner = FOLDER.exec(name)?.[1];
    if (owner && isRunning(owner) === false) attempt(() => fs.rmSync(join(temporary, name), { recursive: true }));
  }
}
