// Listing sessions, and filing them: `sessions`, `projects`, `project`, `rename` and `archive`.

import { Command, Option } from "clipanion";
import { commandLine } from "../base/hints.ts";
import { oneLine, plural } from "../base/text.ts";
import { archive, rename, setProject } from "../session/filing-json.ts";
import { listProjects, listSessionsJson } from "../session/listing-json.ts";
import { projectName, projectsText, sessionsText } from "../session/listing-text.ts";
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
    const { json, total, hidden } = await this.call(listSessionsJson, { words, grep, all });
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

export class ProjectCommand extends BfCommand {
  static paths = [["project"]];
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
    if (name?.trim() === "") throw emptyInput("project's name", "project Billing");
    const { json, changed } = await this.call(setProject, { name });
    const project = projectName(json.project);
    const filed = changed ? `Filed ${json.session}` : `${json.session} is already filed`;
    this.report(json, name === undefined ? `${project}\n` : `${filed} under ${project}.\n`);
  }
}

const RENAME_EXAMPLE = 'rename "Chunked export"';

export class RenameCommand extends BfCommand {
  static paths = [["rename"]];
  static usage = Command.Usage({
    details: "Changes the title. The session's name, folder and branch stay, so links and pull requests keep working.",
    examples: [["Give the session a better title", `bf ${RENAME_EXAMPLE}`]],
  });

  words = Option.Rest({ name: "title" });

  protected async run(): Promise<void> {
    const typed = this.words.join(" ");
    if (typed.trim() === "") throw emptyInput("title", RENAME_EXAMPLE);
    const { json, changed } = await this.call(rename, { title: typed });
    this.report(json, `${json.session} is ${changed ? "now" : "already"} titled "${oneLine(json.title)}".\n`);
  }
}

export class ArchiveCommand extends BfCommand {
  static paths = [["archive"]];
  static usage = Command.Usage({
    details: `
      Hides a session from \`bf sessions\` and \`bf resume latest\`: the current one, unless you name another. Nothing is deleted, and \`bf sessions --all\` still lists it.
    `,
    examples: [
      ["Hide the current session", "bf archive"],
      ["Bring one back", "bf archive --undo export-pipeline"],
    ],
  });

  undo = Option.Boolean("--undo", false, { description: "Bring the session back from the archive" });
  name = Option.String({ name: "session", required: false });

  protected async run(): Promise<void> {
    this.session = this.name ?? this.session;
    const { json, changed } = await this.call(archive, { archived: !this.undo });
    const name = json.session;
    const done = this.undo ? `Brought ${name} back from the archive.` : `Archived ${name}.`;
    const already = `${name} is ${this.undo ? "not" : "already"} archived.`;
    this.report(json, `${changed ? done : already}\n`);
    if (!this.undo) this.hint(`To bring it back: ${commandLine(`archive --undo ${name}`, { session: undefined })}`);
  }
}
