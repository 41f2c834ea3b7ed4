import { stripVTControlCharacters } from "node:util";
import { messageOf } from "../base/errors.ts";
import { bf } from "../base/hints.ts";
import { oneLine } from "../base/text.ts";
import type { Failure, FailureKind } from "./agent.ts";
import { installCommand, isOlder, type Source, updateCommand } from "./versions.ts";

/** How a CLI is spoken of in messages. */
export interface Product extends Source {
  name: string;
  title: string;
  loginHint: string;
}

/** Replaces the usual wording of a `FailureKind`. A `cause` follows the CLI's title, as in `Codex` + `cannot use this model`. */
export type Wording = { cause?: string; remedy?: string };

/** Ends a turn from wherever its cause is understood. `detail` may be the CLI's own words. */
export class TurnFailure extends Error {
  readonly kind: FailureKind;
  readonly instead: Wording;

  constructor(kind: FailureKind, detail = "", instead: Wording = {}) {
    super(detail);
    this.kind = kind;
    this.instead = instead;
  }
}

/** The failure of a CLI that bf does not start, as in `Codex` + `was not started, since` + `why`. */
export function notStarted(why: string, remedy?: string, detail = ""): TurnFailure {
  return new TurnFailure("blocked", detail, { cause: `was not started, since ${why}`, remedy });
}

export function asFailure(error: unknown): TurnFailure {
  return error instanceof TurnFailure ? error : new TurnFailure("crash", messageOf(error));
}

/** Undefined if the version is supported, or is not known. */
export function tooOld(version: string | undefined, oldest: string): TurnFailure | undefined {
  if (version === undefined || !isOlder(version, oldest)) return undefined;
  return new TurnFailure("too-old", "", { cause: `${version} is too old, since bf needs ${oldest} or later` });
}

function wording(product: Product, path: string): Record<FailureKind, [string, string]> {
  const { name, title, loginHint } = product;
  return {
    "not-installed": ["is not installed", `Install it with \`${installCommand(product)}\`.`],
    "not-logged-in": ["is not logged in, or its key was refused", loginHint],
    "usage-limit": ["has reached its usage limit", "Wait for the limit to reset, or go on with another seat."],
    "no-credit": ["has no credit left", "Add credit to the account, or log in with a subscription."],
    "rate-limit": ["is being rate limited", "Wait a minute."],
    server: ["got an error from its provider", "Wait a few minutes, and check the provider's status page."],
    network: ["cannot reach its provider", "Check your connection and any proxy settings."],
    "context-overflow": ["has run out of context", `Give the seat a fresh chat with ${bf("relay")}, or send less.`],
    "chat-missing": ["cannot open this seat's native chat", `Give the seat a fresh chat with ${bf("relay")}.`],
    "chat-busy": ["has this seat's native chat open elsewhere", `Close the other ${title} that is using it.`],
    refused: [
      "had its request refused by the provider",
      "Check the seat's model and effort, and any image in the message.",
    ],
    blocked: ["was not started", `Check it with ${bf("doctor")}.`],
    "too-old": ["does not know an option that bf needs", `Update it with \`${updateCommand(product, path)}\`.`],
    "too-large": ["went past a size limit", "Ask for a shorter answer."],
    empty: ["replied with nothing", "Try again, or put the question another way."],
    timeout: ["did not finish in time", "Try again, or raise the timeout in the config."],
    interrupted: ["was interrupted", "Nothing needs mending."],
    crash: ["failed", `Check it with ${bf("doctor")}, or run \`${name}\` by itself to see what is wrong.`],
  };
}

/** `path` is the executable's, if it is installed. */
export function describeFailure(product: Product, { kind, message, instead }: TurnFailure, path = ""): Failure {
  const [cause, remedy] = wording(product, path)[kind];
  const detail = oneLine(message, 300).replace(/\.$/, "");
  return {
    kind,
    message: `${product.title} ${instead.cause ?? cause}${detail ? `: ${detail}` : ""}.`,
    remedy: instead.remedy ?? remedy,
  };
}

const OUT_OF_CREDITS: Wording = {
  cause: "has used up its plan and its usage credits",
  remedy: "Add usage credits, wait for the plan's limit to reset, or go on with another seat.",
};
const SPENDING_CAP: Wording = {
  cause: "has reached a limit on spending",
  remedy: "Raise the limit, or ask the account's administrator to, or go on with another seat.",
};
const NOT_IN_PLAN: Wording = {
  cause: "is not covered by this account's plan",
  remedy: "Upgrade the plan or ask its administrator, or give the seat a model that the plan includes.",
};
export const NO_ACCESS: Wording = {
  cause: "was denied access by its provider",
  remedy: "Ask the account's administrator or the provider for access, or log in with another account.",
};
export const NO_SUCH_MODEL: Wording = {
  cause: "cannot use this model",
  remedy: "Give the seat a model that your account has.",
};
const FLAGGED: Wording = {
  cause: "was stopped by its provider's safeguards",
  get remedy() {
    return `Put the message another way, in a fresh chat from ${bf("relay")}.`;
  },
};
const UNTRUSTED: Wording = { remedy: "Have the CLI trust your proxy's certificate, or check the proxy settings." };

/**
 * The CLIs' own wording, since their error codes are too coarse to choose a remedy by. The first match wins, so that a
 * spent allowance is not taken for the 429 that carries it.
 */
const SIGNS: [FailureKind, RegExp, Wording?][] = [
  [
    "too-old",
    /unknown (option|argument)|unexpected argument|unrecognized subcommand|unknown feature flag|allowed choices are/i,
  ],
  ["too-old", /requires a newer version|version .{0,40}(too old|no longer supported)/i, { cause: "is too old" }],
  ["chat-missing", /no rollout found|no conversation found|(thread|session) not found|missing source rollout/i],
  ["chat-missing", /error resuming session/i],
  ["chat-busy", /already has an active writer|session .{0,60}(already in use|is running)/i],
  ["context-overflow", /ran out of room|(prompt|input) is too long|context.(window|length).(exceeded|limit)/i],
  ["context-overflow", /exceeds? (the )?context|maximum context length|exceeds the maximum number of tokens/i],
  ["rate-limit", /not your usage limit|(hit|reached) your .{0,30}rate limit/i],
  ["usage-limit", /out of (usage credits|extra usage)/i, OUT_OF_CREDITS],
  [
    "usage-limit",
    /spend(ing)? (cap|limit)|specified .{0,20}usage limits|limit is set to|allocation has been disabled/i,
    SPENDING_CAP,
  ],
  [
    "no-credit",
    /seat type doesn.t include|(requires|required for) usage credits|usage credits (are )?required/i,
    NOT_IN_PLAN,
  ],
  ["no-credit", /with your ChatGPT plan, upgrade/i, NOT_IN_PLAN],
  ["no-credit", /(org|workspace) is out of/i, { remedy: "Add funds, or ask the account's administrator to." }],
  ["no-credit", /quota exceeded|insufficient.quota|credit balance|out of credits|status:? 402/i],
  ["usage-limit", /usage.limit|(hit|reached) your .{0,60}(limit|budget|cap)|(weekly|session|hour) limit/i],
  [
    "not-logged-in",
    /disabled (for your )?org|organization (has (been )?disabled|doesn.t allow)|status:? 403/i,
    NO_ACCESS,
  ],
  ["not-logged-in", /status:? 401|unauthorized|not logged in|(log|sign) in again|missing environment variable/i],
  ["not-logged-in", /API key (not valid|is missing|expired)|set an auth method|manual authorization is required/i],
  ["not-logged-in", /must specify the \w+ environment variable|update your environment and try again/i],
  ["crash", /models\/\S+ is not found|requested entity was not found/i, NO_SUCH_MODEL],
  ["empty", /model returned an empty response/i],
  [
    "crash",
    /model.not.found|model .{0,80}(does not exist|is not supported)|issue with the selected model/i,
    NO_SUCH_MODEL,
  ],
  ["crash", /(safeguards|was|been) flagged|usage polic|invalid_prompt|cyber_policy|response was blocked/i, FLAGGED],
  ["rate-limit", /status:? 429|rate.limit|too many requests/i],
  ["server", /model is at capacity/i, { remedy: "Wait a few minutes, or give the seat another model." }],
  ["server", /status:? 5\d\d|high (demand|load)|overloaded|at capacity|capacity is unavailable|internal server error/i],
  ["network", /(self.signed|SSL) certificate|certificate verif|invalid peer certificate/i, UNTRUSTED],
  [
    "network",
    /connection (error|failed|refused|lost|dropped)|unable to connect|error sending request|waiting for network/i,
  ],
  ["network", /\bE(CONN[A-Z]+|NOTFOUND|TIMEDOUT|AI_AGAIN)\b|stream disconnected|request timed out/i],
  ["network", /fetch failed|^terminated$|cannot connect to API/i],
  // Codex reports a 400 as the bare body of the response.
  ["refused", /^\s*\{\s*"|(status|API Error):? 4(00|13|22)|bad request|invalid_request_error|request too large/i],
];

/** Reads a failure from a CLI's error text. Never given a model's reply. */
export function failureIn(text: string): TurnFailure | undefined {
  const start = text.slice(0, 4000);
  const [kind, , instead] = SIGNS.find(([, sign]) => sign.test(start)) ?? [];
  return kind && new TurnFailure(kind, text, instead);
}

/** The failure of a CLI that ended without an event to say why. Successful runs log to stderr too. */
export function failureFromStderr(stderr: string, how: string): TurnFailure {
  const lines = stripVTControlCharacters(stderr)
    .split("\n")
    .filter((line) => line.trim() && !/^warning\b|^timestamp=\S+ level=(INFO|WARN) /i.test(line));
  const errors = lines.filter((line) => /^error\b/i.test(line));
  for (const line of errors.length > 0 ? errors : lines.slice(-1)) {
    const failure = failureIn(line);
    if (failure) return failure;
  }
  const last = errors.at(-1);
  const detail = last ? lines.slice(lines.lastIndexOf(last)) : lines.slice(-3);
  return new TurnFailure("crash", detail.join(" "), { cause: `${how} without finishing` });
}
