import { realpathSync, statSync } from "node:fs";
import { isAbsolute, join, resolve } from "node:path";
import { attempt, BfError, interruption } from "../base/errors.ts";
import { bf } from "../base/hints.ts";
import { shellWord } from "../base/text.ts";
import { withCapitalDrive } from "../base/windows.ts";
import type { CommitRules } from "./commit-rules.ts";
import { gitFailure } from "./failures.ts";
import { ObjectReader } from "./reader.ts";
import { DETACHED, type GitContext, type GitResult, type RunOptions, runGit, spawnGit } from "./run.ts";

type Env = NodeJS.ProcessEnv;

interface Identity {
  name: string;
  email: string;
}

type Identities = Record<"author" | "committer", Identity>;

interface GitOptions extends RunOptions {
  /** Another worktree of this repository to run in. */
  cwd?: string;
  /** Variables to set for this command. */
  env?: Env;
}

/** Variables that git sets for a hook. They are about the user's git command, and would mislead those that bf runs. */
const INHERITED =
  /^GIT_(DIR|WORK_TREE|IMPLICIT_WORK_TREE|COMMON_DIR|INDEX_FILE|PREFIX|REFLOG_ACTION|FLUSH|[A-Z]+_PATHSPECS)$/;

function withoutInherited(env: Env): Env {
  return Object.fromEntries(Object.entries(env).filter(([key]) => !INHERITED.test(key)));
}

/** Makes git print English, which `gitFailure` reads, and stops commands such as `git status` from locking the index. */
function gitContext(cwd: string, env: Env): GitContext {
  return { cwd, env: { ...env, LANGUAGE: "en", GIT_OPTIONAL_LOCKS: "0" } };
}

/** An open repository, and the one way to run git in it. Call `close` when done. */
export class Repo {
  /** The top of the worktree. */
  readonly root: string;
  readonly gitDir: string;
  /** The git folder that all worktrees share. */
  readonly commonDir: string;
  /** Where bf keeps what belongs to this machine. */
  readonly stateDir: string;
  /** The environment in which git, run in `root`, means this repository. */
  readonly env: Env;
  readonly objectFormat: string;
  readonly objects: ObjectReader;
  /** Wraps each git command that may prompt, as for a passphrase. The room sets it, to let go of the keyboard meanwhile. */
  lend: <T>(use: () => Promise<T>) => Promise<T> = (use) => use();
  /** What `buildCommit` does to each message. `withContext` sets it from the config. */
  commitRules: CommitRules = { prefix: "", signOff: false };
  #identities: Promise<Identities> | undefined;
  #signs: Promise<boolean> | undefined;
  readonly #answers = new Map<string, Promise<string>>();

  private constructor(found: { root: string; gitDir: string; commonDir: string; objectFormat: string }, env: Env) {
    this.root = found.root;
    this.gitDir = found.gitDir;
    this.commonDir = found.commonDir;
    this.stateDir = join(found.commonDir, "botference");
    this.objectFormat = found.objectFormat;
    this.env = env;
    this.objects = new ObjectReader({ ...gitContext(this.root, env), detached: DETACHED });
  }

  /**
   * The repository that holds `dir`. git sets GIT_DIR when it runs a hook, and with that set it takes any folder for the
   * top of the worktree. So GIT_DIR is used only if `dir` is in no repository, or an absolute GIT_WORK_TREE comes with it.
   */
  static async open(dir: string, env: Env): Promise<Repo> {
    const cwd = existingFolder(dir);
    const clean = withoutInherited(env);
    const { GIT_DIR, GIT_WORK_TREE } = env;
    const named = { ...clean, GIT_DIR, GIT_WORK_TREE };
    const attempts = !GIT_DIR ? [clean] : isAbsolute(GIT_WORK_TREE ?? "") ? [named] : [clean, named];
    let stderr = "";
    for (const attempt of attempts) {
      const ask = (...flags: string[]) => spawnGit(gitContext(cwd, attempt), ["rev-parse", ...flags]);
      const flags = ["--show-object-format", "--absolute-git-dir", "--git-common-dir", "--show-toplevel"];
      const ran = await ask(...flags);
      stderr = ran.stderr;
      if (ran.status !== 0 && /not a git repository/i.test(stderr)) continue;
      if (ran.status !== 0) break;
      let lines = ran.stdout.split("\n");
      // More lines than flags means that a path has a line break in it, so each flag is asked for by itself.
      if (lines.length > flags.length) lines = await Promise.all(flags.map(async (flag) => (await ask(flag)).stdout));
      const [objectFormat = "", gitDir = "", commonDir = "", root = ""] = lines;
      const found = { objectFormat, gitDir: resolve(gitDir), commonDir: resolve(cwd, commonDir), root: resolve(root) };
      return new Repo(found, attempt === clean ? clean : { ...clean, GIT_DIR: gitDir, GIT_WORK_TREE: root });
    }
    throw cannotOpen(cwd, stderr);
  }

  /** Runs git and returns its output without the last line break. */
  async git(args: readonly string[], options: GitOptions = {}): Promise<string> {
    return stdoutOrThrow(args, await this.tryGit(args, options));
  }

  /** Like `git`, but returns the exit status where that would throw. */
  tryGit(args: readonly string[], { cwd, env, ...options }: GitOptions = {}): Promise<GitResult> {
    const place = this.#place(cwd);
    const run = () =>
      runGit({ ...place, env: { ...place.env, ...env } }, args, options).finally(() => this.#answers.clear());
    return options.terminal ? this.lend(run) : run();
  }

  /** Like `git`, for a command that only reads. */
  async query(args: readonly string[], cwd?: string): Promise<string> {
    return stdoutOrThrow(args, await spawnGit(this.#place(cwd), args));
  }

  /** Like `query`, but the answer is remembered until the next call of `git` or `tryGit`, which may change it. */
  cachedQuery(args: readonly string[]): Promise<string> {
    const answer = this.#answers.get(args.join("\0")) ?? this.query(args);
    this.#answers.set(args.join("\0"), answer);
    return answer;
  }

  /** Like `query`, for a command that exits with 1 to say that there is no such thing. */
  async lookUp(args: readonly string[], cwd?: string): Promise<string | undefined> {
    const ran = await spawnGit(this.#place(cwd), args);
    return ran.status === 1 ? undefined : stdoutOrThrow(args, ran);
  }

  async identity(): Promise<Identity> {
    return (await this.identities()).author;
  }

  identities(): Promise<Identities> {
    this.#identities ??= Promise.all([this.#readIdentity("AUTHOR"), this.#readIdentity("COMMITTER")]).then(
      ([author, committer]) => ({ author, committer }),
      (error) => {
        this.#identities = undefined;
        throw error;
      },
    );
    return this.#identities;
  }

  /** Whether the user signs commits. `git commit-tree` ignores that setting, so bf has to ask. */
  signs(): Promise<boolean> {
    this.#signs ??= this.lookUp(["config", "--type=bool", "--get", "commit.gpgsign"]).then((set) => set === "true");
    return this.#signs;
  }

  close(): void {
    this.objects.close();
  }

  #place(cwd = this.root): GitContext {
    return gitContext(cwd, cwd === this.root ? this.env : withoutInherited(this.env));
  }

  async #readIdentity(role: string): Promise<Identity> {
    const { stdout } = await spawnGit(this.#place(), ["var", `GIT_${role}_IDENT`]);
    const [, name, email] = /^([^<]*) <([^>]*)>/.exec(stdout) ?? [];
    if (name !== undefined && email !== undefined) return { name, email };
    throw new BfError("no-identity", "git does not know who you are, and every turn is a commit.", {
      hint: 'Run `git config --global user.name "Your Name"` and `git config --global user.email you@example.com`.',
    });
  }
}

/** The stdout of a git command that succeeded. Throws for one that failed. */
export function stdoutOrThrow(args: readonly string[], ran: GitResult): string {
  if (ran.status === 0) return ran.stdout;
  if (!ran.interrupted) throw gitFailure(args, ran.stderr);
  throw interruption("Interrupted while git was running.", "Run the command again. What was committed is safe.");
}

function existingFolder(dir: string): string {
  if (attempt(() => statSync(dir).isDirectory())) return withCapitalDrive(realpathSync(dir));
  throw new BfError("no-folder", `${dir} is not a folder that bf can open.`, { hint: "Check the path." });
}

function cannotOpen(dir: string, stderr: string): BfError {
  if (/not a git repository/i.test(stderr)) {
    return new BfError("not-a-repository", `${dir} is not in a git repository.`, {
      hint: `Go to your project's folder, or make this one a repository with \`git init\`. ${bf("demo")} needs none.`,
    });
  }
  if (stderr.includes("must be run in a work tree") || stderr.includes("cannot use bare repository")) {
    return new BfError("bare-repository", `${dir} is a bare repository or a .git folder, with no files to plan from.`, {
      hint: "Run bf in a checkout. `git worktree add <folder>` makes one.",
    });
  }
  const foreign = /dubious ownership in repository at '(.*)'/.exec(stderr)?.[1];
  if (foreign !== undefined) {
    return new BfError("foreign-owner", `git refuses ${foreign}, because it belongs to another user.`, {
      hint: `If you trust it, run \`git config --global --add safe.directory ${shellWord(foreign)}\`.`,
    });
  }
  return gitFailure(["rev-parse"], stderr);
}
