// What the two REST APIs have in common: reading an answer, and explaining a refusal.

import { setTimeout as delay } from "node:timers/promises";
import * as v from "valibot";
import { attempt, BfError, tolerate } from "../base/errors.ts";
import { oneLine, plural } from "../base/text.ts";

/** What every request to a forge is made with. */
export interface CallOptions {
  env: NodeJS.ProcessEnv;
  /** Ends the running request or wait. The call then rejects with the signal's reason. */
  signal?: AbortSignal;
  /** For one request, in milliseconds. */
  timeout?: number;
  /** Replaces the wait between requests, for tests. */
  sleep?: (milliseconds: number) => Promise<void>;
}

export interface HttpRequest {
  method?: "POST" | "PATCH";
  /** Below the API's root, with no leading slash. */
  path: string;
  body?: unknown;
}

export interface HttpResponse {
  status: number;
  headers: Headers;
  text: string;
}

export interface Transport {
  host: string;
  /** How to log in, and how to get more rights. */
  hints: { login: string; permission: string };
  send(call: HttpRequest): Promise<HttpResponse>;
}

/** Checks a forge's JSON, and gives a `T`. */
export type Schema<T> = v.GenericSchema<unknown, T>;

export const TIMEOUT = 30_000;
export const LARGEST_ANSWER = 64_000_000;
/** The most pages of one list that are read, in case a server keeps offering another. */
export const MOST_PAGES = 1000;
export const RETRY = "Nothing was lost: run the same command again";

export async function waitFor({ sleep, signal }: CallOptions, milliseconds: number): Promise<void> {
  await (sleep?.(milliseconds) ?? delay(milliseconds, undefined, { signal })).catch(() => {});
  signal?.throwIfAborted();
}

export function unreachable(host: string, reason: string): BfError {
  return new BfError("forge-down", `${host} is not answering: ${oneLine(reason)}.`, {
    hint: `Check the server and your connection. ${RETRY} when it is back.`,
  });
}

export function unexpectedAnswer(host: string, what: string): BfError {
  return new BfError("forge-answer", `${host} answered with ${what}.`, {
    hint: "Check the remote's URL, `forges` in your own config, and any proxy or sign-in page between. Nothing was lost.",
  });
}

export function rateLimited(host: string, headers: Headers): BfError {
  const after = headers.get("retry-after") ?? "";
  const reset = headers.get("x-ratelimit-remaining") === "0" ? Number(headers.get("x-ratelimit-reset")) * 1000 : 0;
  const seconds = /^\d+$/.test(after) ? Number(after) : ((Date.parse(after) || reset) - Date.now()) / 1000;
  const minutes = seconds > 60 ? Math.ceil(seconds / 60) : 1;
  return new BfError("forge-rate-limit", `The rate limit of ${host} is used up.`, {
    hint: `${RETRY} in ${plural(minutes, "minute")}.`,
  });
}

export function jsonOf({ text }: HttpResponse): unknown {
  return attempt(() => JSON.parse(text));
}

const WithMessage = v.object({ message: v.string() });
const Refusal = v.object({ ...WithMessage.entries, errors: v.fallback(v.array(v.unknown()), []) });

/** The forge's own words for a refusal. */
function reasonOf(answer: HttpResponse): string {
  const refusal = v.safeParse(Refusal, jsonOf(answer));
  if (!refusal.success) return `HTTP ${answer.status}`;
  const details = refusal.output.errors.map((error) => (v.is(WithMessage, error) ? error.message : error));
  const words = [refusal.output.message, ...details].filter((part) => part && typeof part === "string");
  return oneLine(words.join(": "), 300).replace(/\.$/, "") || `HTTP ${answer.status}`;
}

function refusal({ host, hints }: Transport, doing: string, answer: HttpResponse): BfError {
  const { status, headers } = answer;
  const reason = reasonOf(answer);
  const spent = headers.get("x-ratelimit-remaining") === "0" || headers.has("retry-after");
  const slowDown = /rate limit|submitted too quickly/i.test(reason);
  if (status === 429 || (status === 403 && spent) || ((status === 403 || status === 422) && slowDown)) {
    return rateLimited(host, headers);
  }
  if (status >= 500) return unreachable(host, reason);
  if (status === 401) return new BfError("forge-login", `${host} refused the login: ${reason}.`, { hint: hints.login });
  if (status === 403) {
    return new BfError("forge-permission", `${host} does not let you ${doing}: ${reason}.`, { hint: hints.permission });
  }
  if (status === 404) {
    return new BfError("forge-not-found", `Cannot ${doing}: ${host} found nothing (${reason}).`, {
      hint: `Check the remote's URL. A private repository looks the same to an account without access. ${hints.permission}`,
    });
  }
  return new BfError("forge-refused", `${host} refused to ${doing}: ${reason}.`, {
    hint: `${RETRY} once that is put right.`,
  });
}

/** Calls through a `Transport`, and checks each answer against a schema. `doing` is for errors: "read the comments", say. */
export class Api {
  readonly host: string;
  readonly #transport: Transport;

  constructor(transport: Transport) {
    this.host = transport.host;
    this.#transport = transport;
  }

  async call<T>(doing: string, request: HttpRequest, schema: Schema<T>): Promise<{ data: T; headers: Headers }> {
    const answer = await this.#transport.send(request);
    if (answer.status >= 300) throw refusal(this.#transport, doing, answer);
    const json = jsonOf(answer);
    if (json === undefined) throw unexpectedAnswer(this.host, "something other than JSON");
    const parsed = v.safeParse(schema, json, { abortEarly: true });
    if (parsed.success) return { data: parsed.output, headers: answer.headers };
    const field = oneLine(v.getDotPath(parsed.issues[0]) ?? "the top");
    throw unexpectedAnswer(this.host, `JSON that its API does not describe (at ${field})`);
  }

  async get<T>(doing: string, path: string, schema: Schema<T>): Promise<T> {
    return (await this.call(doing, { path }, schema)).data;
  }

  /** As `get`, but undefined if the forge answers 404. */
  find<T>(doing: string, path: string, schema: Schema<T>): Promise<T | undefined> {
    return this.get(doing, path, schema).catch(tolerate("forge-not-found"));
  }

  async post<T>(doing: string, path: string, body: object, schema: Schema<T>): Promise<T> {
    return (await this.call(doing, { method: "POST", path, body }, schema)).data;
  }
}

/** Wraps `load`, so that it is called once for each set of arguments. A failure is not cached. */
export function memoized<Args extends (string | number)[], T>(load: (...args: Args) => Promise<T>) {
  const known = new Map<string, T>();
  return async (...args: Args): Promise<T> => {
    const key = JSON.stringify(args);
    if (!known.has(key)) known.set(key, await load(...args));
    return known.get(key) as T;
  };
}

/** A branch or file name as part of a URL, even one inside a Markdown link. */
export function urlPath(path: string): string {
  return encodeURIComponent(path.toWellFormed())
    .replaceAll("%2F", "/")
    .replace(/[()'!*]/g, (char) => `%${char.charCodeAt(0).toString(16).toUpperCase()}`);
}
