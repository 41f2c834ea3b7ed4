import { Command } from "clipanion";
import { listProjects } from "../session/listing-json.ts";
import { projectsText } from "../session/listing-text.ts";
import { BfCommand } from "./base.ts";

export default class ProjectsCommand extends BfCommand {
  static usage = Command.Usage({
    details: "Lists each project with its count of sessions and its last activity. Unfiled sessions are in Inbox.",
    examples: [["List the projects", "bf projects"]],
  });

  protected async run(): Promise<void> {
    const { json, total, unreadable } = await this.call(listProjects);
    this.report(json, projectsText(this.screen, json.projects, new Date()));
    if (total === 0)
      this.hint(`There are no sessions yet. Start one with ${this.spell('new --project <name> "title"')}`);
    if (unreadable > 0) this.hint(`Sessions that cannot be read are left out; see ${this.spell("sessions")}.`);
  }
}
