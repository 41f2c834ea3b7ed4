import { Command, Option } from "clipanion";
import { setProject } from "../session/filing-json.ts";
import { projectName } from "../session/listing-text.ts";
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
    const name = this.words.length > 0 ? this.words.join(" ") : undefined;
    if (name?.trim() === "") throw emptyInput("project's name", "bf project Billing");
    const { json, changed } = await this.call(setProject, { name });
    const project = projectName(json.project);
    const filed = changed ? `Filed ${json.session}` : `${json.session} is already filed`;
    this.report(json, name === undefined ? `${project}\n` : `${filed} under ${project}.\n`);
  }
}
