import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Notice, Turn } from "../agent.ts";
import { UUID } from "../chat-files.ts";
import { TurnFailure } from "../failures.ts";
import { readImage } from "../images.ts";
import { type Json, strings } from "../json.ts";
import { type Launch, query } from "../process.ts";
import type { Login, SeatTurn, Vendor } from "../vendor.ts";
import { listCodexChats, THREAD_SOURCE } from "./chats.ts";
import { NO_EXTENSIONS, OLDEST_CODEX, ownCodexConfig, repositoryConfig, toml } from "./config.ts";
import { CodexGuard } from "./guard.ts";
import { codexDenies } from "./permissions.ts";
import { CodexReader } from "./reader.ts";
import { withRealPath } from "./trial.ts";

const MAX_PROMPT_CHARACTERS = 1_048_576;

/**
 * Every turn repeats these, before `resume` or `fork`. An approval or an `allow` rule would run a command outside the
 * sandbox, and `notify`, sub-agents and extensions act outside it. A login shell would see what `~/.bashrc` exports.
 */
const READ_ONLY = [
  '--config=approval_policy="never"',
  '--config=approvals_reviewer="user"',
  "--config=notify=[]",
  "--config=agents.enabled=false",
  "--config=skills.include_instructions=false",
  "--config=tools.experimental_request_user_input.enabled=false",
  "--config=allow_login_shell=false",
  "--ignore-rules",
  ...NO_EXTENSIONS,
];

function checkLength(prompt: string): void {
  let characters = 0;
  for (const _ of prompt) {
    if (++characters <= MAX_PROMPT_CHARACTERS) continue;
    throw new TurnFailure("too-large", "", {
      cause: `takes no prompt of more than ${MAX_PROMPT_CHARACTERS.toLocaleString("en")} characters`,
      remedy: "Move the long part to a file in the repository, and name that file.",
    });
  }
}

/** Passes on the repository's choice of model and of instruction files. `effective` has all the other settings. */
function projectArgs(root: string, effective: Json, repository: Json): string[] {
  const chosen = Object.entries(repository).filter(([key]) =>
    /^(model(_reasoning_effort)?|project_doc_\w+)$/.test(key),
  );
  const fallbacks = strings({ ...effective, ...repository }.project_doc_fallback_filenames);
  const hasInstructions = ["AGENTS.override.md", "AGENTS.md", ...fallbacks].some((name) =>
    existsSync(join(root, name)),
  );
  // Codex would start its sandbox twice, only to find that there are none.
  if (!hasInstructions) chosen.push(["project_doc_max_bytes", 0]);
  return chosen.map(([key, value]) => `--config=${key}=${toml(value)}`);
}

function chatArgs({ chat }: Turn): string[] {
  if (chat.mode === "resume") return ["resume", chat.chat.id];
  return [`--thread-source=${THREAD_SOURCE}`, ...(chat.mode === "fork" ? ["fork", chat.id] : [])];
}

/** `--image` splits its value at commas, so a file with one in its path is shown through a copy. */
function imageArgs(turn: SeatTurn): string[] {
  return (turn.images ?? []).map(readImage).map(({ path, format, bytes }, index) => {
    if (!path.includes(",")) return `--image=${path}`;
    const copy = join(turn.scratch(), `${index + 1}.${format}`);
    writeFileSync(copy, bytes);
    return `--image=${copy}`;
  });
}

function usesCustomProvider(env: NodeJS.ProcessEnv): boolean {
  return (ownCodexConfig(env).model_provider ?? "openai") !== "openai";
}

function billingNotices({ env }: Launch): Notice[] {
  const text = "CODEX_API_KEY is set, so Codex bills it and not a subscription. Unset it to use one.";
  return env.CODEX_API_KEY && !usesCustomProvider(env) ? [{ topic: "billing", text }] : [];
}

async function login(launch: Launch): Promise<Login> {
  // `codex login status` knows nothing of either of these.
  if (usesCustomProvider(launch.env)) return { login: "unknown", loginDetail: "custom provider" };
  if (launch.env.CODEX_API_KEY) return { login: "yes", loginDetail: "API key" };
  // Its output holds part of the key, so none of it is passed on.
  const { code, stdout, stderr } = await query(launch, ["login", "status"]);
  const said = stdout + stderr;
  if (code !== 0) return { login: /not logged in/i.test(said) ? "no" : "unknown" };
  if (/API key/i.test(said)) return { login: "yes", loginDetail: "API key" };
  return { login: "yes", loginDetail: /ChatGPT/i.test(said) ? "subscription" : undefined };
}

export function codex(): Vendor {
  const guard = new CodexGuard();
  return {
    name: "codex",
    title: "Codex",
    npmPackage: "@openai/codex",
    selfUpdate: "codex update",
    loginHint: "Log in with `codex login`, or check the key that its provider uses.",
    oldestVersion: OLDEST_CODEX,
    tellsVersion: true,
    settingsNames: [".codex"],
    chatId: UUID,
    login,
    listChats: listCodexChats,
    denies: codexDenies,
    canWithhold: true,
    seesOutside: ({ wideView = false }) => wideView,
    notices: billingNotices,
    trial: async (launch, access, view, stop) => (await guard.check(launch, access, view, stop)).warnings,

    async prepare(launch, turn, progress, stop) {
      checkLength(turn.prompt);
      const images = imageArgs(turn);
      const { root } = turn.view;
      const guarded = await guard.check(launch, turn, turn.view, stop);
      for (const { text } of guarded.warnings) turn.onEvent({ type: "warning", text });
      return {
        args: [
          ...["exec", "--json", "--skip-git-repo-check", `--cd=${root}`],
          ...READ_ONLY,
          ...guarded.args,
          `--config=web_search=${toml(turn.web ? "live" : "disabled")}`,
          // Offline, Codex would otherwise wait for the network until the turn timed out.
          "--config=features.unbounded_connection_retries=false",
          ...projectArgs(root, guarded.effective, repositoryConfig(launch)),
          ...(turn.model ? [`--model=${turn.model}`] : []),
          ...(turn.effort ? [`--config=model_reasoning_effort=${toml(turn.effort)}`] : []),
          ...chatArgs(turn),
          ...images,
          "-",
        ],
        cwd: root,
        env: withRealPath(launch).env,
        input: turn.prompt,
        reader: new CodexReader(launch.env, turn, progress),
        // With an MCP server, Codex outstays its finished turn and ignores SIGTERM. Its reply is saved by then.
        graceMs: 0,
      };
    },
  };
}
