// Only Codex knows which of its config layers apply in a folder, and an administrator's may not be in a file at all.
// So its app server is asked. Unlike `codex mcp list`, that calls none of the MCP servers.

import { existsSync, readdirSync, statSync } from "node:fs";
import { createRequire } from "node:module";
import { join, resolve } from "node:path";
import { parse } from "smol-toml";
import { attempt } from "../../base/errors.ts";
import { realPath } from "../../base/paths.ts";
import { failureFromStderr, TurnFailure } from "../failures.ts";
import { type Json, object, objects, parseJson, string } from "../json.ts";
import { type Launch, QUERY_TIMEOUT_MS, runProcess } from "../process.ts";
import { ancestors, mainCheckout, readSettingsFile } from "../settings-files.ts";
import { codexHome } from "./chats.ts";

/** Also given to the app server: a plugin's MCP server cannot be named once plugins are off. */
export const NO_EXTENSIONS = ["--disable=hooks", "--disable=apps", "--disable=plugins"];

export interface CodexConfig {
  /** Every layer, merged. */
  effective: Json;
  /** What an administrator's `managed_config.toml` sets. It wins over the command line. */
  managed: Json[];
  /** What an administrator allows, from `requirements.toml`. */
  requirements: Json;
  skills: string[];
  /** Whether the server ran `NO_OP` in a read-only sandbox. An administrator's rules may keep it from trying. */
  ranSandboxed: boolean;
}

export const NO_OP = process.platform === "win32" ? ["cmd", "/c", "exit"] : ["/bin/sh", "-c", ":"];

/** The user's own file, for hints that are not worth starting the app server. Empty if it cannot be read. */
export function ownCodexConfig(env: NodeJS.ProcessEnv): Json {
  return attempt(() => readSettingsFile(join(codexHome(env), "config.toml"), parse)) ?? {};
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

/** Changes whenever a file that can set an option, or make a repository trusted, is made, changed or removed. */
export function fingerprint({ path, env, cwd }: Launch): string {
  const folders = [...new Set([...ancestors(cwd), ...ancestors(realPath(cwd))])];
  const files = [
    path,
    ...[systemFolder(env), resolve(cwd, codexHome(env))].flatMap((folder) =>
      ["config.toml", "managed_config.toml", "requirements.toml", "auth.json"].map((name) => join(folder, name)),
    ),
    ...[...folders, ...folders.flatMap(mainCheckout)].map((folder) => join(folder, ".codex/config.toml")),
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

/** npm's `codex` is a Node script that only starts this program, and takes a third of a look-up's time to do it. */
export function programBehind(path: string): string | undefined {
  const script = realPath(path);
  if (!script.endsWith("/@openai/codex/bin/codex.js")) return undefined;
  const manifest = createRequire(script).resolve(`@openai/codex-${process.platform}-${process.arch}/package.json`);
  const vendor = join(manifest, "../vendor");
  return readdirSync(vendor)
    .map((target) => join(vendor, target, "bin/codex"))
    .find(existsSync);
}

/** The one request that may fail. */
const SANDBOX_TRIAL = { method: "command/exec", params: { command: NO_OP, sandboxPolicy: { type: "readOnly" } } };

/** Gives the results in the order of the requests, as soon as all have come. The server then exits by itself. */
function askAppServer(launch: Launch, requests: Json[], stop: AbortSignal): Promise<Json[]> {
  const messages = [
    { id: "hello", method: "initialize", params: { clientInfo: { name: "botference", version: "1" } } },
    { method: "initialized" },
    ...requests.map((request, id) => ({ id, ...request })),
  ];
  const answers = new Map<unknown, Json>();
  const results = () => requests.map((_, id) => object(answers.get(id)));
  const output = { line: "", stderr: "" };
  const answered = new Promise<Json[]>((resolve, reject) => {
    function onStdout(chunk: string): void {
      const lines = (output.line + chunk).split("\n");
      output.line = lines.pop() ?? "";
      for (const { id, method, result, error } of lines.map((line) => object(parseJson(line)))) {
        if (error && id !== requests.indexOf(SANDBOX_TRIAL)) reject(configUnknown(string(object(error).message)));
        else if (!method && typeof id === "number") answers.set(id, object(result));
      }
      if (requests.every((_, id) => answers.has(id))) resolve(results());
    }
    // A user who has turned on remote control would otherwise have this server offer it.
    const env = { ...launch.env, CODEX_INTERNAL_APP_SERVER_REMOTE_CONTROL_DISABLED: "1", NO_COLOR: "1" };
    const job = {
      args: [...NO_EXTENSIONS, "app-server"],
      input: messages.map((message) => `${JSON.stringify(message)}\n`).join(""),
      // It drops the requests that it has not answered when its input ends.
      keepInputUntil: () => answered,
      stop: AbortSignal.any([stop, AbortSignal.timeout(QUERY_TIMEOUT_MS)]),
      onStdout,
      onStderr: (chunk: string) => {
        output.stderr = (output.stderr + chunk).slice(-10_000);
      },
    };
    const path = attempt(() => programBehind(launch.path)) ?? launch.path;
    runProcess({ ...launch, env, path }, job).then(({ how }) => {
      if (requests.every((request, id) => answers.has(id) || request === SANDBOX_TRIAL)) return resolve(results());
      const failure = failureFromStderr(output.stderr, how);
      reject(failure.kind === "too-old" ? failure : configUnknown(failure.message || `its app server ${how}`));
    }, reject);
  });
  return answered;
}

export async function readCodexConfig(launch: Launch, stop: AbortSignal, trySandbox = false): Promise<CodexConfig> {
  const requests = [
    { method: "config/read", params: { cwd: launch.cwd, includeLayers: true } },
    { method: "configRequirements/read" },
    { method: "skills/list", params: { cwds: [launch.cwd] } },
    ...(trySandbox ? [SANDBOX_TRIAL] : []),
  ];
  const [read, required, listed, tried] = await askAppServer(launch, requests, stop);
  if (!read?.config || !Array.isArray(read.layers)) throw configUnknown("the answer is not in the expected form");
  // The layers come strongest first, and the command line is one of them.
  const layers = objects(read.layers);
  const commandLine = layers.findIndex(({ name }) => object(name).type === "sessionFlags");
  return {
    effective: object(read.config),
    managed: layers.slice(0, commandLine === -1 ? undefined : commandLine).map(({ config }) => object(config)),
    requirements: object(required?.requirements),
    skills: objects(listed?.data).flatMap(({ skills }) => objects(skills).map(({ name }) => string(name))),
    ranSandboxed: tried?.exitCode === 0,
  };
}
