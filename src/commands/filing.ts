// Changing how a session is listed: `project`, `rename` and `archive`.

import { Command, Option } from "clipanion";
import { commandLine } from "../base/hints.ts";
import { oneLine } from "../base/text.ts";
import { archive, rename, setProject } from "../session/changes/filing.ts";
import { projectName } from "../session/queries/sessions-text.ts";
import { BfCommand } from "./base.ts";
import { emptyInput } from "./input.ts";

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
    details:
      "Changes the title. `--name` changes the session's name, and with it its folder and branch, until its first pull request.",
    examples: [
      ["Give the session a better title", `bf ${RENAME_EXAMPLE}`],
      ["Choose the folder that the plan gets on main", "bf rename --name chunked-export"],
    ],
  });

  name = Option.String("--name", { description: "A new name for the session, its folder and its branch" });
  words = Option.Rest({ name: "title" });

  protected async run(): Promise<void> {
    const typed = this.words.join(" ");
    const title = typed.trim() === "" ? undefined : typed;
    if (title === undefined && this.name === undefined) throw emptyInput("title", RENAME_EXAMPLE);
    const { json, changed } = await this.call(rename, { title, name: this.name });
    const is = changed ? "is now" : "is already";
    const said = title
      ? `${json.session} ${is} titled "${oneLine(json.title)}"`
      : `The session ${is} called ${json.session}`;
    this.report(json, `${said}.\n`);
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
