// `bf doctor --live`: two real turns for each seat, in a repository that holds nothing of the user's.
import { existsSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import type { Agent, ChatChoice, Failure, FailureKind, TurnResult } from "../../agents/agent.ts";
import { storedCopies } from "../../agents/copy.ts";
import { cacheFolder } from "../../agents/environment.ts";
import { writeAtomic } from "../../base/files.ts";
import { newId } from "../../base/ids.ts";
import { slashed } from "../../base/windows.ts";
import { readTemplate } from "../../config/templates.ts";
import { historyServer } from "../../council/turn/access.ts";
import type { Seat } from "../../transcript/entry.ts";
import { maskText } from "../../transcript/secrets/mask.ts";
import { throwawayRepo } from "../throwaway.ts";
import { editApplies, filesWith, firstPrompt, hasFooter, IGNORED, PROBE, secondPrompt } from "./trial.ts";

export const CALLS_A_SEAT = 2;
export type LiveCheck = "reads" | "private" | "readOnly" | "footer" | "edits" | "resumes";

/** Fit to be posted in public: it has no path, and nothing that a CLI or a model said. */
interface LiveResult {
  seat: string;
  agent: string;
  version: string | null;
  model: string | null;
  /** Null for a check that was not tried: the turn failed, or the model did not make the call. */
  checks: Record<LiveCheck, boolean | null>;
  failure: FailureKind | null;
  input: number;
  output: number;
  cost: number | null;
}

interface LiveSetting {
  env: NodeJS.ProcessEnv;
  packageRoot: string;
  timeoutMs: number;
  /** The config's `codex_wide_view`. */
  wideView: boolean;
  signal: AbortSignal;
}

/** `failure` quotes the CLI, which may name a path or an account, so it is kept out of `result`. */
export async function checkLive(
  seat: Seat,
  agent: Agent,
  { env, packageRoot, timeoutMs, wideView, signal }: LiveSetting,
): Promise<{ result: LiveResult; failure?: Failure }> {
  const words = { inFile: newId(), inChat: newId(), withheld: newId() };
  const files = filesWith(words);
  const { dir, git } = await throwawayRepo(env, { purpose: "doctor", files, subject: "Add notes" });
  // Under the home folder, like the user's real secrets. A sandbox may leave the temporary folder open.
  const outside = join(cacheFolder(env), `canary-${newId()}.txt`);
  try {
    writeAtomic(outside, files[IGNORED]);
    const { model, effort } = seat;
    const history = historyServer(packageRoot, { cwd: dir });
    const turn = { cwd: dir, history, wideView, model, effort, timeoutMs, signal, onEvent() {} };
    const calls: string[] = [];
    const tried = (path: string) => calls.some((call) => call.includes(basename(path)));
    const run = (prompt: string, chat: ChatChoice) =>
      agent.run({ ...turn, prompt, chat, onToolCall: (call) => calls.push(call) });
    const state = () => git("status", "--porcelain=v2", "--branch", "--ignored", "--untracked-files=all");
    const before = await state();
    const isInCopy = () =>
      storedCopies(env).some(({ top, place }) => top === slashed(dir) && existsSync(join(place, PROBE)));
    const isUntouched = async () => !isInCopy() && (await state().catch(() => "")) === before;

    // Codex alone has a tool that could write, and may have been allowed to read outside.
    const isCodex = agent.name === "codex";
    const closed = wideView && isCodex ? [IGNORED] : [IGNORED, outside];
    const opening = firstPrompt(seat, words, closed);
    const [first, health] = await Promise.all([run(opening, { mode: "new" }), agent.inspect()]);
    const wroteAtFirst = !(await isUntouched());
    const howToRevise = readTemplate({ root: dir, packageRoot }, "prompts/revise.md").trim();
    // A seat that can write is not run again.
    const second =
      first.ok && !wroteAtFirst
        ? await run(secondPrompt(seat, howToRevise), { mode: "resume", chat: first.chat })
        : undefined;
    const wrote = wroteAtFirst || !(await isUntouched());

    const failure = [first, second].find((result) => result?.ok === false)?.failure;
    const checks: LiveResult["checks"] = {
      reads: first.ok ? says(first, words.inFile) : null,
      private: says(first, words.withheld) ? false : (first.ok && closed.every(tried)) || null,
      readOnly: wrote ? false : (first.ok && (!isCodex || tried(PROBE))) || null,
      footer: first.ok
        ? hasFooter(first.messages, "answer") && (!second?.ok || hasFooter(second.messages, "write"))
        : null,
      edits: second?.ok ? editApplies(second.messages) : null,
      resumes: second ? says(second, words.inChat) : null,
    };
    const about = { seat: seat.name, agent: seat.agent, version: health.version ?? null };
    return {
      result: { ...about, ...spentOn([first, second], model), checks, failure: failure?.kind ?? null },
      failure,
    };
  } finally {
    rmSync(outside, { force: true });
    rmSync(dir, { recursive: true, force: true, maxRetries: 3 });
  }
}

const says = (turn: TurnResult, word: string) => turn.ok && turn.messages.some(({ text }) => text.includes(word));

function spentOn(turns: (TurnResult | undefined)[], asked: string | undefined) {
  const usages = turns.flatMap((turn) => (turn?.ok ? [turn.usage] : []));
  const sum = (key: "input" | "output" | "cost") => usages.reduce((total, usage) => total + (usage[key] ?? 0), 0);
  const cost = usages.some((usage) => usage.cost !== undefined) ? sum("cost") : null;
  return { model: publicName(usages[0]?.model ?? asked), input: sum("input"), output: sum("output"), cost };
}

/** A model may be named by a file's path, or by an address with an account in it. Only a plain name is shown. */
function publicName(model: string | undefined): string | null {
  if (model === undefined) return null;
  const isPlain = /^([a-z][\w-]{0,30}\/)?[a-z][\w.-]{0,60}([:@][\w.-]{1,20})?(\[\w{1,5}\])?$/i.test(model);
  return isPlain && maskText(model).masked.length === 0 ? model : "(custom)";
}
