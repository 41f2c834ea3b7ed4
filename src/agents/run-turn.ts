import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { attempt } from "../base/errors.ts";
import { plural } from "../base/text.ts";
import { inability, type Turn, type TurnResult } from "./agent.ts";
import { removeUnusedCopies, updateCopies } from "./copy.ts";
import { asFailure, describeFailure, failureFromStderr, TurnFailure } from "./failures.ts";
import { Output } from "./output.ts";
import { type Launch, runProcess } from "./process.ts";
import { Progress } from "./progress.ts";
import type { CliRun, Vendor } from "./vendor.ts";
import { copiedFoldersNote, type SeatView, withOriginalPaths } from "./view.ts";

/** A CLI may take seconds to exit after its closing event. It is stopped as soon as the reply is in its chat file. */
const LINGER_CHECK_MS = 20;
const LINGER_CHECKS = 150;
/** A CLI that is stopped in mid-turn may be saving a login that it has just renewed. Claude Code waits two seconds for one. */
const MID_TURN_GRACE_MS = 2500;
/** A longer delay makes a timer fire at once. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** Runs the CLI to its end, and throws unless it closed its turn as done. */
async function follow(launch: Launch, call: CliRun, progress: Progress, stop: AbortController): Promise<void> {
  let broken: TurnFailure | undefined;
  let linger: NodeJS.Timeout | undefined;
  let checks = 0;
  const output = new Output((event) => {
    if (progress.ending) return;
    call.reader.read(event);
    if (!progress.ending) return;
    progress.closed();
    linger = setInterval(() => {
      if (++checks >= LINGER_CHECKS || call.reader.replySaved()) stop.abort();
    }, LINGER_CHECK_MS);
  }, call.reader.readLog?.bind(call.reader));
  const take = (step: () => void) => {
    try {
      if (!broken && !progress.ending) step();
    } catch (error) {
      broken = asFailure(error);
      stop.abort();
    }
  };

  const exit = await runProcess(
    // opencode takes its folder from PWD, and not from the system.
    { path: launch.path, cwd: call.cwd, env: { ...call.env, PWD: call.cwd } },
    {
      args: call.args,
      input: call.input,
      stop: stop.signal,
      graceMs: () => (progress.ending ? call.graceMs : MID_TURN_GRACE_MS),
      onStdout: (chunk) => take(() => output.addStdout(chunk)),
      onStderr: (chunk) => take(() => output.addStderr(chunk)),
    },
  );
  take(() => output.endLine());
  clearInterval(linger);
  if (progress.ending === "done") return;
  throw broken ?? progress.ending ?? call.reader.failure?.() ?? failureFromStderr(output.stderr, exit.how);
}

/** `launch` is undefined if the CLI is not installed. */
export async function runTurn(
  vendor: Vendor,
  launch: Launch | undefined,
  turn: Turn,
  findView: (launch: Launch) => Promise<SeatView>,
): Promise<TurnResult> {
  const progress = new Progress(turn.onEvent, turn.onToolCall);
  const stop = new AbortController();
  let stoppedBy: TurnFailure | undefined;
  const halt = (reason: TurnFailure) => {
    // Ctrl-C must not discard a finished reply, nor replace the reason for which the CLI is already being stopped.
    if (progress.ending || stop.signal.aborted) return;
    stoppedBy = reason;
    stop.abort();
  };
  const interrupt = () => halt(new TurnFailure("interrupted"));
  const timeOut = () => {
    const cause = `did not finish within ${plural(Math.ceil(turn.timeoutMs / 1000), "second")}`;
    halt(new TurnFailure("timeout", progress.trouble, { cause }));
  };
  const timer = setTimeout(timeOut, Math.min(turn.timeoutMs, LONGEST_TIMER_MS));
  turn.signal.addEventListener("abort", interrupt);
  if (turn.signal.aborted) interrupt();

  const resumed = turn.chat.mode === "resume" ? turn.chat.chat : undefined;
  const source = turn.chat.mode === "fork" ? turn.chat.id : resumed?.id;
  let call: CliRun | undefined;
  let scratchFolder: string | undefined;
  const scratch = () => (scratchFolder ??= mkdtempSync(join(tmpdir(), "bf-turn-")));
  try {
    if (stoppedBy) throw stoppedBy;
    if (!launch) throw new TurnFailure("not-installed");
    // A malformed id would be taken for an option or a chat's name, and Codex answers an unknown name with a new thread.
    if (source !== undefined && !vendor.chatId.test(source))
      throw new TurnFailure("chat-missing", `${source} is not a chat id`);
    const unable =
      (turn.chat.mode === "fork" && inability(vendor, "adopt")) || (turn.images?.length && inability(vendor, "images"));
    if (unable) throw new TurnFailure("blocked", unable, { remedy: "Ask another seat." });
    const view = await findView(launch);
    await updateCopies(view.copies, view.readable, turn.signal);
    removeUnusedCopies(launch.env);
    progress.rewrite = (text) => withOriginalPaths(view, text);
    const prompt = turn.prompt + copiedFoldersNote(view, turn.prompt);
    call = await vendor.prepare(launch, { ...turn, prompt, view, scratch }, progress, stop.signal);
    await follow(launch, call, progress, stop);
    const { messages } = progress;
    if (messages.length === 0) throw new TurnFailure("empty");
    if (!progress.chatId) throw new TurnFailure("crash", "", { cause: "did not say which chat it used" });
    const { usage, totals } = call.reader.account();
    return { ok: true, messages, chat: { id: progress.chatId, ...(totals && { totals }) }, usage };
  } catch (error) {
    const failure = describeFailure(vendor, stoppedBy ?? asFailure(error), launch?.path);
    if (failure.kind === "chat-missing") return { ok: false, failure, delivered: false };
    const delivered = call ? call.reader.promptSaved() : false;
    if (delivered === undefined) return { ok: false, failure, delivered: "unknown" };
    const chat = resumed ?? (delivered && progress.chatId ? { id: progress.chatId } : undefined);
    return { ok: false, failure, ...(chat && { chat }), delivered: delivered && chat !== undefined };
  } finally {
    clearTimeout(timer);
    turn.signal.removeEventListener("abort", interrupt);
    for (const folder of [scratchFolder, call?.ownFolder]) attempt(() => folder && rmSync(folder, { recursive: true }));
  }
}
