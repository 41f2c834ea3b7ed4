import { commandLine } from "../../base/hints.ts";
import { escapeControls, listOf, oneLine } from "../../base/text.ts";
import { fold } from "../../terminal/fold.ts";
import { lines } from "../../terminal/format.ts";
import { type Screen, terminalWidth } from "../../terminal/screen.ts";
import { gradeOf, historyOf, objectionOf, sentenceOf } from "../../transcript/finding.ts";
import { samePointAs } from "../../transcript/same-point.ts";
import type { Finding, Session } from "../../transcript/session.ts";
import { openFindings, raiserOf, stands } from "../../transcript/standing.ts";

/**
 * A tip to waive two findings at once, if two seats have one open each. Only the user can tell whether they make the
 * same point, so the tip leaves the second label blank: `bf waive F1,F… "why"`.
 */
export function samePointTip(session: Session, among = openFindings(session)): string[] {
  const [first, ...others] = among.filter(({ raised }) => raised.kind === "review");
  if (!first) return [];
  const paired = samePointAs(session, first);
  if (!others.some((other) => other.raised.by !== first.raised.by && !paired.includes(other))) return [];
  return [`If two seats raise one point, name both in one waiver: ${commandLine(`waive ${first.label},F… "why"`)}`];
}

export function findingsText(screen: Screen, findings: readonly Finding[], session: Session): string {
  const { chalk } = screen;
  const colours = { blocker: chalk.red, major: chalk.yellow, minor: chalk.reset };
  // Indented, so that no line of somebody's words can pass for another finding.
  const indent = (text: string, hang = "") =>
    fold(escapeControls(text).replace(/^(?=.)/gm, "    "), terminalWidth(screen), hang);
  return findings
    .map((finding) => {
      const { label, severity, state, raised } = finding;
      const standing = (stands(finding) ? colours[severity] : chalk.dim)(`${gradeOf(finding)}, ${state}`);
      const same = samePointAs(session, finding).map((other) => other.label);
      const origin = chalk.dim(
        `· ${oneLine(raiserOf(finding), 60)} · turn ${raised.seq}${same.length > 0 ? ` · same point as ${listOf(same)}` : ""}`,
      );
      const body = [
        indent(objectionOf(finding, { apart: true })),
        ...historyOf(finding).map((each) => indent(`→ ${oneLine(sentenceOf(each), 2000)}`, "  ")),
      ];
      return lines([`${chalk.bold(label.padEnd(3))} ${standing} ${origin}`, ...body]);
    })
    .join("\n");
}
