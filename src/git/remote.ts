// Talks to a remote through the user's own git, so that their credentials, proxies and hooks apply.

import type { BfError } from "../base/errors.ts";
import { ONLY_PRESENT } from "./history.ts";
import { remoteFailure } from "./remote-failures.ts";
import type { Repo } from "./repo.ts";
import type { Remote } from "./route.ts";
import type { GitResult } from "./run.ts";
import { isShallow } from "./shallow.ts";
import { findCommit } from "./trees.ts";

/** What a remote has at one moment. */
export interface RemoteRefs {
  /** The tip of each branch, by its short name. */
  branches: Map<string, string>;
  /** Its default branch. */
  main: string | undefined;
}

// `--refmap=` makes the fetch write objects and no ref, so a fetch that is killed leaves no ref locked.
export const FETCH =
  "fetch --quiet --refmap= --no-tags --no-prune --no-write-fetch-head --no-auto-gc --recurse-submodules=no";
const PUSH = "push --porcelain --no-follow-tags --recurse-submodules=no";
/** How a push fails when somebody else pushed first: git notices before it sends, or the remote as it moves the branch. */
const OVERTAKEN = /^!\t\S+\t\[rejected\]|is at \w+ but expected|reference already exists|incorrect old value/m;

/** Lists, fetches from and pushes to one remote, for one planning branch. */
export class RemoteConnection {
  readonly repo: Repo;
  readonly name: string;
  /** The planning branch's name on the remote. */
  readonly branch: string;
  readonly #remote: Remote;
  readonly #signal: AbortSignal;
  readonly #terminal: boolean;

  /** Without `terminal`, git cannot ask for a password, and fails where it would have to. */
  constructor(repo: Repo, remote: Remote, signal: AbortSignal, terminal = true) {
    this.#terminal = terminal;
    this.repo = repo;
    this.name = remote.name;
    this.branch = remote.branch;
    this.#remote = remote;
    this.#signal = signal;
  }

  async list(): Promise<RemoteRefs> {
    const listed = await this.#ask(["ls-remote", "--symref", "--", this.#remote.address, "HEAD", "refs/heads/*"]);
    const branches = new Map<string, string>();
    for (const [, id = "", branch = ""] of listed.matchAll(/^([0-9a-f]{40,64})\trefs\/heads\/(.+)$/gm)) {
      branches.set(branch, id);
    }
    const head = /^ref: refs\/heads\/(.+)\tHEAD$/m.exec(listed)?.[1];
    return { branches, main: [head, "main", "master"].find((name) => name !== undefined && branches.has(name)) };
  }

  /** Makes sure that the listed tips of these branches are here. False if one was rewritten since the listing. */
  async fetch(listing: RemoteRefs, branches: readonly string[]): Promise<boolean> {
    const tips = branches.flatMap((branch) => listing.branches.get(branch) ?? []);
    if (tips.length === 0 || (await this.#isWhole(tips))) return true;
    const ran = await this.#run(this.#fetchArgs(branches));
    if (ran.status !== 0 && !/couldn't find remote ref/.test(ran.stderr)) throw await this.#failure(ran);
    return ran.status === 0 && this.#has(tips);
  }

  /** Brings older commits of these branches into a shallow clone. False if the clone is not shallow. */
  async deepen(branches: readonly string[], commits: number | "all"): Promise<boolean> {
    if (branches.length === 0 || !isShallow(this.repo)) return false;
    await this.#ask(this.#fetchArgs(branches, commits === "all" ? "--unshallow" : `--deepen=${commits}`));
    // A running `git cat-file` would go on seeing the clone's old depth, so it is ended. The next read starts another.
    this.repo.objects.close();
    return true;
  }

  /** Publishes exactly this commit, without force. False means that somebody else pushed first. */
  async push(commit: string): Promise<boolean> {
    const push = ["-c", `remote.${this.name}.mirror=false`, ...PUSH.split(" ")];
    const ran = await this.#run([...push, "--", this.name, `${commit}:refs/heads/${this.branch}`]);
    if (ran.status === 0) return true;
    // git marks a refused ref with `!`. Without that line, the output is a pre-push hook's and may say anything.
    if (/^!\t/m.test(ran.stdout) && OVERTAKEN.test(`${ran.stdout}\n${ran.stderr}`)) return false;
    throw await this.#failure(ran, true);
  }

  /** Sets the remote-tracking branch, for the user's own git. Nothing in a sync relies on it, so it may fail. */
  async track(commit: string | undefined): Promise<void> {
    const ref = this.#remote.tracking;
    if ((await findCommit(this.repo, ref)) === commit) return;
    await this.repo.tryGit(["update-ref", "-m", "bf sync", ...(commit ? [ref, commit] : ["-d", ref])]);
  }

  /** Whether `tips` are here with all their files. A killed fetch can leave a bare commit, so a ref must lead to each. */
  async #isWhole(tips: string[]): Promise<boolean> {
    if (!(await this.#has(tips))) return false;
    const ran = await this.repo.tryGit(["rev-list", "-1", ...tips, "--not", "--branches", "--remotes", "--"]);
    return ran.status === 0 && ran.stdout === "";
  }

  async #has(tips: string[]): Promise<boolean> {
    const ran = await this.repo.tryGit(["rev-list", "--no-walk", ...ONLY_PRESENT, ...tips, "--"]);
    return tips.every((tip) => ran.stdout.includes(tip));
  }

  #fetchArgs(branches: readonly string[], ...flags: string[]): string[] {
    const refs = branches.map((branch) => `refs/heads/${branch}`);
    return [...FETCH.split(" "), ...flags, "--", this.#remote.address, ...refs];
  }

  async #ask(args: string[]): Promise<string> {
    const ran = await this.#run(args);
    if (ran.status !== 0) throw await this.#failure(ran);
    return ran.stdout;
  }

  #run(args: string[]): Promise<GitResult> {
    return this.repo.tryGit(args, { terminal: this.#terminal, signal: this.#signal });
  }

  #failure(ran: GitResult, pushing = false): Promise<BfError> {
    return remoteFailure(this.repo, this.name, ran, pushing);
  }
}

/** Deepens a shallow clone only as far as it must. Undefined if the two have no commit in common. */
export async function mergeBase(
  link: RemoteConnection,
  ours: string,
  theirs: { commit: string; branch: string },
): Promise<string | undefined> {
  const find = () => link.repo.lookUp(["merge-base", ours, theirs.commit]);
  let base = await find();
  for (const commits of [100, 2000, "all"] as const) {
    if (base !== undefined || !(await link.deepen([theirs.branch], commits))) break;
    base = await find();
  }
  return base;
}
