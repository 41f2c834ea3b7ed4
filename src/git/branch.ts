import { spawn } from "node:child_process";
import { accessSync, constants, existsSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { BfError } from "../base/errors.ts";
import { bf } from "../base/hints.ts";
import { oneLine, shellWord } from "../base/text.ts";
import { checkSessionName, isBranchName } from "./branch-names.ts";
import { buildCommit, type Change } from "./commit.ts";
import { explainDiskErrors } from "./failures.ts";
import { removeFile, writeJson } from "./local.ts";
import { readSession, type Snapshot, sessionTree } from "./log.ts";
import { defaultBase } from "./mainline.ts";
import { moveBranch } from "./move.ts";
import type { Repo } from "./repo.ts";
import { commitOf, findCommit, tipOf } from "./trees.ts";
import { checkCheckout, checkoutToUpdate } from "./worktrees.ts";

/** How often a commit is retried after another process has moved the branch. Only a runaway process gets this far. */
const MOST_RACES = 200;
const COMMITS_AT_ONCE = 256;

/** The planning branch of one session. Only src/session/journal commits through it. */
export class SessionBranch {
  readonly name: string;
  /** The short name, such as `plan/export-pipeline`. */
  readonly branch: string;
  readonly #repo: Repo;
  readonly #ref: string;

  constructor(repo: Repo, name: string, branch: string) {
    if (!isBranchName(branch)) {
      throw new BfError("bad-branch", `git does not allow ${JSON.stringify(oneLine(branch))} as a branch name.`, {
        hint: "Choose another title, or another `branch_prefix` in .botference/config.yml.",
      });
    }
    this.name = checkSessionName(name);
    this.branch = branch;
    this.#repo = repo;
    this.#ref = `refs/heads/${branch}`;
  }

  /** Undefined if there is no such branch, or it does not hold the session. */
  async read(): Promise<Snapshot | undefined> {
    const tip = await tipOf(this.#repo, this.#ref);
    return tip === undefined ? undefined : readSession(this.#repo, this.name, tip);
  }

  /** Throws now whatever would stop a commit later, such as a full disk, so that no model is called in vain. */
  async checkWritable(): Promise<void> {
    const repo = this.#repo;
    explainDiskErrors(() => {
      for (const folder of ["objects", "refs", "refs/heads", "reftable"].map((path) => join(repo.commonDir, path))) {
        if (existsSync(folder)) accessSync(folder, constants.W_OK);
      }
    });
    const probe = join(repo.stateDir, "probe");
    writeJson(probe, "Is there room on the disk?");
    removeFile(probe);
    const [checkout] = await Promise.all([
      checkoutToUpdate(repo, this.branch),
      repo.identity(),
      repo.signs(),
      this.#checkNameIsFree(),
    ]);
    if (checkout !== undefined) await checkCheckout(repo, this.name, this.branch, checkout);
  }

  /** Makes the branch with the session's first commit. */
  async create(change: Change, base?: string): Promise<Snapshot> {
    const repo = this.#repo;
    const [parent] = await Promise.all([
      base === undefined ? defaultBase(repo) : commitOf(repo, base),
      this.#checkNameIsFree(),
    ]);
    // If the base already has a merged session of this name, its entries would mix with the new session's.
    if (parent !== undefined && (await sessionTree(repo, this.name, parent))) throw this.#exists();
    const commit = await buildCommit(repo, { ...change, name: this.name, parents: parent ? [parent] : [] });
    const snapshot = await this.#readAt(commit);
    if (!(await this.#move(undefined, commit))) throw this.#exists();
    return snapshot;
  }

  /** Makes the branch at `commit`, which already holds the session. Does nothing if the branch already points there. */
  async startAt(commit: string): Promise<void> {
    const [to] = await Promise.all([commitOf(this.#repo, commit), this.#checkNameIsFree()]);
    if (!(await sessionTree(this.#repo, this.name, to))) throw this.#gone();
    if (!(await this.#move(undefined, to)) && (await tipOf(this.#repo, this.#ref)) !== to) throw this.#exists();
  }

  /** Commits the change that `build` returns for the tip, and returns the new tip. If the tip moves, `build` runs again. */
  async commit(build: (tip: Snapshot) => Change | undefined | Promise<Change | undefined>): Promise<Snapshot> {
    for (let races = 0; races < MOST_RACES; races++) {
      const tip = await this.read();
      if (!tip) throw this.#gone();
      const change = await build(tip);
      if (!change) return tip;
      const commit = await buildCommit(this.#repo, { ...change, name: this.name, parents: [tip.commit] });
      if (await this.#move(tip.commit, commit)) return this.#readAt(commit);
      await sleep(Math.random() * 20 * Math.min(races, 10));
    }
    throw new BfError("branch-busy", `Something else keeps moving ${this.branch}.`, {
      hint: `Let it finish, then run ${bf("continue")}.`,
    });
  }

  /** The last commit before the session began. Undefined if it began with a root commit, or the clone is too shallow. */
  async baseCommit(): Promise<string | undefined> {
    const repo = this.#repo;
    for (let from = await tipOf(repo, this.#ref); from !== undefined; ) {
      const commits = (await repo.query(["rev-list", "--first-parent", `-${COMMITS_AT_ONCE}`, from, "--"])).split("\n");
      for (const commit of commits) if (!(await sessionTree(repo, this.name, commit))) return commit;
      from = commits[COMMITS_AT_ONCE - 1];
    }
    return undefined;
  }

  #move(from: string | undefined, to: string): Promise<boolean> {
    return moveBranch(this.#repo, { name: this.name, branch: this.branch, from, to });
  }

  async #readAt(commit: string): Promise<Snapshot> {
    const snapshot = await readSession(this.#repo, this.name, commit);
    if (!snapshot) throw this.#gone();
    return snapshot;
  }

  /** Throws if another branch blocks this name: git cannot have both `plan` and `plan/x`. */
  async #checkNameIsFree(): Promise<void> {
    if (await findCommit(this.#repo, this.#ref)) return;
    const top = `refs/heads/${this.branch.split("/")[0]}`;
    const other = (await this.#repo.query(["for-each-ref", "--format=%(refname:lstrip=2)", top]))
      .split("\n")
      .find((other) => this.branch.startsWith(`${other}/`) || other.startsWith(`${this.branch}/`));
    if (other === undefined) return;
    throw new BfError("branch-in-the-way", `git cannot make ${this.branch} while there is a branch called ${other}.`, {
      hint: `Rename it with \`git branch -m ${shellWord(other)} <new name>\`, or set \`branch_prefix\` in .botference/config.yml.`,
    });
  }

  #exists(): BfError {
    return new BfError("session-exists", `There is already a session ${this.name} or a branch ${this.branch}.`, {
      hint: `Go on with it by ${bf(`resume ${this.name}`)}, or choose another title.`,
    });
  }

  #gone(): BfError {
    return new BfError("session-gone", `${this.branch} is gone, or does not hold the session ${this.name}.`, {
      hint: `If it was reset, \`git reflog ${shellWord(this.branch)}\` shows where it was. ${bf("sessions")} lists the others.`,
    });
  }
}

/** Lets git pack loose objects if there are many, as it does after its own commits. Returns at once and never fails. */
export function packLooseObjects({ root, env }: Repo): void {
  spawn("git", ["gc", "--auto", "--quiet"], { cwd: root, env, detached: true, stdio: "ignore", windowsHide: true })
    .on("error", () => {})
    .unref();
}
