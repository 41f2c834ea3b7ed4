// Codex starts MCP servers outside its sandbox and has no switch for all of them. Each must be turned off by name,
// and only Codex knows which of its config layers apply, so it is asked for the names.
import { readFileSync, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { attempt, realFolder } from "./chat-files.ts";
import { codexHome } from "./codex-chats.ts";
import { failureFromStderr, TurnFailure } from "./failures.ts";
import { objects, parseJson } from "./json.ts";
import { type Launch, query } from "./process.ts";

/** Also given to the listing: a plugin's server cannot be named once plugins are off. */
export const NO_EXTENSIONS = ["--disable=hooks", "--disable=apps", "--disable=plugins"];

/** How long an answer is trusted while the files stay the same. An administrator's settings may not be in a file. */
const MAX_AGE_MS = 60_000;
const MAX_LISTINGS = 3;

export function tomlString(text: string): string {
  return JSON.stringify(text).replaceAll("\x7f", "\\u007f");
}

function* ancestors(folder: string): Generator<string> {
  yield folder;
  if (dirname(folder) !== folder) yield* ancestors(dirname(folder));
}

/** In a linked worktree, Codex also looks at the main checkout. */
function mainCheckout(folder: string): string[] {
  const target = attempt(() => /^gitdir: (.+)/.exec(readFileSync(join(folder, ".git"), "utf8"))?.[1]);
  return target ? [resolve(folder, target, "../../..")] : [];
}

/** Changes whenever a file that can add a server, or make a repository trusted, is made, changed or removed. */
function fingerprint({ path, env, cwd }: Launch): string {
  const folders = [...new Set([...ancestors(cwd), ...ancestors(realFolder(cwd))])];
  const system =
    process.platform === "win32" ? join(env.ProgramData ?? "C:\\ProgramData", "OpenAI/Codex") : "/etc/codex";
  const files = [
    path,
    ...[system, resolve(cwd, codexHome(env))].flatMap((folder) =>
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

function notListed(detail: string): TurnFailure {
  return new TurnFailure("crash", detail, {
    cause: "was not started, because its MCP servers could not be listed in order to turn them off",
    remedy: "Run `codex mcp list --json` in the repository, and mend what it reports.",
  });
}

async function listServers(launch: Launch, stop: AbortSignal): Promise<string[]> {
  const { code, how, stdout, stderr } = await query(launch, ["mcp", "list", "--json", ...NO_EXTENSIONS], stop);
  if (code !== 0) {
    const failure = failureFromStderr(stderr, how);
    throw failure.kind === "too-old" ? failure : notListed(failure.message || `the listing ${how}`);
  }
  const servers = parseJson(stdout);
  const names = objects(servers).map((server) => server.name);
  if (Array.isArray(servers) && names.every((name) => typeof name === "string")) return names;
  throw notListed("the listing is not in the expected form");
}

interface ServerLookup {
  fingerprint: string;
  at: number;
  names: Promise<string[]>;
  cancel: AbortController;
}

export class McpGuard {
  #latest: ServerLookup | undefined;

  warmUp(launch: Launch): void {
    this.#listing(launch);
  }

  /** The arguments that turn off every server. Throws rather than let a turn run with one left on. */
  async args(launch: Launch, stop: AbortSignal): Promise<string[]> {
    for (let tries = 0; tries < MAX_LISTINGS; tries++) {
      const listing = this.#listing(launch);
      const cancel = () => listing.cancel.abort();
      stop.addEventListener("abort", cancel);
      const names = await listing.names
        .catch((error) => {
          // Another seat's turn shared this listing, and stopped it.
          if (stop.aborted || !listing.cancel.signal.aborted) throw error;
        })
        .finally(() => stop.removeEventListener("abort", cancel));
      if (!names || listing.fingerprint !== fingerprint(launch)) continue;
      // One inline table, because a dotted key cannot hold a name with a dot in it.
      const table = names.map((name) => `${tomlString(name)}={enabled=false}`).join(",");
      return names.length > 0 ? [`--config=mcp_servers={${table}}`] : [];
    }
    throw notListed("its config keeps changing");
  }

  #listing(launch: Launch): ServerLookup {
    const now = { fingerprint: fingerprint(launch), at: Date.now() };
    const latest = this.#latest;
    if (latest?.fingerprint === now.fingerprint && now.at - latest.at < MAX_AGE_MS) return latest;
    const cancel = new AbortController();
    const listing = { ...now, cancel, names: listServers(launch, cancel.signal) };
    listing.names.catch(() => {
      if (this.#latest === listing) this.#latest = undefined;
    });
    this.#latest = listing;
    return listing;
  }
}
