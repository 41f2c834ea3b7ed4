import { isAbsolute, join } from "node:path";
import { AGENT_NAMES } from "../agents/names.ts";
import { bareName, listOf } from "../base/text.ts";
import { toMilliseconds } from "../base/time.ts";
import { FORGE_TYPES } from "../forge/types.ts";
import { RESERVED_NAMES, type Seat } from "../transcript/entry.ts";
import { MAX_SEATS, MODEL_NAME, SEAT_NAME } from "../transcript/schema.ts";
import type { Config } from "./config.ts";
import { type ConfigFile, parseConfig, type Value } from "./yaml-value.ts";

interface SettingsSource {
  /** Whether the file is the user's own. */
  trusted: boolean;
  ownFile: string;
  home: string | undefined;
}

const BUDGET_KEYS = ["turns", "tokens", "rounds"] as const;
const BUDGET_RANGES = { turns: [0, 1000], tokens: [1, 10_000_000], rounds: [0, 100] } as const;
const YES = /^(true|yes|on)$/i;
const NO = /^(false|no|off|never)$/i;

/** The keys that a repository may not set, and what it would gain by each. */
const PERSONAL = {
  notify: "decide how your terminal behaves",
  plan_review: "spend your tokens on reviews that you did not ask for",
  add_dirs: "choose which of your folders are sent to a provider",
  web: "have the seats send what they read to any site",
  executables: "choose which programs run on your machine",
  forges: "choose where your credentials are sent",
} as const;

const KEYS = [
  "seats",
  "budget",
  "budget.turns",
  "budget.tokens",
  "budget.rounds",
  "timeout",
  "branch_prefix",
  "relay_at",
  "precedent",
  "notify",
  "plan_review",
  "add_dirs",
  "web",
  "executables",
  "forges",
] as const;

function within(number: number, min: number, max: number): number | undefined {
  return number >= min && number <= max ? number : undefined;
}

function readSwitch(value: Value): boolean {
  return value.read("true or false", (text) => YES.test(text) || (NO.test(text) ? false : undefined));
}

function readBudget(config: Config, key: (typeof BUDGET_KEYS)[number], value: Value): void {
  const [min, max] = BUDGET_RANGES[key];
  const count = value.read(`a whole number from ${min} to ${max}`, (text) => {
    const digits = /^\d{1,3}([,_ ]\d{3})+$/.test(text) ? text.replace(/\D/g, "") : text.replace(/(?<=\d)k$/i, "000");
    return /^\d+$/.test(digits) ? within(Number(digits), min, max) : undefined;
  });
  if (key === "rounds") config.rounds = count;
  else config.budget[key] = count;
}

function readSeat(value: Value): Seat {
  const fields =
    value.text === undefined ? value.fields(["name", "agent", "model", "effort"]) : new Map([["name", value] as const]);
  const named = fields.get("name") ?? fields.get("agent");
  if (!named) throw value.error("This seat has no name.", "Give it one, as in `- name: claude`.");
  const name = named.read("up to 32 letters, digits and hyphens, starting with a letter", (text) => {
    const name = bareName(text);
    return SEAT_NAME.test(name) ? name : undefined;
  });
  if (RESERVED_NAMES.includes(name)) {
    throw named.error(`A seat cannot be named "${name}".`, `Use any name but ${listOf(RESERVED_NAMES, "or")}.`);
  }
  const agent = fields.get("agent")?.oneOf(AGENT_NAMES) ?? AGENT_NAMES.find((known) => known === name);
  if (!agent) {
    const agents = listOf(AGENT_NAMES, "or");
    throw named.error(`The seat "${name}" has no agent.`, `Name it ${agents}, or set its \`agent\` to one of those.`);
  }
  const seat: Seat = { name, agent };
  for (const key of ["model", "effort"] as const) {
    const setting = fields
      .get(key)
      ?.read("a name that the agent's CLI accepts, with no spaces and no leading hyphen", (text) =>
        MODEL_NAME.test(text) ? text : undefined,
      );
    if (setting) seat[key] = key === "effort" ? setting.toLowerCase() : setting;
  }
  return seat;
}

function readSeats(value: Value): Seat[] {
  const seats: Seat[] = [];
  for (const item of value.items("a list of seats, each starting like `- name: claude`")) {
    const seat = readSeat(item);
    if (seats.some(({ name }) => name === seat.name)) {
      throw item.error(`Two seats are named "${seat.name}".`, "Give each its own `name`; they may share an `agent`.");
    }
    if (seats.push(seat) > MAX_SEATS) throw item.error(`There are more than ${MAX_SEATS} seats.`, "Remove some.");
  }
  return seats;
}

/** Stricter than git, because branch names are shown in commands that people paste into a shell. */
function toBranchPrefix(text: string): string | undefined {
  const prefix = /[/_-]$/.test(text) ? text : `${text}/`;
  const fits = prefix.length <= 100 && /^[\p{L}\p{N}_][\p{L}\p{N}_./-]*$/u.test(prefix);
  return fits && !/\.\.|\/[/.]|\.(lock)?\/|^(refs|head)\//i.test(prefix) ? prefix : undefined;
}

function toShare(text: string): number | undefined {
  const match = /^(\d+(?:\.\d+)?|\.\d+) ?(%?)$/.exec(text);
  const number = Number(match?.[1]);
  const share = match?.[2] || number > 1 ? number / 100 : number;
  return share > 0 && share < 1 ? share : undefined;
}

/** A relative path would be found in whichever repository `bf` runs in. */
function toPath(text: string, home: string | undefined): string | undefined {
  if (home && /^~[/\\]/.test(text)) return join(home, text.slice(2));
  return isAbsolute(text) ? text : undefined;
}

function readExecutables(value: Value, home: string | undefined): Config["executables"] {
  const entries = [...value.fields(AGENT_NAMES)].map(([agent, path]) => [
    agent,
    path.read("an absolute path, a path from ~/, or the name of a program on PATH", (text) =>
      /^\w[\w.+-]*$/.test(text) ? text : toPath(text, home),
    ),
  ]);
  return Object.fromEntries(entries);
}

function readForge(value: Value): Config["forges"][string] {
  const fields = value.text === undefined ? value.fields(["type", "url"]) : new Map([["type", value] as const]);
  const type = fields.get("type")?.oneOf(FORGE_TYPES);
  if (!type)
    throw value.error(
      `${value.name} has no type.`,
      `Add ${listOf(
        FORGE_TYPES.map((name) => `\`type: ${name}\``),
        "or",
      )}.`,
    );
  const address = fields.get("url");
  if (!address) return { type };
  const url = URL.parse(address.text ?? "");
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password || url.search || url.hash) {
    // The value is not repeated, since it may hold a password.
    throw address.error(
      `${address.name} is not a plain web address.`,
      "Use one such as https://git.example.com, with no user name, password or query.",
    );
  }
  return { type, url: url.origin + url.pathname.replace(/\/$/, "") };
}

function readForges(value: Value): Config["forges"] {
  const hosts = value.pairs("lines such as `git.example.com: gitea`", (key) =>
    key.read("a host name, such as git.example.com", (text) =>
      /^[a-z0-9][\w.-]*(:\d+)?$/i.test(text) ? text.toLowerCase() : undefined,
    ),
  );
  return Object.fromEntries([...hosts].map(([host, forge]) => [host, readForge(forge)]));
}

/** Changes `config` to what one file says. */
export function applySettings(config: Config, file: ConfigFile, { trusted, ownFile, home }: SettingsSource): void {
  const fields = parseConfig(file).fields(KEYS);
  for (const [key, gain] of Object.entries(trusted ? {} : PERSONAL)) {
    const value = fields.get(key as keyof typeof PERSONAL);
    if (value) {
      throw value.error(
        `A repository cannot set ${key}: that would let its authors ${gain}.`,
        `Remove it here. If you want it, put it in your own file, ${ownFile}.`,
      );
    }
  }

  const budget = fields.get("budget")?.fields(BUDGET_KEYS);
  for (const key of BUDGET_KEYS) {
    const [value, again] = [budget?.get(key), fields.get(`budget.${key}`)].filter((found) => found !== undefined);
    if (again) throw again.error(`${again.name} is set twice, here and under budget.`, "Keep one of them.");
    if (value) readBudget(config, key, value);
  }

  for (const [key, value] of fields) {
    switch (key) {
      case "seats":
        config.seats = readSeats(value);
        break;
      case "timeout":
        config.timeoutMs = value.read("seconds, or a time such as 90s, 15m or 1h, from 1s to 24h", toMilliseconds);
        break;
      case "branch_prefix":
        config.branchPrefix = value.read(
          "the start of a branch name, such as plan/: letters and digits, with / . _ or - between them",
          toBranchPrefix,
        );
        break;
      case "relay_at":
        if (NO.test(value.text ?? "")) delete config.relayAt;
        else config.relayAt = value.read("a share between 0 and 100%, such as 80% or 0.8, or off", toShare);
        break;
      case "add_dirs":
        config.folders = value
          .items("a list of folders")
          .map((item) => item.read("an absolute path, or a path from ~/", (text) => toPath(text, home)));
        break;
      case "plan_review":
        config.planReview = readSwitch(value);
        break;
      case "precedent":
      case "notify":
      case "web":
        config[key] = readSwitch(value);
        break;
      case "executables":
        config.executables = readExecutables(value, home);
        break;
      case "forges":
        config.forges = readForges(value);
        break;
    }
  }
}
