// Git history for a seat that has no shell. The arguments are a model's text, so none of them reaches git as an
// option: a revision is resolved to a commit id first, and a path is a literal pathspec inside the repository.

import { resolve } from "node:path";
import { execa } from "execa";
import { BfError } from "../base/errors.ts";
import { pathWithin } from "../base/paths.ts";
import { oneLine } from "../base/text.ts";
import { gitFailure } from "./failures.ts";
import type { Repo } from "./repo.ts";
import { emptyTree } from "./trees.ts";

/** In characters. Claude Code turns a longer result into a file, which a seat may not read. */
const MAX_OUTPUT = 40_000;
const TIMEOUT_MS = 60_000;
/** No program that the repository's attributes or config name is run, and no submodule is entered. */
const PLAIN_DIFF = ["--no-ext-diff", "--no-textconv", "--no-color", "--submodule=short", "--ignore-submodules=dirty"];
const PLAIN_LOG = [...PLAIN_DIFF, "--no-show-signature", "--no-follow", "--date=short"];

export class LookBack {
  private readonly repo: Repo;
  private readonly exclusions: string[];

  /** `denied` has globs, from the root, of the files that the user keeps from this seat. Their past is kept too. */
  constructor(repo: Repo, denied: readonly string[]) {
    this.repo = repo;
    this.exclusions = denied.flatMap((glob) => [glob, `${glob}/**`]).map((glob) => `:(top,exclude,glob,icase)${glob}`);
  }

  async log(query: { revision?: string; path?: string; message?: string; code?: string; limit?: number }) {
    const { revision = "HEAD", path, message, code, limit = 30 } = query;
    const ends = await Promise.all(revision.split(/\.\.\.?/, 2).map((end) => this.commit(end || "HEAD")));
    return this.run([
      "log",
      ...PLAIN_LOG,
      "--format=%h %ad %an: %s",
      `--max-count=${limit}`,
      ...(message ? ["--fixed-strings", "--regexp-ignore-case", `--grep=${message}`] : []),
      ...(code ? [`-S${code}`] : []),
      ends.join(revision.includes("...") ? "..." : ".."),
      ...this.pathspecs(path),
    ]);
  }

  /** A commit with its changes or, with a path, that file as the commit has it. */
  async show({ revision, path }: { revision: string; path?: string }) {
    const commit = await this.commit(revision);
    if (path) return this.run(["cat-file", "blob", `${commit}:${await this.file(commit, path)}`]);
    const merges = "--diff-merges=first-parent";
    return this.run(["show", ...PLAIN_LOG, "--format=medium", "--stat", "-p", merges, commit, ...this.pathspecs()]);
  }

  /** With no `to`, against the working tree. Without a revision, git would compare any two files on the disk. */
  async diff({ from = "HEAD", to, path }: { from?: string; to?: string; path?: string }) {
    const commits = await Promise.all((to ? [from, to] : [from]).map((revision) => this.commit(revision)));
    // Reading the working tree would rewrite the index, and run the filters that the files' attributes name.
    const filters = await this.repo.lookUp(["config", "--name-only", "--get-regexp", "^filter\\."]);
    const settings = ["diff.autoRefreshIndex=false", ...(filters?.split("\n") ?? []).map((key) => `${key}=`)];
    return this.run(["diff", ...PLAIN_DIFF, "-p", ...commits, ...this.pathspecs(path)], settings);
  }

  async blame({ path, revision = "HEAD", from, to }: { path: string; revision?: string; from?: number; to?: number }) {
    const commit = await this.commit(revision);
    const lines = from || to ? [`-L${from ?? 1},${to ?? ""}`] : [];
    const flags = ["--no-textconv", "--date=short", "--ignore-revs-file=", ...lines];
    return this.run(["blame", ...flags, commit, "--", await this.file(commit, path)]);
  }

  private async commit(revision: string): Promise<string> {
    // Peeled apart from the name, so that `HEAD:.env` or a blob's id can never stand for a commit.
    const verify = (name: string) => this.repo.lookUp(["rev-parse", "--verify", "--quiet", "--end-of-options", name]);
    const object = await verify(revision).catch(() => undefined);
    const commit = object && /^[\da-f]+$/.test(object) && (await verify(`${object}^{commit}`).catch(() => undefined));
    if (commit) return commit;
    throw new BfError("no-revision", `"${oneLine(revision, 80)}" names no commit.`);
  }

  private inside(path: string): string {
    const inside = pathWithin(this.repo.root, resolve(this.repo.root, path));
    if (inside !== undefined) return inside;
    throw new BfError("outside", `${oneLine(path)} is outside the repository.`);
  }

  private pathspecs(path = "."): string[] {
    const inside = this.inside(path);
    return ["--", ...(inside ? [`:(top,literal)${inside}`] : []), ...this.exclusions];
  }

  /** The path from the root, if the commit has such a file and the seat may read it. */
  private async file(commit: string, path: string): Promise<string> {
    const inside = this.inside(path);
    // Of the commands that list a tree, only a diff honours exclusions: here, one from the empty tree.
    const empty = await emptyTree(this.repo);
    const listed = await this.run(["diff-tree", "-r", "-z", "--name-only", empty, commit, ...this.pathspecs(path)]);
    if (listed.split("\0").includes(inside)) return inside;
    throw new BfError("no-file", `${oneLine(path)} is no file of that commit, or the user's settings deny reading it.`);
  }

  private async run(args: string[], settings: string[] = []): Promise<string> {
    const config = ["core.fsmonitor=false", ...settings].flatMap((setting) => ["-c", setting]);
    const { stdout, stderr, failed, isMaxBuffer } = await execa("git", [...config, ...args], {
      cwd: this.repo.root,
      // A partial clone would otherwise fetch, and store, what it lacks.
      env: { ...this.repo.env, GIT_NO_LAZY_FETCH: "1" },
      extendEnv: false,
      stdin: "ignore",
      maxBuffer: MAX_OUTPUT,
      timeout: TIMEOUT_MS,
      reject: false,
    });
    if (isMaxBuffer) return `${stdout}\n[Cut off here. Narrow it with a path or a range.]`;
    if (failed) throw gitFailure(args, stderr || "it took too long");
    return stdout || "Nothing.";
  }
}
