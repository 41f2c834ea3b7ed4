// The two listings: `sessions` and `projects`.

import { Command, Option } from "clipanion";
import { commandLine } from "../base/hints.ts";
import { plural } from "../base/text.ts";
import { searchSessions } from "../session/queries/search.ts";
import { listProjects } from "../session/queries/sessions.ts";
import { projectsText, sessionsText } from "../session/queries/sessions-text.ts";
import { BfCommand } from "./base.ts";
import { emptyInput } from "./input.ts";

const GREP_EXAMPLE = 'sessions --grep "schema drift"';

export class SessionsCommand extends BfCommand {
  static paths = [["sessions"]];
  static usage = Command.Usage({
    details: `
      Lists the sessions by project, newest first, and marks the current one. It finds local branches, remote-tracking branches, and sessions merged into the current branch.

      A word keeps those with it in their name, title or project. Letter case never matters.
    `,
    examples: [
      ["Find a session by its title", "bf sessions export"],
      ["Find where something was said", `bf ${GREP_EXAMPLE}`],
    ],
  });

  all = Option.Boolean("--all", false, { description: "Show archived sessions too" });
  grep = Option.String("--grep", { description: "Only sessions in which this text was said" });
  words = Option.Rest({ name: "word" });

  protected async run(): Promise<void> {
    const { words, grep, all } = this;
    if (grep?.trim() === "") throw emptyInput("text to search for", GREP_EXAMPLE);
    const { json, total, hidden } = await this.call(searchSessions, { words, grep, all });
    this.report(json, this.json ? "" : sessionsText(this.screen, json.sessions, new Date()));

    if (hidden > 0) this.hint(`${plural(hidden, "archived session is", "archived sessions are")} hidden; see --all.`);
    else if (total === 0) this.hint(`There are no sessions yet. Start one with ${commandLine('ask "your question"')}`);
    else if (json.sessions.length === 0) {
      this.hint(`No session matches.${grep === undefined ? " --grep searches what was said." : ""}`);
    }
  }
}

export class ProjectsCommand extends BfCommand {
  static paths = [["projects"]];
  static usage = Command.Usage({
    details: "Lists each project with its count of sessions and its last activity. Unfiled sessions are in Inbox.",
    examples: [["List the projects", "bf projects"]],
  });

  protected async run(): Promise<void> {
    const { json, total, unreadable } = await this.call(listProjects);
    this.report(json, projectsText(this.screen, json.projects, new Date()));
    if (total === 0)
      this.hint(`There are no sessions yet. Start one with ${commandLine('new --project <name> "title"')}`);
    if (unreadable > 0) this.hint(`Sessions that cannot be read are left out; see ${commandLine("sessions")}.`);
  }
}
