import { existsSync } from "node:fs";
import { isAbsolute, join } from "node:path";
import { DEFAULT_AGENTS } from "../agents/names.ts";
import { BfError } from "../base/errors.ts";
import { readTextOrPipe } from "../base/files.ts";
import { LIMITS } from "../base/limits.ts";
import type { Seat } from "../transcript/entry.ts";
import { CONFIG_NAMES, FOLDER, readRepoFile } from "./repo-files.ts";
import { readSettings, type Settings } from "./settings.ts";

/** The settings in force: the defaults, then the user's own file, then the repository's. */
export type Config = ReturnType<typeof withDefaults>;

function withDefaults(settings: Settings) {
  return {
    seats: settings.seats ?? DEFAULT_AGENTS.map((agent): Seat => ({ name: agent, agent })),
    budget: { turns: settings["budget.turns"] ?? 6, tokens: settings["budget.tokens"] ?? 8000 },
    /** Review rounds of `bf draft`. */
    rounds: settings["budget.rounds"] ?? 2,
    /** How long one turn may take. */
    timeoutMs: settings.timeout ?? 15 * 60_000,
    branchPrefix: settings.branch_prefix ?? "plan/",
    /** A seat whose context window is fuller than this share, such as 0.8, gets a fresh chat before the next thread. */
    relayAt: settings.relay_at || undefined,
    /** Whether a council hears what merged plans decided. */
    precedent: settings.precedent ?? true,
    commitRules: { prefix: settings.commit_prefix ?? "", signOff: settings.commit_signoff ?? false },

    // The rest can come only from the user's own file: a repository may be a stranger's.
    notify: settings.notify ?? true,
    /** Whether the plugin has the plans of plan mode reviewed. */
    planReview: settings.plan_review ?? false,
    /** Absolute paths of other folders that the seats may read. */
    folders: settings.add_dirs ?? [],
    web: settings.web ?? false,
    /** Whether Codex may take turns although its sandbox lets it read outside the project. */
    codexWideView: settings.codex_wide_view ?? false,
    /** The program for an agent, by the agent's name. */
    executables: (settings.executables ?? {}) as Record<string, string>,
    /** Which forge each host runs, for hosts that bf cannot recognise by name, such as `git.example.com`. */
    forges: settings.forges ?? {},
    /** The git remote that `bf sync` pushes the conversation to. */
    syncRemote: settings.sync_remote,
  };
}

/** A relative HOME or XDG_CONFIG_HOME is ignored: it would lead into the working folder, which may be a stranger's. */
function absolute(path: string | undefined): string | undefined {
  return path && isAbsolute(path) ? path : undefined;
}

async function findConfig(folder: string, read: (name: string) => Promise<string | undefined>) {
  const texts = await Promise.all(CONFIG_NAMES.map(read));
  const [first, second] = CONFIG_NAMES.flatMap((name, index) => {
    const text = texts[index];
    return text === undefined ? [] : [{ file: join(folder, name), text }];
  });
  if (first && second) {
    throw new BfError("bad-config", `Both ${first.file} and ${second.file} exist.`, {
      hint: `Move the settings into ${first.file} and delete the other.`,
    });
  }
  return first;
}

async function readOwnFile(path: string): Promise<string | undefined> {
  // A home that cannot be entered, as under sudo or in a container, has no settings.
  return existsSync(path) ? readTextOrPipe(path, { name: path, limit: LIMITS.config }) : undefined;
}

/** `root` is undefined outside a repository. */
export async function loadConfig({ root, env }: { root: string | undefined; env: NodeJS.ProcessEnv }): Promise<Config> {
  const home = absolute(env.HOME) ?? absolute(env.USERPROFILE);
  const configHome = absolute(env.XDG_CONFIG_HOME) ?? (home && join(home, ".config"));
  const ownFolder = configHome && join(configHome, "botference");
  const own = ownFolder && (await findConfig(ownFolder, (name) => readOwnFile(join(ownFolder, name))));
  const shared = root && (await findConfig(FOLDER, async (name) => readRepoFile(root, name)));

  const user = { home, ownFile: own ? own.file : join(ownFolder ?? "~/.config/botference", CONFIG_NAMES[0]) };
  return withDefaults({
    ...(own && readSettings(own, { ...user, trusted: true })),
    ...(shared && readSettings(shared, { ...user, trusted: false })),
  });
}
