import type { Repo } from "./repo.ts";
import { findCommit } from "./trees.ts";

export interface Mainline {
  commit: string;
  /** Its branch, without the remote. Undefined for a detached HEAD. */
  branch: string | undefined;
}

const DEFAULT_NAMES = ["HEAD", "main", "master"];

/** The remote's default branch as last fetched, that of `origin` if there are several remotes. */
export async function remoteDefault(repo: Repo): Promise<Mainline | undefined> {
  const patterns = DEFAULT_NAMES.map((name) => `refs/remotes/*/${name}`);
  const listed = await repo.query(["for-each-ref", "--format=%(objectname) %(refname) %(symref)", ...patterns]);
  // Git lists them by name, which is also the order of preference.
  const refs = listed.split("\n").map((line) => line.split(" "));
  const [commit, ref, target] = refs.find(([, ref]) => ref?.startsWith("refs/remotes/origin/")) ?? refs[0] ?? [];
  return commit && ref ? { commit, branch: (target || ref).split("/").slice(3).join("/") } : undefined;
}

export async function headBranch(repo: Repo): Promise<string | undefined> {
  return (await repo.lookUp(["symbolic-ref", "--quiet", "HEAD"]))?.replace(/^refs\/heads\//, "");
}

/** Where a new session starts: on published work, so that publishing the plan publishes nothing else. */
export async function defaultBase(repo: Repo): Promise<string | undefined> {
  const [head, remote] = await Promise.all([findCommit(repo, "HEAD"), remoteDefault(repo)]);
  if (head === undefined || remote === undefined || remote.commit === head) return head;
  return (await repo.lookUp(["merge-base", head, remote.commit])) ?? head;
}
