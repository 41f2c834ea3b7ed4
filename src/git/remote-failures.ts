import { unescape as decodeUrl } from "node:querystring";
import { BfError, interruption } from "../base/errors.ts";
import { oneLine, shellWord } from "../base/text.ts";
import { maskText } from "../transcript/secrets/mask.ts";
import { gitFailure } from "./failures.ts";
import type { Repo } from "./repo.ts";
import type { GitResult } from "./run.ts";

const DENIED =
  /Authentication failed|could not read (Username|Password)|Permission denied \(|Permission to .{1,300} denied|Access denied|returned error: 40[13]|Host key verification failed/i;
const NOT_FOUND = /does not appear to be a git repository|repository (.{1,2000} )?not found|returned error: 404/i;
const UNREACHABLE =
  /unable to (access|connect|look up)|Could not (resolve|read from remote)|Connection |hung up|early EOF/i;
const NOISE =
  /^(hint:|To |Done$|error: failed to push|remote:\s*$|Please make sure you have|and the repository exists)/;
const MOST_LINES = 30;
const RULES =
  "If it has rules for commit messages, set `commit_prefix` or `commit_signoff` in .botference/config.yml: the next push rewords bf's commits.";
const SAFE = "Nothing was lost: the session is safe on its branch.";

/** Explains a failed `ls-remote`, `fetch` or `push`. */
export async function remoteFailure(repo: Repo, remote: string, ran: GitResult, pushing: boolean): Promise<BfError> {
  if (ran.interrupted) {
    return interruption(`Interrupted while talking to ${remote}.`, `Run the command again. ${SAFE}`);
  }
  const verdict = /^!\t\S+\t(.*)$/m.exec(ran.stdout)?.[1];
  const text = await withoutCredentials(repo, remote, [ran.stderr, verdict ?? ""].join("\n").slice(-20_000));
  // `verdict` is git's own `! <ref> [remote rejected]` line. It is printed only after the pre-push hook has passed, so
  // without it, all of stdout is the hook's.
  const hook =
    pushing && verdict === undefined ? await withoutCredentials(repo, remote, ran.stdout.slice(-20_000)) : "";
  const local = gitFailure([], text.replace(/^remote:.*$/gm, ""));
  if (local.code !== "git-failed" && verdict === undefined && hook.trim() === "") return local;

  const said = [...hook.split(/[\r\n]+/), ...text.split(/[\r\n]+/).filter((line) => !NOISE.test(line))]
    .filter((line) => line.trim() !== "")
    .slice(-MOST_LINES)
    .map((line) => `\n  ${oneLine(line, 300)}`)
    .join("");
  const failure = (code: string, what: string, next: string) =>
    new BfError(code, `${what}${said && ` git said:${said}`}`, {
      hint: `${next}, then try again. ${code === "push-declined" ? `${RULES} ` : ""}${SAFE}`,
    });
  const check = `\`git ls-remote ${shellWord(remote)}\``;
  if (verdict !== undefined) return failure("push-declined", `${remote} declined the push.`, "Do what it asks");
  if (DENIED.test(text)) {
    const next = `Log in to it as for any \`git ${pushing ? "push" : "fetch"}\`, with an account that has access`;
    return failure("remote-denied", `${remote} did not let you in.`, next);
  }
  if (NOT_FOUND.test(text)) {
    const next = "Check its address with `git remote -v`, and that you have access";
    return failure("remote-missing", `There is no repository at the address of ${remote}.`, next);
  }
  if (UNREACHABLE.test(text)) {
    return failure("remote-unreachable", `Cannot reach ${remote}.`, `Check your connection with ${check}`);
  }
  if (!pushing) return failure("fetch-failed", `Cannot fetch from ${remote}.`, `Check it with ${check}`);
  return failure("push-declined", `The push to ${remote} was stopped.`, "Fix what git or your pre-push hook reports");
}

/** Git hides some of an address's credentials, but not a token that stands as the user or in the query. */
async function withoutCredentials(repo: Repo, remote: string, text: string): Promise<string> {
  const asked = [[], ["--push"]].map((flags) => repo.tryGit(["remote", "get-url", "--all", ...flags, "--", remote]));
  const urls = (await Promise.all(asked)).flatMap(({ stdout }) => stdout.split("\n"));
  const secrets = urls
    .flatMap((url) => [
      ...(/^[\w+.:-]+:\/\/(.*)@/.exec(url)?.[1]?.split(/[:@/?#]/) ?? []),
      ...(/\?(.*)/.exec(url)?.[1]?.split(/[&=]/) ?? []),
    ])
    .flatMap((secret) => [secret, decodeUrl(secret)])
    .filter((secret) => secret.length > 3)
    .sort((a, b) => b.length - a.length);
  const bare = text.replace(/:\/\/[^\s/]{1,2000}@/g, "://");
  return maskText(secrets.reduce((rest, secret) => rest.replaceAll(secret, "***"), bare)).text;
}
