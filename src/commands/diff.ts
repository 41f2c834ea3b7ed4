import { Command, Option } from "clipanion";
import { versionsToCompare } from "../session/versions.ts";
import { diffText } from "../ui/diff.ts";
import { BfCommand } from "./base.ts";
import { wholeNumber } from "./input.ts";

export default class DiffCommand extends BfCommand {
  static usage = Command.Usage({
    details: "Each draft, revision and hand edit that changed the text is a version, numbered from 1.",
    examples: [
      ["See the latest change", "bf diff"],
      ["See all that changed since the first draft", "bf diff 1"],
    ],
  });

  from = Option.String({ required: false });
  to = Option.String({ required: false });

  protected async run(): Promise<void> {
    const numbers = [this.from, this.to].map((typed) =>
      wholeNumber("A version", typed?.replace(/^v(?=\d)/i, ""), { min: 1 }),
    );
    const view = await this.view();
    const [from, to] = versionsToCompare(view, ...numbers);
    const diff = diffText(from, to, this.json ? undefined : this.screen.chalk);
    await this.reportLong({ session: view.located.name, from: from.number, to: to.number, diff }, () => diff);
    if (diff === "") this.hint("These versions are the same.");
  }
}
