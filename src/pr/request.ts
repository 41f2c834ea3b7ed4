// A remote's forge and repository, and what people have said on a pull request there.

import { usageError } from "../base/errors.ts";
import { bareName, listOf, oneLine } from "../base/text.ts";
import { chooseForge, type ForgeChoice } from "../forge/choose.ts";
import type { Feedback, Forge, Pull, PullSearch } from "../forge/forge.ts";
import { parseRemote } from "../forge/remote.ts";
import type { LocalState } from "../git/local.ts";
import { type Remote, remoteSettings } from "../git/route.ts";
import type { Context } from "../session/context.ts";
import type { Session } from "../transcript/session.ts";
import { type CommentComparison, compareComments } from "./comments.ts";

/**
 * Keys of the session's local state. `--admit` lets a stranger's comments reach a model on this machine, so that choice
 * must not travel to other clones in the log.
 */
const ADMITTED = "admitted";
const CHOSEN_REPO = "pull-repository";
/** As gh takes it: `owner/name`, with or without a host or the rest of a web address. */
const REPOSITORY = /^(?:https?:\/\/)?(?:([\w.:-]+)\/)?([\w-][\w.-]*\/(?!\.\.?\/?$)[\w.-]+?)(?:\.git)?\/?$/;

export interface ForgeRequest {
  forge: Forge;
  pull: Pull;
}

/**
 * The forge of a remote. Its URL is tried as written, and then as git's `insteadOf` rewrites it, since it may be an
 * alias such as `gh:owner/name`.
 */
export async function forgeFor(
  { repo, config, signal }: Context,
  remote: Pick<Remote, "url" | "address">,
): Promise<ForgeChoice> {
  const choose = (url: string) => chooseForge({ url, forges: config.forges, env: repo.env, signal });
  const written = await choose(remote.url);
  if (written.forge) return written;
  const url = await repo.query(["ls-remote", "--get-url", "--", remote.address]);
  const rewritten = url === remote.url ? written : await choose(url);
  return rewritten.forge ? rewritten : written;
}

/**
 * Where to look for the request. `repo` is the value of `--repo`. Without it, this is the repository that `--repo` last
 * named in this session, or else that of `gh repo set-default`.
 */
export async function searchFor(
  context: Context,
  { forge }: ForgeChoice,
  local: LocalState,
  repo: string | undefined,
): Promise<PullSearch> {
  if (repo !== undefined) {
    const [, host, into] = REPOSITORY.exec(repo) ?? [];
    if (forge && into && (host ?? forge.host).toLowerCase() === forge.host) return { into, only: true };
    const problem = forge ? `is not a repository on ${forge.host}` : "needs a remote on a forge that bf knows";
    throw usageError("bad-repo", `The value of --repo ${problem}.`, "Write it as `owner/name`, or leave it out.");
  }
  const kept = local.read<unknown>(CHOSEN_REPO);
  if (typeof kept === "string") return { into: kept };
  return { into: forge && (await ghDefault(context, forge)) };
}

/** Remembers the repository for later commands, if `--repo` named it. */
export function keepChosenRepo(local: LocalState, { into, only }: PullSearch): void {
  if (only) local.write(CHOSEN_REPO, into);
}

/**
 * The repository that `gh repo set-default` chose. gh stores it in git's config as `remote.<name>.gh-resolved`, whose
 * value is `base` for that remote's own repository, or else `owner/name`.
 */
async function ghDefault(context: Context, { host }: Forge): Promise<string | undefined> {
  const settings = await remoteSettings(context.repo);
  for (const [key, values] of settings) {
    const name = /^remote\.(.+)\.gh-resolved$/.exec(key)?.[1];
    const url = settings.get(`remote.${name}.url`)?.[0];
    if (name === undefined || url === undefined) continue;
    const { forge } = await forgeFor(context, { url, address: name });
    if (forge?.host !== host) continue;
    const value = values.at(-1) ?? "";
    return value === "base" ? (await forge.repository()).name : REPOSITORY.exec(value)?.[2];
  }
  return undefined;
}

/**
 * The remote, or if it is a fork, the repository `name` that its request is on. The parent's URL is the fork's, with one
 * `owner/name` in place of the other.
 */
export async function repositoryBeside(
  { remote, choice }: { remote: Remote; choice: ForgeChoice },
  name: string | null,
) {
  const own = parseRemote(remote.url)?.repository ?? "";
  const at = remote.url.lastIndexOf(own);
  if (name === null || own === "" || name === (await choice.forge?.repository())?.name) return remote;
  const url = remote.url.slice(0, at) + name + remote.url.slice(at + own.length);
  return { ...remote, url, address: url };
}

interface RequestReading {
  feedback: Feedback;
  /** The logins that `--admit` has let in, in lower case. The user's own comments count without being here. */
  admitted: Set<string>;
  /** Takes the session as an argument, since the caller may first have to wait for its lock. */
  compareWith(session: Session): Promise<CommentComparison>;
}

/** `admit` names more people whose comments count. `keepAdmitted` makes that last. */
export async function readRequest(
  { forge, pull }: ForgeRequest,
  local: LocalState,
  admit: string[] = [],
): Promise<RequestReading> {
  const feedback = await forge.feedback(pull);
  const logins = [...new Set(feedback.comments.map(({ login }) => login))];
  // `--admit` takes a bot's login with or without `[bot]`, which a shell may not let through unquoted, or its alias. If
  // a person has exactly that login, the person is meant.
  const loginFor = (name: string) => {
    const called = (known: string | undefined) => known?.toLowerCase() === name;
    const bot = feedback.comments.find(({ login, alias }) => called(alias) || called(login.replace(/\[bot\]$/, "")));
    return (logins.find(called) ?? bot?.login)?.toLowerCase();
  };
  const named = admit.map((typed) => {
    const login = loginFor(bareName(typed.trim()));
    if (login !== undefined) return login;
    const others = logins.length > 0 ? `There are comments by ${listOf(logins)}.` : "It has no comments.";
    const message = `Nobody called "${oneLine(typed, 60)}" has commented on the pull request.`;
    throw usageError("unknown-login", message, `${others} No comment was brought in.`);
  });
  const kept = local.read<unknown>(ADMITTED);
  const admitted = new Set([...(Array.isArray(kept) ? kept.map(String) : []), ...named]);
  const me = await forge.whoAmI();
  const trusted = new Set([...admitted, ...(me ? [me.toLowerCase()] : [])]);
  return { feedback, admitted, compareWith: (session) => compareComments(session, pull, feedback.comments, trusted) };
}

export function keepAdmitted(local: LocalState, { admitted }: RequestReading): void {
  local.write(ADMITTED, [...admitted]);
}

/** The `pull` field of every `bf pr` document. */
export function pullJson({ repository, number, url, state, draft, title }: Pull) {
  return { repository, number, url, state, draft, title };
}
