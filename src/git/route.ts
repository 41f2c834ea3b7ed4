// Where a planning branch is pushed to and fetched from, by git's own settings.

import { BfError } from "../base/errors.ts";
import { listOf } from "../base/text.ts";
import { sessionTree } from "./log.ts";
import { defaultBranches } from "./mainline.ts";
import type { Repo } from "./repo.ts";
import { findCommit } from "./trees.ts";

export interface Remote {
  name: string;
  /** As configured, before any `insteadOf`. It may hold a credential, so it is never shown. */
  url: string;
  /** What `git fetch` and `git ls-remote` are given: `name`, or the `pushurl` if that is another place. Never shown. */
  address: string;
  /** The planning branch's name there. */
  branch: string;
  /** The remote-tracking ref of that branch. */
  tracking: string;
  /** Where git would pull the branch from, if that is somewhere else. */
  source?: Remote;
  /** The user keeps it for the talk, so it need not have the project's main branch. See `remoteOf`. */
  isPrivate?: boolean;
}

/** What `chooseRemote` needs to know of a session. */
interface SessionToPush {
  /** The session's name. */
  name: string;
  branch: string;
  /** The branch's name before any `git branch -m`. */
  usual: string;
  /** The branch that the session was planned against. */
  base?: string;
}

/** Every value of each `remote.*`, `branch.*`, `push.*` and `botference.*` key, in git's order. */
export async function remoteSettings(repo: Repo): Promise<Map<string, string[]>> {
  const listed = await repo.lookUp(["config", "-z", "--get-regexp", "^(remote|branch|push|botference)\\."]);
  const settings = new Map<string, string[]>();
  for (const item of listed?.split("\0") ?? []) {
    const [key = "", value = ""] = item.split("\n");
    settings.set(key, [...(settings.get(key) ?? []), value]);
  }
  return settings;
}

/** Applies the first refspec that matches: `refs/heads/*:refs/remotes/o/*` maps `refs/heads/a` to `refs/remotes/o/a`. */
function mapped(refspecs: readonly string[], ref: string): string | undefined {
  for (const refspec of refspecs) {
    const [from = "", to = from] = refspec.replace(/^\+/, "").split(":");
    const [before = "", after] = from.split("*");
    if (after === undefined && (ref === from || ref === `refs/heads/${from}`)) return to;
    if (after !== undefined && ref.startsWith(before) && ref.endsWith(after)) {
      return to.replace("*", () => ref.slice(before.length, ref.length - after.length));
    }
  }
  return undefined;
}

function branchOf(ref: string | undefined): string | undefined {
  const name = ref?.replace(/^refs\/heads\//, "");
  return name && !name.startsWith("refs/") ? name : undefined;
}

/** The remote is `wanted`, else the branch's `pushRemote`, `remote.pushDefault`, the branch's `remote`, `origin`, or the only one. */
export async function chooseRemote(repo: Repo, session: SessionToPush, wanted?: string): Promise<Remote> {
  const settings = await remoteSettings(repo);
  const all = (key: string) => settings.get(key) ?? [];
  const last = (key: string) => all(key).at(-1);
  const names = [...settings.keys()].flatMap((key) => /^remote\.(.+)\.url$/.exec(key)?.[1] ?? []);
  const { branch } = session;
  const pulledFrom = last(`branch.${branch}.remote`);
  const only = names.length === 1 ? names[0] : undefined;
  // A remote that is named but missing is an error. It may be a private one, and the next in line may be public.
  const named = [wanted, last(`branch.${branch}.pushremote`), last("remote.pushdefault"), pulledFrom].find(
    (each) => each !== undefined && each !== ".",
  );
  const name = named ?? (names.includes("origin") ? "origin" : only);
  if (name === undefined || !names.includes(name)) throw noRemote(names, name);

  const on = (name: string, branch: string): Remote => {
    const tracking = mapped(all(`remote.${name}.fetch`), `refs/heads/${branch}`);
    const own = tracking?.startsWith("refs/remotes/") ? tracking : `refs/remotes/${name}/${branch}`;
    return { name, url: all(`remote.${name}.url`)[0] ?? "", address: name, branch, tracking: own };
  };
  const merge = branchOf(last(`branch.${branch}.merge`));
  const tracked = pulledFrom && merge && names.includes(pulledFrom) ? on(pulledFrom, merge) : undefined;
  const upstream =
    tracked && (merge === branch || (await isSessionBranch(repo, session, tracked))) ? tracked : undefined;

  let pushed = on(name, branchOf(mapped(all(`remote.${name}.push`), `refs/heads/${branch}`)) ?? branch);
  const mode = last("push.default");
  if (pushed.branch === branch && mode !== "current") {
    // After `git branch -m plan/export plan/v2`, a plain `git push` would refuse to choose between the two names. bf goes
    // on pushing to `plan/export`, which the pull request and the team have, until the user pushes `plan/v2` themselves.
    const former = upstream?.name === name ? upstream : on(name, session.usual);
    const follows = former === upstream && (mode === "upstream" || mode === "tracking");
    const keeps = async () => !(await findCommit(repo, pushed.tracking)) && isSessionBranch(repo, session, former);
    if (former.branch !== branch && (follows || (await keeps()))) pushed = former;
  }

  const elsewhere = upstream && (upstream.name !== name || upstream.branch !== pushed.branch);
  const source = elsewhere && (wanted === undefined || upstream.name === wanted) ? upstream : undefined;
  const [pushUrl = pushed.url, ...more] = all(`remote.${name}.pushurl`);
  if ([pushUrl, ...more].includes(pushed.url)) return { ...pushed, source };
  return { ...pushed, url: pushUrl, address: pushUrl, source: source ?? pushed };
}

/** Another branch on the same remote. */
export function branchOn(remote: Remote, branch: string): Remote {
  return { ...remote, branch, tracking: `refs/remotes/${remote.name}/${branch}`, source: undefined };
}

/** Whether a remote branch is the session's own. A planning branch may track `origin/main`, and must not be pushed there. */
async function isSessionBranch(
  repo: Repo,
  { name, base }: SessionToPush,
  { branch, tracking }: Remote,
): Promise<boolean> {
  const commit = await findCommit(repo, tracking);
  if (commit === undefined || branch === base || !(await sessionTree(repo, name, commit))) return false;
  return !(await defaultBranches(repo)).some((line) => line.branch === branch);
}

function noRemote(names: string[], wanted: string | undefined): BfError {
  if (names.length === 0) {
    return new BfError("no-remote", "This repository has no remote.", {
      hint: "Add one with `git remote add origin <url>`, then try again. The session is safe on its branch.",
    });
  }
  const hint = `Name ${listOf(names, "or")}, or choose for good with \`git config remote.pushDefault <name>\`.`;
  if (wanted === undefined) return new BfError("which-remote", "There are several remotes and no default.", { hint });
  // Anything but a plain name may be an address with a password in it.
  const called = /^[\w.-]{1,60}$/.test(wanted) ? `called ${wanted}` : "of that name";
  return new BfError("unknown-remote", `There is no remote ${called}.`, {
    hint: `Add it with \`git remote add\`, or name ${listOf(names, "or")}. Nothing was pushed.`,
  });
}
