import { Command, Option } from "clipanion";
import { usageError } from "../base/errors.ts";
import { bf, commandLine, withCommandStyle } from "../base/hints.ts";
import { escapeControls } from "../base/text.ts";
import { nextLine, situationOf } from "../council/display/next.ts";
import { statusOf } from "../council/status.ts";
import { recapText, resumeWarnings } from "../session/changes/recap.ts";
import { resume } from "../session/changes/resume.ts";
import type { ListedSession } from "../session/queries/sessions.ts";
import { sessionRows } from "../session/queries/sessions-text.ts";
import { canAsk, pick } from "../terminal/questions.ts";
import { BfCommand } from "./base.ts";

const MOST_OFFERED = 20;

export class ResumeCommand extends BfCommand {
  static paths = [["resume"]];
  static usage = Command.Usage({
    details: `
      Makes a session current and recaps it. Give its name, the start of its name or title, or \`latest\`; on a terminal you can pick from a list. It calls no model.

      Each seat carries on in its native chat where this clone has one that agrees with the log. Otherwise it is briefed from the log, and the recap says why.
    `,
    examples: [
      ["Go back to the newest session", "bf resume latest"],
      ["Resume by the start of a name", "bf resume export"],
    ],
  });

  name = Option.String({ name: "name|latest", required: false });

  protected async run(): Promise<void> {
    const name = this.name ?? this.session ?? ((all: [ListedSession, ...ListedSession[]]) => this.choose(all));
    const { json, resumed, status } = await this.call(async (context) => {
      const result = await resume(context, { name });
      return { ...result, status: statusOf(context, result.resumed) };
    });
    this.report(json, recapText(this.screen, resumed, status.stage, new Date()));
    const situation = { ...situationOf(status, resumed.session), behind: json.behind !== null, resumed: true };
    // The session is current now, so the hints need no `--session`.
    const hints = withCommandStyle({ session: undefined }, () => [...resumeWarnings(resumed), nextLine(situation)]);
    this.hint(escapeControls(["", ...hints].join("\n")));
  }

  private async choose(all: [ListedSession, ...ListedSession[]]): Promise<string> {
    const offered = all.slice(0, MOST_OFFERED);
    const rows = sessionRows(offered, new Date());
    if (this.json || !canAsk(this.context)) {
      const message = `Say which session to resume:\n${rows.map((row) => `  ${row}`).join("\n")}`;
      throw usageError("usage", message, `For example: ${bf(`resume ${all[0].name}`)}, or ${bf("resume latest")}.`);
    }
    if (all.length > offered.length)
      this.hint(`The newest ${offered.length} of ${all.length}; ${commandLine("sessions")} lists them all.`);
    return (await pick(this.context, "Resume which?", offered, rows)).name;
  }
}
