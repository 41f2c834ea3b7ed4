import { Command, Option } from "clipanion";
import { usageError } from "../base/errors.ts";
import { harmless, plural } from "../base/text.ts";
import { statusOf } from "../council/status.ts";
import { type Resumed, resumable, resume } from "../session/resume.ts";
import type { Workspace } from "../session/workspace.ts";
import { noteDamage } from "../ui/errors.ts";
import { canAsk, pick } from "../ui/questions.ts";
import { recapText } from "../ui/recap.ts";
import { sessionRows } from "../ui/sessions.ts";
import { statusHint } from "../ui/status.ts";
import { BfCommand } from "./base.ts";

const MOST_OFFERED = 20;

export default class ResumeCommand extends BfCommand {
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
    const workspace = await this.workspace();
    const resumed = await resume(workspace, this.name ?? this.session ?? (await this.choose(workspace)));
    const { located, session, seats, behind } = resumed;
    const status = statusOf(workspace, resumed);
    const { title, project, stage, lead } = status;
    noteDamage(this.screen, resumed.snapshot.damaged);
    this.report(
      {
        session: located.name,
        branch: located.branch,
        where: located.where,
        title,
        project,
        stage,
        lead,
        seats,
        behind,
      },
      recapText(this.screen, resumed, status, new Date()),
    );
    const next = behind
      ? "Next: bf sync"
      : located.merged
        ? 'Next: bf ask "…" to go on with it'
        : statusHint(status, session);
    this.hint(harmless(["", ...cautions(resumed), next].join("\n")));
  }

  private async choose(workspace: Workspace): Promise<string> {
    const all = await resumable(workspace);
    const offered = all.slice(0, MOST_OFFERED);
    const rows = sessionRows(offered, new Date());
    if (this.json || !canAsk(this.context)) {
      const message = `Say which session to resume:\n${rows.map((row) => `  ${row}`).join("\n")}`;
      throw usageError("usage", message, `For example: \`bf resume ${all[0].name}\`, or \`bf resume latest\`.`);
    }
    if (all.length > offered.length)
      this.hint(`The newest ${offered.length} of ${all.length}; bf sessions lists them all.`);
    return (await pick(this.context, "Resume which?", offered, (one) => rows[offered.indexOf(one)] ?? "")).name;
  }
}

function cautions({ located, session, behind, newerInHead }: Resumed): string[] {
  return [
    session.archived && "It is archived; `bf archive --undo` lists it again.",
    behind && `${behind.ref} has ${plural(behind.commits, "commit")} that your branch does not.`,
    !behind &&
      newerInHead > 0 &&
      `It was merged with ${plural(newerInHead, "more entry", "more entries")} than ${located.branch} has. To go on from the merged copy, delete that branch and resume again.`,
  ].filter((line) => typeof line === "string");
}
