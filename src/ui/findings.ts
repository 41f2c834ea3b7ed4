import { harmless, oneLine } from "../base/text.ts";
import { closingOf, speakerOf } from "../transcript/describe.ts";
import type { Finding } from "../transcript/session.ts";
import { raiserOf, stands } from "../transcript/standing.ts";
import { fold, roomOn } from "./fold.ts";
import { lines } from "./format.ts";
import type { Screen } from "./screen.ts";

export function findingsText(screen: Screen, findings: readonly Finding[]): string {
  const { chalk } = screen;
  const colours = { blocker: chalk.red, major: chalk.yellow, minor: chalk.reset };
  // Indented, so that no line of somebody's words can pass for another finding.
  const indent = (text: string, hang = "") => fold(harmless(text).replace(/^(?=.)/gm, "    "), roomOn(screen), hang);
  return findings
    .map((finding) => {
      const { label, severity, state, title, detail, raised } = finding;
      const standing = (stands(finding) ? colours[severity] : chalk.dim)(`${severity}, ${state}`);
      const origin = chalk.dim(`· ${oneLine(raiserOf(finding), 60)} · turn ${raised.seq}`);
      const words = raised.kind === "comment" ? [raised.body] : [title, detail ?? ""];
      const body = [
        ...words.filter(Boolean).map((text) => indent(text)),
        ...historyOf(finding).map((text) => indent(text, "  ")),
      ];
      return lines([`${chalk.bold(label.padEnd(3))} ${standing} ${origin}`, ...body]);
    })
    .join("\n");
}

function historyOf({ answers, upheld, settled }: Finding): string[] {
  const history = answers.map(({ action, why, entry }) => `@${entry.by}: ${action}${why ? `. ${why}` : ""}`);
  if (upheld) history.push(`@${upheld.by} did not accept that${upheld.body ? `: ${upheld.body}` : "."}`);
  if (settled?.kind === "waiver") history.push(`Waived by ${speakerOf(settled)}: ${settled.body}`);
  else if (settled) history.push(`${closingOf(settled)}.`);
  return history.map((text) => `→ ${oneLine(text, 2000)}`);
}
