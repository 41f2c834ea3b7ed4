// Requests to GitHub, through the user's `gh`. The token stays with gh: `bf` never sees it.
import { execa } from "execa";
import { BfError } from "../../base/errors.ts";
import {
  type CallOptions,
  type HttpResponse,
  LARGEST_ANSWER,
  TIMEOUT,
  type Transport,
  unexpectedAnswer,
  unreachable,
  waitFor,
} from "../api.ts";

const ENTERPRISE_TOKENS = ["GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN"];
const TOKENS = ["GH_TOKEN", "GITHUB_TOKEN", ...ENTERPRISE_TOKENS];
/** These would log requests, or dress the output for a terminal. */
const NOISE = ["GH_DEBUG", "DEBUG", "GH_FORCE_TTY", "CLICOLOR_FORCE"];
const NEEDS_LOGIN = 4;
/** GitHub allows 80 new comments a minute, and asks for a second between writes. */
const BETWEEN_WRITES = 1000;

function runOptions({ env, signal, timeout = TIMEOUT }: CallOptions, host: string, hidden: string[]) {
  const dropped = new Set([...hidden, ...NOISE, "GITEA_TOKEN"]);
  const kept = Object.fromEntries(Object.entries(env).filter(([name]) => !dropped.has(name)));
  return {
    env: { ...kept, GH_HOST: host, GH_PROMPT_DISABLED: "1", GH_NO_UPDATE_NOTIFIER: "1", NO_COLOR: "1" },
    extendEnv: false,
    reject: false,
    timeout,
    cancelSignal: signal,
    maxBuffer: LARGEST_ANSWER,
  } as const;
}

/**
 * Whether gh is logged in to this host, or GH_HOST names it. It makes no request. A token in the environment does not
 * count by itself, because gh would offer that to any host at all.
 */
export async function ghKnows(host: string, callOptions: CallOptions): Promise<boolean> {
  if (callOptions.env.GH_HOST?.toLowerCase() === host) return true;
  // An older gh, such as Debian 12's, ignores GH_HOST here, and would answer for github.com.
  const run = await execa("gh", ["auth", "token", `--hostname=${host}`], {
    ...runOptions(callOptions, host, TOKENS),
    stdio: "ignore",
  });
  callOptions.signal?.throwIfAborted();
  return !run.failed;
}

/** Reads what `gh api --include` prints: a status line, the headers, an empty line and the body. */
function answerOf(output: string): HttpResponse | undefined {
  const status = /^HTTP\/\S+ (\d{3})/.exec(output)?.[1];
  if (!status) return undefined;
  const gap = /\r?\n\r?\n/.exec(output);
  const headers = new Headers();
  for (const line of output.slice(0, gap?.index).split(/\r?\n/)) {
    const [, name, value] = /^([\w-]+): ([ -~]*)$/.exec(line) ?? [];
    if (name && value) headers.append(name, value);
  }
  return { status: Number(status), headers, text: gap ? output.slice(gap.index + gap[0].length) : "" };
}

export function ghTransport(host: string, callOptions: CallOptions): Transport {
  const login = `Log in with \`gh auth login --hostname ${host}\`. Nothing was lost.`;
  const tokenHost = callOptions.env.GH_HOST?.toLowerCase() || host;
  const options = runOptions(callOptions, host, tokenHost === host ? [] : ENTERPRISE_TOKENS);
  let hasWritten = false;
  return {
    host,
    hints: { login, permission: "See which account and scopes are in use with `gh auth status`. Nothing was lost." },
    async send({ method = "GET", path, body }) {
      const isWrite = method !== "GET" && path !== "graphql";
      if (isWrite && hasWritten) await waitFor(callOptions, BETWEEN_WRITES);
      hasWritten ||= isWrite;
      const args = ["api", "--include", "--method", method, "--header", "Accept: application/vnd.github+json", path];
      if (body !== undefined) args.push("--input", "-");
      const run = await execa("gh", args, { ...options, input: JSON.stringify(body) ?? "" });
      callOptions.signal?.throwIfAborted();
      if (run.code === "ENOENT" || run.code === "EACCES") {
        throw new BfError("no-gh", "Pull requests on GitHub need the GitHub CLI, and `gh` is not on the PATH.", {
          hint: `Install it from https://cli.github.com. ${login}`,
        });
      }
      if (run.timedOut) throw unreachable(host, `no answer in ${options.timeout / 1000} s`);
      if (run.isMaxBuffer) throw unexpectedAnswer(host, "more than any page of its API holds");
      const answer = answerOf(run.stdout);
      if (answer) return answer;
      if (run.exitCode === NEEDS_LOGIN) {
        throw new BfError("forge-login", `gh is not logged in to ${host}.`, { hint: login });
      }
      throw unreachable(host, `gh says "${run.stderr.trim() || "nothing"}"`);
    },
  };
}
