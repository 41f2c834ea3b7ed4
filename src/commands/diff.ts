import { Command, Option } from "clipanion";
import { diff } from "../session/queries/diff.ts";
import { diffForScreen } from "../terminal/diff.ts";
import { BfCommand } from "./base.ts";
import { wholeNumber } from "./input.ts";

export class DiffCommand extends BfCommand {
  static paths = [["diff"]];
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
    const [from, to] = [this.from, this.to].map((typed) =>
      wholeNumber("A version", typed?.replace(/^v(?=\d)/i, ""), { min: 1 }),
    );
    const { json } = await this.call(diff, { from, to });
    await this.reportLong(json, () => diffForScreen(this.screen, json.diff));
    if (json.diff === "") this.hint("These versions are the same.");
  }
}
