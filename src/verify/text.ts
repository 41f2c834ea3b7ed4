// What `bf verify` asks and shows while commands run, and its result.

import { usageError } from "../base/errors.ts";
import { bf } from "../base/hints.ts";
import { listOf, oneLine, plural } from "../base/text.ts";
import { nextInBuilding } from "../council/display/next.ts";
import { endingOfRun, taskLines, totalLine, unapprovedLine } from "../session/queries/tasks-text.ts";
import { formatSeconds, lines } from "../terminal/format.ts";
import { type Asker, canAsk, confirm } from "../terminal/questions.ts";
import type { Screen } from "../terminal/screen.ts";
import type { CommandEvent, PlannedCommand, Running, Stage } from "./commands.ts";
import { riskLine } from "./risks.ts";
import type { verify } from "./verify.ts";

type VerifyResult = Awaited<ReturnType<typeof verify>>;

/** All that does not show as itself: controls, marks of direction, characters of no width, and unusual spaces. */
const UNSEEN = /(?![\n ])[\p{C}\p{Z}\p{Default_Ignorable_Code_Point}]/gu;

/**
 * A command as the user sees it before agreeing to run it. Nothing in it can hide: an escape character shows as
 * `⟨U+1B⟩`, and 200 spaces as `⟨200 blanks⟩`. Each line starts with `│`, so none can pass for bf's own words.
 */
export function shownCommand(command: string): string {
  const visible = command
    .replace(UNSEEN, (char) => (char === "\t" ? "⇥" : `⟨U+${char.codePointAt(0)?.toString(16).toUpperCase()}⟩`))
    .replace(/ {40,}|\n[ \n]*\n[ \n]*\n/g, (gap) => `⟨${gap.length} blanks⟩${gap.includes("\n") ? "\n" : ""}`);
  return visible.replace(/^/gm, "  │ ");
}

function commandList(commands: PlannedCommand[]): string {
  return commands.map(({ command, tasks }) => `${oneLine(listOf(tasks))}:\n${shownCommand(command)}`).join("\n");
}

/** Asks on the terminal. `--yes` is not remembered as consent, since a script or an agent may have passed it. */
export function consentOn(asker: Asker, yes: boolean): Running["consent"] {
  return async (commands) => {
    if (yes) {
      asker.screen.note(commandList(commands));
      return "all";
    }
    if (!canAsk(asker)) {
      asker.screen.note(commandList(commands));
      throw usageError(
        "no-consent",
        `The plan has ${plural(commands.length, "command")} to run, and there is no terminal to ask on. Nothing was run.`,
        "Read them above. If you trust them, pass --yes.",
      );
    }
    const fresh = commands.filter(({ known }) => !known);
    if (fresh.length === 0) return "known";
    const shown = commandList(fresh);
    asker.screen.note(
      `A model, or whoever edited the plan, wrote this. It would run as you, with no sandbox.\nEach command may run three times: here, and twice in a private copy, once on the earlier code.\n${shown}`,
    );
    // The question gives the number of lines, in case some have scrolled off the screen.
    const size = fresh.reduce((sum, { command }) => sum + command.split("\n").length, 0);
    const what = `${fresh.length === 1 ? "this command" : `these ${fresh.length} commands`}${size > fresh.length ? ` (${size} lines)` : ""}`;
    return (await confirm(asker, `Run ${what}?`)) ? "remember" : "known";
  };
}

const STAGES: Record<Stage, string> = { here: "", without: " without the work", with: " with the work put back" };

/** A line for each command as it ends, and on a terminal a clock while it runs. */
export function commandProgress(screen: Screen): { hear(event: CommandEvent): void; close(): void } {
  const { noteChalk: chalk } = screen;
  let timer: NodeJS.Timeout | undefined;
  const close = () => {
    clearInterval(timer);
    screen.live([]);
  };
  function hear(event: CommandEvent): void {
    close();
    const [command, where] = [oneLine(event.command, 60), STAGES[event.stage]];
    if (event.type === "command-end") {
      const isGood = (event.run.exit === 0) !== (event.stage === "without");
      const expected = isGood && event.stage === "without" ? ", as it should" : "";
      const ending = (isGood ? chalk.green : chalk.red)(endingOfRun(event.run) + where + expected);
      screen.note(`\`${command}\` ${ending} ${chalk.dim(`(${formatSeconds(Math.round(event.ms / 1000))})`)}`);
      return;
    }
    const doing = `Running${where}: ${command}`;
    const started = Date.now();
    const clock = () => formatSeconds(Math.round((Date.now() - started) / 1000));
    const draw = () => screen.live([chalk.dim(oneLine(`${clock()} · ${doing}`, screen.width() - 2))]);
    if (screen.rich) {
      draw();
      timer = setInterval(draw, 1000).unref();
    } else if (event.stage === "here") screen.note(doing);
  }
  return { hear, close };
}

export function verifyText(screen: Screen, { json, summary, provenNow }: VerifyResult): string {
  const where = json.folder ? [`Commands run in ${oneLine(json.folder)}.`] : [];
  return lines([
    ...where,
    ...taskLines(screen, json.tasks, { tails: true, provenNow }),
    ...noCommandLine(json),
    totalLine(summary),
  ]);
}

/** A task whose checks are all prose can be `reviewed` at best. */
function noCommandLine({ tasks }: VerifyResult["json"]): string[] {
  const ids = tasks.filter(({ checks }) => checks.every(({ kind }) => kind !== "command")).map(({ id }) => id);
  if (ids.length === 0) return [];
  const amend = bf('amend "Give each task a Verify: command"');
  return [`No command checks ${oneLine(listOf(ids))}, so only a seat can judge the work. For a proof: ${amend}.`];
}

/** `review` is whether a seat was meant to read the diff. */
export function verifyWarnings({ json, unrecorded }: VerifyResult, { review }: { review: boolean }): string[] {
  return [
    ...json.risks.map((risk) => riskLine(json.session, risk)),
    json.unapproved.length > 0 && unapprovedLine(json.unapproved),
    json.notRun.length > 0 && `The commands of ${oneLine(listOf(json.notRun))} were not run.`,
    unrecorded !== undefined &&
      `This result is not recorded${review ? ", and no seat read the diff" : ""}. ${unrecorded}`,
  ].filter((warning) => warning !== false);
}

export function seatFailures({ json }: VerifyResult): string[] {
  return (json.review?.failures ?? []).map(({ seat, message, remedy }) => `@${seat}: ${message} ${remedy}`);
}

/** Whether a seat began to read the diff, and failed or was stopped. */
export function isReviewCutShort({ json }: VerifyResult): boolean {
  return json.review !== null && json.review.reason !== "inspected";
}

/** Empty if the review was cut short or the result is not recorded: the tasks' states are then out of date. */
export function verifyHint(result: VerifyResult): string {
  return isReviewCutShort(result) || result.unrecorded !== undefined ? "" : nextInBuilding(result.summary);
}
