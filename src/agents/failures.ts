import { oneLine } from "../base/text.ts";
import type { Failure, FailureKind } from "./agent.ts";

/** How a CLI is spoken of in messages. */
export interface Product {
  name: string;
  title: string;
  installHint: string;
  loginHint: string;
}

/** Ends a turn from wherever its cause is understood. `detail` may be the CLI's own words. */
export class TurnFailure extends Error {
  readonly kind: FailureKind;
  readonly instead: { cause?: string; remedy?: string };

  constructor(kind: FailureKind, detail = "", instead: TurnFailure["instead"] = {}) {
    super(detail);
    this.kind = kind;
    this.instead = instead;
  }
}

function wording({ name, title, installHint, loginHint }: Product): Record<FailureKind, [string, string]> {
  return {
    "not-installed": ["is not installed", `Install it with \`${installHint}\`.`],
    "not-logged-in": ["is not logged in, or its key was refused", loginHint],
    "usage-limit": ["has reached its usage limit", "Wait for the limit to reset, or go on with another seat."],
    "no-credit": ["has no credit left", "Add credit to the account, or log in with a subscription."],
    "rate-limit": ["is being rate limited", "Wait a minute."],
    server: ["got an error from its provider", "Wait a few minutes, and check the provider's status page."],
    network: ["cannot reach its provider", "Check your connection and any proxy settings."],
    "context-overflow": ["has run out of context", "Give the seat a fresh chat with `bf relay`, or send less."],
    "chat-missing": ["cannot open this seat's native chat", "Give the seat a fresh chat with `bf relay`."],
    "chat-busy": ["has this seat's native chat open elsewhere", `Close the other ${title} that is using it.`],
    "too-old": ["does not know an option that bf needs", `Update it with \`${installHint}\`.`],
    "too-large": ["went past a size limit", "Ask for a shorter answer."],
    empty: ["replied with nothing", "Try again, or put the question another way."],
    timeout: ["did not finish in time", "Try again, or raise the timeout in the config."],
    interrupted: ["was interrupted", "Nothing needs mending."],
    crash: ["failed", `Check it with \`bf doctor\`, or run \`${name}\` by itself to see what is wrong.`],
  };
}

export function describeFailure(product: Product, { kind, message, instead }: TurnFailure): Failure {
  const [cause, remedy] = wording(product)[kind];
  const detail = oneLine(message, 300).replace(/\.$/, "");
  return {
    kind,
    message: `${product.title} ${instead.cause ?? cause}${detail ? `: ${detail}` : ""}.`,
    remedy: instead.remedy ?? remedy,
  };
}

/** The first match wins, so that a spent allowance is not taken for the 429 that carries it. */
const SIGNS: [FailureKind, RegExp][] = [
  ["too-old", /unknown option|unexpected argument|unrecognized subcommand|unknown feature flag|allowed choices are/i],
  ["chat-missing", /no rollout found|no conversation found|(thread|session) not found|missing source rollout/i],
  ["chat-busy", /already has an active writer|session .{0,60}(already in use|is running)/i],
  ["context-overflow", /ran out of room|prompt is too long|context.(window|length).exceeded|exceeds the context/i],
  ["no-credit", /quota exceeded|insufficient.quota|credit balance|out of credits|status:? 402/i],
  ["usage-limit", /usage.limit|(hit|reached) your .{0,30}limit|(weekly|session|hour) limit/i],
  ["not-logged-in", /status:? 401|unauthorized|not logged in|(log|sign) in again|missing environment variable/i],
  ["rate-limit", /status:? 429|rate.limit|too many requests/i],
  ["server", /status:? 5\d\d|high demand|overloaded|at capacity|internal server error/i],
  ["network", /connection (error|failed|refused)|unable to connect|error sending request|waiting for network/i],
  ["network", /\bE(CONN[A-Z]+|NOTFOUND|TIMEDOUT|AI_AGAIN)\b|stream disconnected|request timed out/i],
];

/** Reads the kind of failure from a CLI's error text. Never given a model's reply. */
export function kindOf(text: string): FailureKind | undefined {
  const start = text.slice(0, 4000);
  return SIGNS.find(([, sign]) => sign.test(start))?.[0];
}

/** The failure of a CLI that ended without an event to say why. Successful runs log to stderr too. */
export function failureFromStderr(stderr: string, how: string): TurnFailure {
  const lines = stderr.split("\n").filter((line) => line.trim() && !/^warning\b/i.test(line));
  const errors = lines.filter((line) => /^error\b/i.test(line));
  for (const line of errors.length > 0 ? errors : lines.slice(-1)) {
    const kind = kindOf(line);
    if (kind) return new TurnFailure(kind, line);
  }
  const last = errors.at(-1);
  const detail = last ? lines.slice(lines.lastIndexOf(last)) : lines.slice(-3);
  return new TurnFailure("crash", detail.join(" "), { cause: `${how} without finishing` });
}
