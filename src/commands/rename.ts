import { Command, Option } from "clipanion";
import { oneLine } from "../base/text.ts";
import { rename } from "../session/filing-json.ts";
import { BfCommand } from "./base.ts";
import { emptyInput } from "./input.ts";

const EXAMPLE = 'bf rename "Chunked export"';

export default class RenameCommand extends BfCommand {
  static usage = Command.Usage({
    details: "Changes the title. The session's name, folder and branch stay, so links and pull requests keep working.",
    examples: [["Give the session a better title", EXAMPLE]],
  });

  words = Option.Rest({ name: "title" });

  protected async run(): Promise<void> {
    const typed = this.words.join(" ");
    if (typed.trim() === "") throw emptyInput("title", EXAMPLE);
    const { json, changed } = await this.call(rename, { title: typed });
    this.report(json, `${json.session} is ${changed ? "now" : "already"} titled "${oneLine(json.title)}".\n`);
  }
}
