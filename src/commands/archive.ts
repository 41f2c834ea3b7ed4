import { Command, Option } from "clipanion";
import { archive } from "../session/filing-json.ts";
import { BfCommand } from "./base.ts";

export default class ArchiveCommand extends BfCommand {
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
    if (!this.undo) this.hint(`To bring it back: ${this.spell(`archive --undo ${name}`)}`);
  }
}
