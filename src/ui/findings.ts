import { harmless, oneLine } from "../base/text.ts";
import { historyOf, objectionOf, sentenceOf } from "../transcript/finding.ts";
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
      const { label, severity, state, raised } = finding;
      const standing = (stands(finding) ? colours[severity] : chalk.dim)(`${severity}, ${state}`);
      const origin = chalk.dim(`· ${oneLine(raiserOf(finding), 60)} · turn ${raised.seq}`);
      const body = [
        indent(objectionOf(finding)),
        ...historyOf(finding).map((each) => indent(`→ ${oneLine(sentenceOf(each), 2000)}`, "  ")),
      ];
      return lines([`${chalk.bold(label.padEnd(3))} ${standing} ${origin}`, ...body]);
    })
    .join("\n");
}
