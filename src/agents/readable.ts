// The one rule for what a seat may read, whichever agent fills it and by whichever route it gets a file:
//
//   the checkout's files that git does not ignore, its dependency folders, CLAUDE.local.md, and the folders that the
//   user adds, less git's own folders, the councils' talk, and whatever the user denies to any of the CLIs.
//
// The folders are walked, and anything that the rule does not name is withheld. So a file that git fails to list, or
// lists under another spelling, is withheld too.

import { type Dirent, lstatSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { posix } from "node:path";
import { attempt } from "../base/errors.ts";
import type { Project } from "./agent.ts";
import type { Denier, Deny } from "./denies.ts";
import { cacheFolder, findExecutable } from "./environment.ts";
import { notStarted } from "./failures.ts";
import { ancestors, canonical, isUnder, namesIn } from "./paths.ts";
import { query } from "./process.ts";

/** A folder with one of these names is readable although git ignores it. */
const DEPENDENCY_FOLDERS = ["node_modules", "bower_components", ".venv", "venv", "vendor", "Pods", "deps"];
const PERSONAL_INSTRUCTIONS = "CLAUDE.local.md";
/** With a planning branch checked out, these would show a seat the turns that were taken back, or that are still blind. */
const COUNCIL_TALK = /\/\.botference\/sessions\/[^/]+\/(turns\/|transcript\.md$)/;
const MAX_LISTED = 2000;
const MAX_ENTRIES = 2_000_000;
const MAX_LIST_CHARACTERS = 400_000_000;

/** The checkout, or a folder outside it that the user has added. Every path is absolute and real, with forward slashes. */
export interface Tree {
  top: string;
  /** The readable files, apart from those in `dependencies`. */
  files: string[];
  /** Symbolic links that are neither ignored nor denied. Whether one can be read through depends on where it leads. */
  links: string[];
  dependencies: string[];
  /** Files, and whole folders. Never a link, since it is the link's target that is withheld. */
  withheld: string[];
}

/** What is readable in a folder: the paths in a set that git gave, all of it, or all of it as part of a dependency. */
type Scope = Set<string> | "all" | "dependency";

/** False also for a link, which is what `canonical` leaves of one that leads nowhere. */
const isPresent = (path: string) => attempt(() => !lstatSync(path).isSymbolicLink()) === true;

/** On macOS and Windows, git and the disk may spell one name in different letter case, or with accents composed or not. */
const spelling = (path: string) => (process.platform === "linux" ? path : path.normalize().toLowerCase());

/** Git's folder under any name, as after `git init --separate-git-dir` or `git clone --bare`. */
function isGitFolder(entries: Dirent[]): boolean {
  return ["HEAD", "objects", "refs", "config"].every((wanted) => entries.some(({ name }) => name === wanted));
}

export class ReadableFiles {
  /** The checkout comes first. */
  readonly trees: [Tree, ...Tree[]];
  /** The folders that the user has added, including those inside a tree. */
  readonly added: string[];
  /** The titles of the CLIs whose settings deny a file that is there. */
  readonly deniedBy = new Set<string>();

  readonly #gitDir: string | undefined;
  readonly #env: NodeJS.ProcessEnv;
  readonly #clis: Denier[];
  /** Those with a `folder` come from settings in it, such as `apps/web/.claude`, and hold only there. */
  readonly #denies: { title: string; deny: Deny; folder?: string }[];
  readonly #stop: AbortSignal;
  /** bf's cache, with the copies of other projects. It stays withheld if the user adds their home folder. */
  readonly #seatsFolder: string;
  /** Where the denied links lead. With `.env -> config/prod.env`, a rule against `.env` is meant for the second file. */
  readonly #deniedTargets: string[] = [];
  #withheld = new Set<string>();
  #entries = 0;

  private constructor(project: Project, env: NodeJS.ProcessEnv, clis: Denier[], stop: AbortSignal) {
    const root = canonical(project.cwd);
    this.added = [...new Set((project.folders ?? []).map(canonical))].filter(isPresent);
    const isCovered = (folder: string) =>
      isUnder(root, folder) || this.added.some((other) => other !== folder && isUnder(other, folder));
    const tree = (top: string): Tree => ({ top, files: [], links: [], dependencies: [], withheld: [] });
    this.trees = [tree(root), ...this.added.filter((folder) => !isCovered(folder)).map(tree)];
    this.#gitDir = project.gitDir;
    this.#env = env;
    this.#clis = clis;
    this.#denies = clis.map(({ title, denies }) => ({ title, deny: denies({ env, cwd: project.cwd }) }));
    this.#stop = stop;
    this.#seatsFolder = canonical(cacheFolder(env));
  }

  /** Applies the rule to the files as they are now. */
  static async survey(project: Project, env: NodeJS.ProcessEnv, clis: Denier[], stop: AbortSignal) {
    const readable = new ReadableFiles(project, env, clis, stop);
    await Promise.all(readable.trees.map((tree) => readable.#walkTree(tree)));
    readable.#withholdDeniedTargets();
    readable.#withheld = new Set(readable.trees.flatMap(({ withheld }) => withheld));
    return readable;
  }

  /** Whether an existing path, followed through any links, ends at something that a seat may read. */
  canRead(path: string): boolean {
    const target = canonical(path);
    if (!isPresent(target) || !this.trees.some(({ top }) => isUnder(top, target))) return false;
    return !ancestors(target).some((each) => this.#withheld.has(each));
  }

  /** Whether the settings of any CLI deny this absolute path, which may be outside every tree. */
  isDenied(path: string): boolean {
    const { top = "" } = this.trees.find((tree) => isUnder(tree.top, path)) ?? {};
    return this.#isDenied(top, path);
  }

  /**
   * Those of `paths`, from the checkout's root, whose content a seat must not be given. They may come from a diff or an
   * old commit, so one that is no file today is judged by its name: a `.env` that was once committed stays withheld.
   */
  async withheldAmong(paths: string[]): Promise<Set<string>> {
    const { top, files } = this.trees[0];
    const readable = new Set(files);
    const withheld = new Set<string>();
    const absent: string[] = [];
    for (const inside of paths) {
      const path = `${top}/${inside}`;
      if (readable.has(path)) continue;
      // Git cannot say whether it would ignore a path that now leads through a link.
      const folder = ancestors(posix.dirname(path)).find((each) => attempt(() => lstatSync(each))) ?? top;
      if (canonical(folder) !== folder || !isPresent(folder)) withheld.add(inside);
      else if (attempt(() => lstatSync(path).isFile())) {
        if (!this.canRead(path)) withheld.add(inside);
      } else if (this.#isDenied(top, path)) withheld.add(inside);
      else absent.push(inside);
    }
    if (absent.length === 0) return withheld;
    // After `./`, a name that starts with a colon is not taken for an instruction to git.
    const input = absent.map((inside) => `./${inside}\0`).join("");
    const ignored = await this.#git(top, ["check-ignore", "--no-index", "--stdin", "-z"], input);
    for (const path of ignored) withheld.add(path.slice(2));
    return withheld;
  }

  /** The withheld files of the checkout, apart from git's own. Those nearest its root come first, up to `MAX_LISTED`. */
  withheldFiles(): string[] {
    const paths = this.trees[0].withheld.filter((path) => !path.endsWith("/.git"));
    const files: string[] = [];
    // The loop also reaches the paths that it adds.
    for (const path of paths) {
      const stats = attempt(() => lstatSync(path));
      if (stats?.isDirectory()) for (const name of namesIn(path)) paths.push(`${path}/${name}`);
      if (stats?.isFile() && files.push(path) >= MAX_LISTED) break;
    }
    return files;
  }

  #isDenied(top: string, path: string): boolean {
    if (COUNCIL_TALK.test(path)) return true;
    const from = (folder: string) => path.slice(folder.length + 1) || ".";
    const denier = this.#denies.find(({ deny, folder }) =>
      folder === undefined ? deny(path, from(top)) : isUnder(folder, path) && deny(path, from(folder)),
    );
    if (denier) this.deniedBy.add(denier.title);
    return denier !== undefined || this.#deniedTargets.some((target) => isUnder(target, path));
  }

  async #walkTree(tree: Tree): Promise<void> {
    const { withheld } = await this.#walk(tree, tree.top, "all");
    if (tree === this.trees[0] && withheld.includes(tree.top)) {
      throw notStarted("this folder cannot be read", undefined, tree.top);
    }
    tree.withheld = withheld.sort();
    tree.dependencies.sort();
  }

  /** Adds the readable things in `folder` to `tree`. Gives the others, and whether there is anything readable. */
  async #walk(tree: Tree, folder: string, inherited: Scope): Promise<{ withheld: string[]; hasReadable: boolean }> {
    this.#stop.throwIfAborted();
    const closed = { withheld: [folder], hasReadable: false };
    const entries = await readdir(folder, { withFileTypes: true }).catch(() => undefined);
    const scope = entries && !isGitFolder(entries) && (await this.#scopeOf(folder, entries, inherited));
    if (!entries || !scope) return closed;
    this.#entries += entries.length;
    if (this.#entries > MAX_ENTRIES) {
      const why = `there are more than ${MAX_ENTRIES.toLocaleString("en")} files to look through`;
      throw notStarted(why, "Add a smaller folder, or have git ignore what the seats do not need.", tree.top);
    }
    if (scope !== "dependency" && folder !== this.trees[0].top) this.#addDeniesOf(folder, entries);

    const withheld: string[] = [];
    const subfolders: [path: string, scope: Scope][] = [];
    let hasReadable = false;
    for (const entry of entries) {
      const { name } = entry;
      const path = `${folder === "/" ? "" : folder}/${name}`;
      const isNamed = typeof scope === "string" || scope.has(spelling(path)) || name === PERSONAL_INSTRUCTIONS;
      if (entry.isSymbolicLink()) {
        // The second test finds a rule such as `keys/**`, where `keys` is a link to a folder.
        const isDenied = this.#isDenied(tree.top, path) || this.#isDenied(tree.top, `${path}/-`);
        if (isDenied) this.#noteDeniedLink(tree, folder, path);
        else if (isNamed) {
          if (scope !== "dependency") tree.links.push(path);
          hasReadable = true;
        }
      } else if (name.toLowerCase() === ".git") withheld.push(path);
      else if (entry.isDirectory()) {
        const inner = this.#subfolderScope(path, name, scope);
        if (inner === "dependency" && scope !== "dependency") tree.dependencies.push(path);
        if (inner) subfolders.push([path, inner]);
        else withheld.push(path);
      } else if (entry.isFile() && isNamed && !this.#isDenied(tree.top, path)) {
        if (scope !== "dependency") tree.files.push(path);
        hasReadable = true;
      } else withheld.push(path);
    }

    const below = await Promise.all(subfolders.map(([path, inner]) => this.#walk(tree, path, inner)));
    hasReadable ||= below.some((each) => each.hasReadable);
    const all = withheld.concat(below.flatMap((each) => each.withheld));
    // A folder with nothing readable is named as a whole, which keeps the lists short.
    return hasReadable || all.length === 0 || folder === tree.top ? { withheld: all, hasReadable } : closed;
  }

  /** Settings that cannot be parsed withhold their folder. They do not stop the seats, since they may be only a template. */
  #addDeniesOf(folder: string, entries: Dirent[]): void {
    for (const { title, settingsNames, denies } of this.#clis) {
      if (!entries.some(({ name }) => settingsNames.includes(name))) continue;
      this.#denies.push({
        title,
        folder,
        deny: attempt(() => denies({ env: this.#env, cwd: folder })) ?? (() => true),
      });
    }
  }

  /** Undefined for a folder that is withheld whole. */
  #subfolderScope(path: string, name: string, scope: Scope): Scope | undefined {
    if (path === this.#seatsFolder) return undefined;
    if (scope === "dependency") return scope;
    if (this.added.includes(path)) return "all";
    if (scope === "all" || scope.has(spelling(path))) return scope;
    if (DEPENDENCY_FOLDERS.includes(name)) return "dependency";
    // For `--add-dir build/docs`, the ignored `build` has to be entered.
    return this.added.some((folder) => isUnder(path, folder)) ? scope : undefined;
  }

  /**
   * At the top of any checkout, be it a submodule or an added repository, its own git says what is readable. Undefined
   * if that git fails, as in a submodule whose git folder is gone.
   */
  async #scopeOf(folder: string, entries: Dirent[], inherited: Scope): Promise<Scope | undefined> {
    const isRoot = folder === this.trees[0].top;
    const isCheckout = entries.some(({ name }) => name === ".git") || (isRoot && this.#gitDir !== undefined);
    if (!isCheckout || inherited === "dependency") return inherited;
    const listing = this.#git(folder, ["ls-files", "-z", "--cached", "--others", "--exclude-standard"]);
    const files = await (isRoot ? listing : listing.catch(() => undefined));
    if (!files) return undefined;
    const named = new Set<string>();
    for (const file of files) {
      // Each file names the folders that lead to it, too.
      let path = spelling(`${folder}/${file.replace(/\/$/, "")}`);
      for (; path.length > folder.length && !named.has(path); path = posix.dirname(path)) named.add(path);
    }
    return named;
  }

  /** A rule for all of `node_modules` is not meant for the workspace's packages that its links lead to. */
  #noteDeniedLink({ top }: Tree, folder: string, link: string): void {
    const target = canonical(link);
    if (!this.#isDenied(top, `${folder}/-`) && !isUnder(target, folder)) this.#deniedTargets.push(target);
  }

  #withholdDeniedTargets(): void {
    for (const tree of this.trees) {
      const targets = this.#deniedTargets.filter((target) => isUnder(tree.top, target));
      const isKept = (path: string) => !targets.some((target) => isUnder(target, path));
      const present = targets.filter(isPresent);
      const isNew = (target: string) => !tree.withheld.some((path) => isUnder(path, target));
      tree.files = tree.files.filter(isKept);
      tree.withheld = tree.withheld.filter(isKept);
      for (const target of present.sort()) if (isNew(target)) tree.withheld.push(target);
    }
  }

  /** Runs git at the top of a checkout, and gives the paths that it prints. */
  async #git(top: string, args: string[], input = ""): Promise<string[]> {
    const gitDir = (top === this.trees[0].top && this.#gitDir) || `${top}/.git`;
    const launch = { path: findExecutable("git", this.#env) ?? "git", env: this.#env, cwd: top };
    // `core.fsmonitor` names a program, and a nested repository's config may be a stranger's.
    const options = [`--git-dir=${gitDir}`, `--work-tree=${top}`, "-c", "core.fsmonitor=false"];
    const settings = { stop: this.#stop, input, maxOutput: MAX_LIST_CHARACTERS };
    const { code, stdout, stderr, how } = await query(launch, [...options, ...args], settings);
    // `git check-ignore` exits with 1 when it ignores none of the paths.
    if (code === 0 || (code === 1 && args[0] === "check-ignore")) return stdout.split("\0").filter(Boolean);
    throw notStarted(
      "git could not list the files that it may read",
      "Run `git status`, and mend what it reports.",
      stderr || `it ${how}`,
    );
  }
}
