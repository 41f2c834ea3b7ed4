// What `bf verify --base` prints: annotations for GitHub, and a summary in Markdown.

import { escapeControls, fenced, oneLine, quote } from "../base/text.ts";
import { annotation } from "../check/text.ts";
import { endingOfRun, proofLine } from "../session/queries/tasks-text.ts";
import { lines } from "../terminal/format.ts";
import { inline } from "../transcript/pages/markdown.ts";
import type { verifyAgainst } from "./against-base.ts";

type BaseResult = Awaited<ReturnType<typeof verifyAgainst>>["json"];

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
