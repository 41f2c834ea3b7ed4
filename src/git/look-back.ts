// Git history for a seat, to which `.git` is closed. The arguments are a model's text, so none of them reaches git as an
// option: a revision is resolved to a commit id first, and a path is a literal pathspec inside the repository.

import { resolve } from "node:path";
import { execa } from "execa";
import { BfError } from "../base/errors.ts";
import { pathWithin } from "../base/paths.ts";
import { oneLine, plural } from "../base/text.ts";
import { sessionFolder } from "../transcript/entry.ts";
import { gitFailure } from "./failures.ts";
import type { Repo } from "./repo.ts";
import { emptyTree } from "./trees.ts";
import { type Change, changesIn, type Rule, type Version, withheldPaths } from "./withheld-versions.ts";

/** In characters. Claude Code turns a longer result into a file, which a seat may not read. */
const MAX_OUTPUT = 40_000;
/** In characters, for a list of changed paths. */
const MAX_LIST = 100_000_000;
/** More patches than this would not fit in `MAX_OUTPUT`. */
const MAX_FILES = 400;
/** How many of the latest commits are searched for the earlier names and the copies of withheld files. */
const MAX_COMMITS = 10_000;
const TIMEOUT_MS = 60_000;
const CUT_OFF = "[Cut off here. Narrow it with a path or a range.]";
/** No program that the repository's attributes or config name is run, and no submodule is entered. */
const PLAIN_DIFF = ["--no-ext-diff", "--no-textconv", "--no-color", "--submodule=short", "--ignore-submodules=dirty"];
const PLAIN_LOG = [...PLAIN_DIFF, "--no-show-signature", "--no-follow", "--no-notes", "--date=short"];
const RAW = ["--raw", "--no-abbrev", "--no-renames", "-z"];

export class LookBack {
  private readonly repo: Repo;
  private readonly findRule: () => Promise<Rule>;
  /** Read once, since that takes seconds in a large repository. */
  private history: Change[] | undefined;

  constructor(repo: Repo, findRule: () => Promise<Rule>) {
    this.repo = repo;
    this.findRule = findRule;
  }

  async log(query: { revision?: string; path?: string; message?: string; code?: string; limit?: number }) {
    const { revision = "HEAD", path, message, code, limit = 30 } = query;
    const ends = await Promise.all(revision.split(/\.\.\.?/, 2).map((end) => this.commit(end || "HEAD")));
    const listed = await this.run([
      "log",
      ...PLAIN_LOG,
      // No path is empty, so two NULs in a row mark the start of a commit.
      "--format=%x00%x00%h %ad %an: %s",
      "-z",
      ...(code ? [`-S${code}`, ...RAW] : [`--max-count=${limit}`]),
      ...(message ? ["--fixed-strings", "--regexp-ignore-case", `--grep=${message}`] : []),
      ends.join(revision.includes("...") ? "..." : ".."),
      ...this.pathspec(path),
    ]);
    const commits = listed
      .split(/\0{2,}/)
      .filter(Boolean)
      .map((record) => {
        const [line = "", ...raw] = record.split("\0");
        // `--no-abbrev` is for the ids of the files, and lengthens that of the commit too.
        return { line: line.replace(/(?<=^\w{12})\w+/, ""), versions: changesIn(raw.join("\0")).flat() };
      });
    // A search that found text only in a withheld file would let a seat guess that text, a letter at a time.
    const withheld = await this.withheldAmong(commits.flatMap(({ versions }) => versions));
    const shown = commits.filter(({ versions }) => !code || versions.some((each) => !withheld.has(each.path)));
    return fitted(
      shown
        .slice(0, limit)
        .map(({ line }) => line)
        .join("\n"),
    );
  }

  /** A commit with its changes or, with a path, that file as the commit has it. */
  async show({ revision, path }: { revision: string; path?: string }) {
    const commit = await this.commit(revision);
    if (path)
      return fitted(
        await this.run(["cat-file", "blob", `${commit}:${await this.file(commit, path)}`], { max: MAX_OUTPUT }),
      );
    const heading = await this.run(["show", ...PLAIN_LOG, "--format=medium", "--no-patch", commit], {
      max: MAX_OUTPUT,
    });
    const parent = await this.repo.lookUp(["rev-parse", "--verify", "--quiet", `${commit}^`]);
    return fitted(`${heading}\n\n${await this.patch([parent ?? (await emptyTree(this.repo)), commit], ["--stat"])}`);
  }

  /** With no `to`, against the working tree. Without a revision, git would compare any two files on the disk. */
  async diff({ from = "HEAD", to, path }: { from?: string; to?: string; path?: string }) {
    const commits = await Promise.all((to ? [from, to] : [from]).map((revision) => this.commit(revision)));
    return fitted(await this.patch(commits, [], path));
  }

  async blame({ path, revision = "HEAD", from, to }: { path: string; revision?: string; from?: number; to?: number }) {
    const commit = await this.commit(revision);
    const lines = from || to ? [`-L${from ?? 1},${to ?? ""}`] : [];
    const flags = ["--no-textconv", "--date=short", "--ignore-revs-file=", ...lines];
    return fitted(
      await this.run(["blame", ...flags, commit, "--", await this.file(commit, path)], { max: MAX_OUTPUT }),
    );
  }

  /** Lists the changed files first, and then asks git for the changes of the readable ones alone. */
  private async patch(commits: string[], flags: string[], path?: string): Promise<string> {
    // Reading the working tree would rewrite the index, and run the filters that the files' attributes name.
    const filters = await this.repo.lookUp(["config", "--name-only", "--get-regexp", "^filter\\."]);
    const settings = ["diff.autoRefreshIndex=false", ...(filters?.split("\n") ?? []).map((key) => `${key}=`)];
    const listed = await this.run(["diff", ...PLAIN_DIFF, ...RAW, ...commits, ...this.pathspec(path)], { settings });
    const changes = changesIn(listed);
    const withheld = await this.withheldAmong(changes.flat());
    const readable = changes.map(([, after]) => after.path).filter((each) => !withheld.has(each));
    const shown = readable.slice(0, MAX_FILES);
    // The pathspec for a file `a` also matches a folder `a` that takes its place, and so a withheld `a/.env`.
    const shadowed = shown.filter((file) => [...withheld].some((each) => each.startsWith(`${file}/`)));
    const pathspecs = [
      ...shown.map((file) => `:(top,literal)${file}`),
      ...shadowed.map((file) => `:(top,literal,exclude)${file}/`),
    ];
    const args = ["diff", ...PLAIN_DIFF, ...flags, "-p", ...commits, "--", ...pathspecs];
    return [
      withheld.size > 0 &&
        `[Left out, since git ignores them or the user denies them: ${plural(withheld.size, "file")}.]`,
      shown.length > 0 && (await this.run(args, { settings, max: MAX_OUTPUT })),
      readable.length > shown.length && CUT_OFF,
    ]
      .filter(Boolean)
      .join("\n");
  }

  /**
   * Only a commit that a branch, a tag or HEAD leads to. A stash, or a commit that was amended away, is the user's own. So
   * are a planning branch's unpublished commits, which may hold turns that were taken back, or another session's talk.
   */
  private async commit(revision: string): Promise<string> {
    // Peeled apart from the name, so that `HEAD:.env` or a blob's id can never stand for a commit.
    const verify = (name: string) => this.repo.lookUp(["rev-parse", "--verify", "--quiet", "--end-of-options", name]);
    const object = await verify(revision).catch(() => undefined);
    const commit = object && /^[\da-f]+$/.test(object) && (await verify(`${object}^{commit}`).catch(() => undefined));
    const leadsTo = async (...which: string[]) =>
      (await this.run(["rev-list", "--max-count=1", "--ignore-missing", ...which, "--remotes", "HEAD"])) !== "";
    const name = `"${oneLine(revision, 80)}"`;
    if (!commit || (await leadsTo(commit, "--not", "--branches", "--tags")))
      throw new BfError("no-revision", `${name} names no commit of a branch or tag.`);
    if (await leadsTo("--grep=^Botference-Kind: ", "--basic-regexp", commit, "--not"))
      throw new BfError("no-revision", `${name} holds a council's unpublished talk, which is withheld.`);
    return commit;
  }

  /** The paths of those `versions` that a seat must not see. */
  private async withheldAmong(versions: Version[]): Promise<Set<string>> {
    if (versions.length === 0) return new Set();
    const commits = [
      `--max-count=${MAX_COMMITS}`,
      "--full-history",
      "--ignore-missing",
      "--branches",
      "--tags",
      "--remotes",
      "HEAD",
    ];
    const outsideSessions = ["--", `:(top,exclude)${sessionFolder("")}`];
    const list = (renames: string) =>
      this.run(["log", ...PLAIN_LOG, ...RAW, renames, "--format=", ...commits, ...outsideSessions]);
    // To find a file that was edited as it moved, git needs the files' content, which a partial clone lacks.
    this.history ??= changesIn(await list("--find-renames").catch(() => list("--no-renames")));
    return withheldPaths(this.repo, await this.findRule(), this.history, versions);
  }

  private inside(path: string): string {
    const inside = pathWithin(this.repo.root, resolve(this.repo.root, path));
    if (inside !== undefined) return inside;
    throw new BfError("outside", `${oneLine(path)} is outside the repository.`);
  }

  private pathspec(path = "."): string[] {
    const inside = this.inside(path);
    return ["--", ...(inside ? [`:(top,literal)${inside}`] : [])];
  }

  /** The path from the root, if the seat may read that file as `commit` has it. */
  private async file(commit: string, path: string): Promise<string> {
    const inside = this.inside(path);
    const blob = (await this.repo.lookUp(["rev-parse", "--verify", "--quiet", `${commit}:${inside}`])) ?? "";
    if (inside !== "" && (await this.withheldAmong([{ path: inside, blob }])).size === 0) return inside;
    throw new BfError(
      "no-file",
      `${oneLine(path)} is withheld: git ignores it, or the user's settings deny reading it.`,
    );
  }

  /** With `max`, the output may be cut short just past that length. Without it, the output is whole. */
  private async run(
    args: string[],
    { settings = [], max }: { settings?: string[]; max?: number } = {},
  ): Promise<string> {
    const config = ["core.fsmonitor=false", ...settings].flatMap((setting) => ["-c", setting]);
    const { stdout, stderr, failed, isMaxBuffer } = await execa("git", [...config, ...args], {
      cwd: this.repo.root,
      // A partial clone would otherwise fetch, and store, what it lacks.
      env: { ...this.repo.env, GIT_NO_LAZY_FETCH: "1" },
      extendEnv: false,
      stdin: "ignore",
      maxBuffer: max === undefined ? MAX_LIST : max + 2,
      timeout: TIMEOUT_MS,
      reject: false,
    });
    if (failed && !(isMaxBuffer && max)) throw gitFailure(args, stderr || "it took too long, or found too much");
    return stdout;
  }
}

function fitted(text: string): string {
  return text.length > MAX_OUTPUT ? `${text.slice(0, MAX_OUTPUT)}\n${CUT_OFF}` : text || "Nothing.";
}
