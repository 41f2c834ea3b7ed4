import { Command, Option } from "clipanion";
import { projectNamed } from "../session/filing.ts";
import { startSession } from "../session/journal/open.ts";
import { BfCommand } from "./base.ts";

export default class NewCommand extends BfCommand {
  static usage = Command.Usage({
    details: `
      Starts a session on a branch of its own and makes it current. The branch is named from the title, or from today's date if there is none; the first message then gives the title.
    `,
    examples: [
      ["Start with a title", 'bf new "Export pipeline"'],
      ["File it under a project", 'bf new --project Billing "Invoice numbering"'],
    ],
  });

  project = Option.String("--project", { description: "File the session under this project" });
  words = Option.Rest({ name: "title" });

  protected async run(): Promise<void> {
    const workspace = await this.workspace();
    const project = await projectNamed(workspace, this.project);
    const { name, branch, session } = await startSession(workspace, { title: this.words.join(" "), project });
    this.report(
      { session: name, branch: branch.branch, title: session.title, project: session.project ?? null },
      `${name}\n`,
    );
    this.hint('Next: bf ask "your question"');
  }
}
