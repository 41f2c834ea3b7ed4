// Only Codex knows which of its config layers apply in a folder, and an administrator's may not be in a file at all.
// So its app server is asked. Unlike `codex mcp list`, that calls none of the MCP servers.

import { statSync } from "node:fs";
import { join, resolve } from "node:path";
import { parse } from "smol-toml";
import { attempt } from "../../base/errors.ts";
import { failureFromStderr, TurnFailure, tooOld } from "../failures.ts";
import { type Json, object, objects, parseJson, string } from "../json.ts";
import { type Launch, query } from "../process.ts";
import { mainCheckout, readSettingsFile } from "../settings-files.ts";
import { versionIn } from "../versions.ts";
import { codexHome } from "./chats.ts";

export const OLDEST_CODEX = "0.163.0";

/** In characters. The answers are some tens of thousands. */
const MAX_ANSWERS = 32_000_000;

/** Also given to the app server: a plugin's MCP server cannot be named once plugins are off. */
export const NO_EXTENSIONS = ["--disable=hooks", "--disable=apps", "--disable=plugins"];

export interface CodexConfig {
  /** Every layer, merged. */
  effective: Json;
  /** What an administrator's `managed_config.toml` sets. It wins over the command line. */
  managed: Json[];
  /** What an administrator allows, from `requirements.toml`. */
  requirements: Json;
  /** What each settings file sets, the user's included. */
  files: Json[];
  skills: string[];
  features: { name: string; enabled: boolean; byDefault: boolean }[];
  /** The output of the trial command. It is empty if the sandbox did not start, or if an administrator forbids a trial. */
  trial: { stdout: string; stderr: string };
}

/** The user's own file, for hints that are not worth starting the app server. Empty if it cannot be read. */
export function ownCodexConfig(env: NodeJS.ProcessEnv): Json {
  return attempt(() => readSettingsFile(join(codexHome(env), "config.toml"), parse)) ?? {};
}

/** The repository's own file if the user trusts it. Codex does not load it, since it starts in a copy. */
export function repositoryConfig({ env, cwd }: Launch): Json {
  const projects = object(ownCodexConfig(env).projects);
  const level = [cwd, ...mainCheckout(cwd)].map((folder) => object(projects[folder]).trust_level).find(Boolean);
  return level === "trusted" ? readSettingsFile(join(cwd, ".codex/config.toml"), parse) : {};
}

export function systemFolder(env: NodeJS.ProcessEnv): string {
  return process.platform === "win32" ? join(env.ProgramData ?? "C:\\ProgramData", "OpenAI/Codex") : "/etc/codex";
}

/** A value as `--config` takes it. Keys are quoted, which a dotted path on the command line does not allow. */
export function toml(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(toml).join(",")}]`;
  if (typeof value !== "object") return JSON.stringify(value).replaceAll("\x7f", "\\u007f");
  const fields = Object.entries(object(value)).filter(([, field]) => field !== undefined && field !== null);
  return `{${fields.map(([key, field]) => `${toml(key)}=${toml(field)}`).join(",")}}`;
}

/** Changes whenever Codex, or a file that can set an option or a deny, is made, changed or removed. */
export function fingerprint({ path, env, cwd }: Launch): string {
  const files = [
    path,
    ...[systemFolder(env), resolve(cwd, codexHome(env))].flatMap((folder) =>
      ["config.toml", "managed_config.toml", "requirements.toml", "auth.json"].map((name) => join(folder, name)),
    ),
    ...[cwd, ...mainCheckout(cwd)].map((folder) => join(folder, ".codex/config.toml")),
  ];
  const stamp = (file: string) => {
    const stats = attempt(() => statSync(file, { bigint: true, throwIfNoEntry: false }));
    return [file, stats?.ino, stats?.size, stats?.ctimeNs].join(" ");
  };
  return files.map(stamp).join("\n");
}

export function configUnknown(detail: string): TurnFailure {
  return new TurnFailure("crash", detail, {
    cause: "cannot take a turn, because its settings could not be read in order to make it read-only",
    remedy: "Run `codex doctor` in the repository, and mend what it reports.",
  });
}

/** The one request that may fail, or go unanswered. */
const TRIAL = "command/exec";

/** Gives the results in the order of the requests, as soon as all have come. The server then exits by itself. */
function askAppServer(launch: Launch, options: string[], requests: Json[], stop: AbortSignal): Promise<Json[]> {
  const messages = [
    { id: "hello", method: "initialize", params: { clientInfo: { name: "botference", version: "1" } } },
    { method: "initialized" },
    ...requests.map((request, id) => ({ id, ...request })),
  ];
  const answers = new Map<unknown, Json>();
  const results = () => requests.map((_, id) => object(answers.get(id)));
  let unfinished = "";
  const answered = new Promise<Json[]>((resolve, reject) => {
    function onStdout(chunk: string): void {
      const lines = (unfinished + chunk).split("\n");
      unfinished = lines.pop() ?? "";
      for (const { id, method, result, error } of lines.map((line) => object(parseJson(line)))) {
        const stderr = string(object(error).message);
        // The answer to `initialize` has a user agent such as `botference/0.163.0 (Debian 12)`.
        const failure = tooOld(versionIn(string(object(result).userAgent)), OLDEST_CODEX);
        if (failure) reject(failure);
        else if (error && requests[Number(id)]?.method !== TRIAL) reject(configUnknown(stderr));
        else if (!method && typeof id === "number") answers.set(id, error ? { stderr } : object(result));
      }
      if (requests.every((_, id) => answers.has(id))) resolve(results());
    }
    // A user who has turned on remote control would otherwise have this server offer it.
    const env = { ...launch.env, CODEX_INTERNAL_APP_SERVER_REMOTE_CONTROL_DISABLED: "1", NO_COLOR: "1" };
    const input = messages.map((message) => `${JSON.stringify(message)}\n`).join("");
    // The server drops the requests that it has not answered when its input ends.
    const job = { input, keepInputUntil: () => answered, stop, onStdout, maxOutput: MAX_ANSWERS };
    query({ ...launch, env }, [...NO_EXTENSIONS, ...options, "app-server"], job).then(({ how, stderr }) => {
      if (requests.every((request, id) => answers.has(id) || request.method === TRIAL)) return resolve(results());
      const failure = failureFromStderr(stderr.slice(-10_000), how);
      reject(failure.kind === "too-old" ? failure : configUnknown(failure.message || `its app server ${how}`));
    }, reject);
  });
  return answered;
}

/** Starts Codex with `options`, reads its settings, and runs `trial` with the permissions that a turn would have. */
export async function readCodexConfig(
  launch: Launch,
  checkout: string,
  options: string[],
  trial: string[],
  stop: AbortSignal,
): Promise<CodexConfig> {
  const requests = [
    { method: "config/read", params: { cwd: launch.cwd, includeLayers: true } },
    { method: "configRequirements/read" },
    // The copy may not have the repository's skills yet.
    { method: "skills/list", params: { cwds: [checkout] } },
    { method: "experimentalFeature/list", params: { limit: 10_000 } },
    { method: TRIAL, params: { command: trial } },
  ];
  const [read, required, listed, features, tried] = await askAppServer(launch, options, requests, stop);
  if (!read?.config || !Array.isArray(read.layers)) throw configUnknown("the answer is not in the expected form");
  // The layers come strongest first, and the command line is one of them.
  const layers = objects(read.layers);
  const commandLine = layers.findIndex(({ name }) => object(name).type === "sessionFlags");
  return {
    effective: object(read.config),
    managed: layers.slice(0, commandLine === -1 ? undefined : commandLine).map(({ config }) => object(config)),
    requirements: object(required?.requirements),
    skills: objects(listed?.data).flatMap(({ skills }) => objects(skills).map(({ name }) => string(name))),
    files: layers.filter((_, at) => at !== commandLine).map(({ config }) => object(config)),
    features: objects(features?.data).map(({ name, enabled, defaultEnabled }) => ({
      name: string(name),
      enabled: enabled === true,
      byDefault: defaultEnabled === true,
    })),
    trial: { stdout: string(tried?.stdout), stderr: string(tried?.stderr) },
  };
}
