// Requests to Gitea and Forgejo. The token goes in one header, to one origin.
import { getStreamAsBuffer, MaxBufferError } from "get-stream";
import * as v from "valibot";
import { BfError, errnoOf, messageOf } from "../../base/errors.ts";
import {
  type CallOptions,
  type HttpRequest,
  type HttpResponse,
  jsonOf,
  LARGEST_ANSWER,
  TIMEOUT,
  type Transport,
  unexpectedAnswer,
  unreachable,
} from "../api.ts";

const MOST_REDIRECTS = 3;

async function exchange(
  url: URL,
  init: RequestInit,
  { signal, timeout = TIMEOUT }: CallOptions,
): Promise<HttpResponse> {
  const deadline = AbortSignal.timeout(timeout);
  try {
    const either = AbortSignal.any(signal ? [signal, deadline] : [deadline]);
    const response = await fetch(url, { ...init, redirect: "manual", signal: either });
    const body = response.body && (await getStreamAsBuffer(response.body, { maxBuffer: LARGEST_ANSWER }));
    return { status: response.status, headers: response.headers, text: body?.toString() ?? "" };
  } catch (error) {
    signal?.throwIfAborted();
    if (error instanceof MaxBufferError) throw unexpectedAnswer(url.host, "more than any page of its API holds");
    if (deadline.aborted) throw unreachable(url.host, `no answer in ${timeout / 1000} s`);
    const cause = (error as Error).cause ?? error;
    throw unreachable(url.host, messageOf(cause) || (errnoOf(cause) ?? "the connection failed"));
  }
}

const Greeting = v.union([
  v.object({ version: v.string() }),
  v.object({ message: v.pipe(v.string(), v.startsWith("Only signed in user")) }),
]);

/** Asks with no token. Any server can give this answer, so it is no reason to trust one. */
export async function answersLikeGitea(site: string, options: CallOptions): Promise<boolean> {
  return v.is(Greeting, jsonOf(await exchange(new URL(`${site}/api/v1/version`), {}, options)));
}

export function giteaTransport(site: string, options: CallOptions): Transport {
  const { host, origin } = new URL(site);
  const token = options.env.GITEA_TOKEN?.trim() ?? "";
  const scopes = "the scopes write:repository, write:issue, read:user and read:organization";
  const login = `Make a token with ${scopes} at ${site}/user/settings/applications, and set GITEA_TOKEN to it. Nothing was lost.`;

  async function send({ method, path, body }: HttpRequest): Promise<HttpResponse> {
    // Checked here, because fetch's own error for a header that it cannot send would print the token.
    if (!/^[!-~]+$/.test(token)) {
      const problem = token ? "holds characters that no token has" : "is not set";
      throw new BfError("forge-login", `GITEA_TOKEN ${problem}, and ${host} needs it.`, { hint: login });
    }
    const headers = { authorization: `token ${token}`, accept: "application/json", "content-type": "application/json" };
    let url = new URL(`${site}/api/v1/${path}`);
    for (let hops = 0; ; hops++) {
      const answer = await exchange(url, { method, headers, body: JSON.stringify(body) }, options);
      if (answer.status < 300) return answer;
      // Gitea repeats a token that it does not know in its refusal.
      if (answer.status >= 400) return { ...answer, text: answer.text.replaceAll(token, "[GITEA_TOKEN]") };
      // A renamed repository redirects within the site.
      const next = URL.parse(answer.headers.get("location") ?? "", url.href);
      if (method || next?.origin !== origin || next.username || next.password || hops === MOST_REDIRECTS) {
        throw unexpectedAnswer(host, "a redirect that the token must not follow");
      }
      url = next;
    }
  }

  const permission = `Check that the account of GITEA_TOKEN has access, and that the token has ${scopes}. Nothing was lost.`;
  return { host, hints: { login, permission }, send };
}
