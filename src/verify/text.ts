// What `bf verify` asks and shows while commands run, its result, and its report for CI.

import { usageError } from "../base/errors.ts";
import { bf } from "../base/hints.ts";
import { escapeControls, fenced, listOf, oneLine, plural, quote } from "../base/text.ts";
import { annotation } from "../check/text.ts";
import { nextInBuilding } from "../council/display/next.ts";
import { endingOfRun, proofLine, taskLines, totalLine, unapprovedLine } from "../session/queries/tasks-text.ts";
import { formatSeconds, lines } from "../terminal/format.ts";
import { type Asker, canAsk, confirm } from "../terminal/questions.ts";
import type { Screen } from "../terminal/screen.ts";
import { inline } from "../transcript/pages/markdown.ts";
import type { verifyAgainst } from "./against-base.ts";
import type { CommandEvent, PlannedCommand, Running, Stage } from "./commands.ts";
import type { RiskJson } from "./risks.ts";
import type { verify } from "./verify.ts";

type VerifyResult = Awaited<ReturnType<typeof verify>>;
type BaseResult = Awaited<ReturnType<typeof verifyAgainst>>["json"];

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

export function verifyText(screen: Screen, { json, summary }: VerifyResult): string {
  const where = json.folder ? [`Commands run in ${oneLine(json.folder)}.`] : [];
  return lines([
    ...where,
    ...taskLines(screen, json.tasks, { tails: true }),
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

const CHANGED =
  "This pull request changes the plan beyond its ticks. Change a plan with `bf amend`, in a request of its own.";

export function baseAnnotations({ plans }: BaseResult): string {
  return lines(
    plans.flatMap(({ file, changed, tasks }) => [
      ...(changed ? [annotation("error", { file, line: 1, title: "bf verify: plan changed" }, CHANGED)] : []),
      ...tasks.flatMap(({ id, line, commands, notRun, proof }) => {
        const place = { file, line, title: `bf verify: ${id}` };
        if (notRun) return annotation("error", place, `The commands of ${id} were not run.`);
        if (commands.length === 0) return annotation("notice", place, `${id} has no command, so nothing checked it.`);
        if (proof && proof.result !== "proven")
          return annotation("warning", place, `${id} is only passing. ${proofLine(proof)}`);
        return commands
          .filter(({ exit }) => exit !== 0)
          .map((run) =>
            annotation("error", place, `${oneLine(run.command)} ${endingOfRun(run)}\n${run.tail ?? ""}`.trim()),
          );
      }),
    ]),
  );
}

/**
 * The report of `--base`, in Markdown. GitHub's runner obeys a line that starts with `::` or holds `##[`, and a test could
 * print one. So a command's output is quoted with `>`, and `##[` is written as `## [`.
 */
export function baseSummary({ base, plans }: BaseResult): string {
  const commit = `\`${base.slice(0, 7)}\``;
  const sections = plans.flatMap(({ session, changed, amended, tasks }) => {
    const rows = tasks.map(({ id, title, state, commands, notRun, proof }) => {
      const results = commands.map((run) => `${inline(oneLine(run.command, 120))}: ${endingOfRun(run)}`);
      const cells = [
        inline(oneLine(`${id}. ${title}`)),
        state,
        proof
          ? `${results.join("; ")}. ${inline(proofLine(proof))}`
          : results.join("; ") || (notRun ? "not run" : "no command"),
      ];
      return `| ${cells.map((cell) => cell.replace(/(?<!\\)\|/g, "\\|")).join(" | ")} |`;
    });
    const output = (of: string, tail?: string | null) => (tail ? `Output of ${of}:\n\n${quote(fenced(tail))}` : []);
    const tails = tasks.flatMap(({ id, commands, proof }) =>
      commands
        .flatMap(({ tail }) => output(inline(id), tail))
        .concat(output(`${inline(id)} without the work`, proof?.tail)),
    );
    return [
      `## bf verify: ${session}`,
      `The commands are those of the plan at ${commit}.`,
      ...(changed ? [`**${CHANGED}**`] : []),
      ...(amended
        ? ["This pull request amends the plan and changes no code, so only the ticks that it adds count."]
        : []),
      rows.length > 0 ? ["| Task | State | Check |", "|---|---|---|", ...rows].join("\n") : "No task is ticked.",
      ...tails,
    ];
  });
  const text = sections.join("\n\n") || `## bf verify\n\nNo plan at ${commit} is being built, so nothing was checked.`;
  return `${escapeControls(text).replaceAll("##[", "## [")}\n`;
}

/** `own` is the name of the session at hand. A finding of any other session is given with that session's name. */
export function riskLine(own: string, risk: RiskJson): string {
  const { session, finding, title, reason, files } = risk;
  const label = session === own ? finding : `${finding} of ${session}`;
  return `The work touches ${oneLine(listOf(files))}, where ${label} was waived: "${oneLine(title)}". The reason: ${oneLine(reason, 300)}`;
}
