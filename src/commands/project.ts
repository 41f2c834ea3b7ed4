import { Command, Option } from "clipanion";
import { oneLine } from "../base/text.ts";
import { INBOX } from "../session/listing.ts";
import { BfCommand } from "./base.ts";
import { emptyInput } from "./input.ts";

export default class ProjectCommand extends BfCommand {
  static usage = Command.Usage({
    details: `
      Files the session under a project, or with no name shows where it is filed. Names that differ only in letter case are one project. Filing is an entry, so it travels with the branch.
    `,
    examples: [
      ["File the session", "bf project Billing"],
      ["Unfile it", "bf project Inbox"],
    ],
  });

  words = Option.Rest({ name: "name" });

  protected async run(): Promise<void> {
    if (this.words.length === 0) {
      const { located, session } = await this.view();
      return this.report(
        { session: located.name, project: session.project ?? null },
        `${oneLine(session.project ?? INBOX)}\n`,
      );
    }
    const typed = this.words.join(" ");
    if (typed.trim() === "") throw emptyInput("project's name", "bf project Billing");
    const { fileUnder } = await import("../session/filing.ts");
    const { name, session, changed } = await fileUnder(await this.workspace(), typed);
    this.report(
      { session: name, project: session.project ?? null },
      `${changed ? `Filed ${name}` : `${name} is already filed`} under ${oneLine(session.project ?? INBOX)}.\n`,
    );
  }
}
