import { Command, Option } from "clipanion";
import { nextInNewSession } from "../council/display/next.ts";
import { newSession } from "../session/changes/filing.ts";
import { BfCommand } from "./base.ts";

export class NewCommand extends BfCommand {
  static paths = [["new"]];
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
    const { json, session } = await this.call(newSession, { title: this.words.join(" "), project: this.project });
    this.report(json, `${json.session}\n`);
    this.hint(nextInNewSession(session));
  }
}
