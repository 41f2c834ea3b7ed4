import { Command, Option } from "clipanion";
import { usageError } from "../base/errors.ts";
import { listOf, oneLine } from "../base/text.ts";
import { PAGES, pageOf } from "../session/pages.ts";
import { WorkingCopy } from "../store/working-copy.ts";
import { documentFor } from "../ui/document.ts";
import { BfCommand } from "./base.ts";

export default class ShowCommand extends BfCommand {
  static usage = Command.Usage({
    details: `
      The pages are \`plan\` (the default), \`checkpoint\`, \`decisions\` and \`transcript\`. A terminal gets them rendered, and a pipe gets the Markdown itself.
    `,
    examples: [
      ["Read the plan", "bf show"],
      ["Save the checkpoint", "bf show checkpoint > checkpoint.md"],
    ],
  });

  page = Option.String({ required: false });

  protected async run(): Promise<void> {
    const typed = (this.page ?? "plan").toLowerCase().replace(/^implementation-|\.md$/g, "");
    const page = PAGES.find((name) => name === typed);
    if (!page) throw usageError("usage", `There is no page "${oneLine(typed, 40)}".`, `Choose ${listOf(PAGES, "or")}.`);
    const view = await this.view();
    const text = await pageOf(view, page);
    await this.reportLong({ session: view.located.name, page, text }, () => documentFor(this.screen, text));
    if (page === "plan" && new WorkingCopy(view.place.repo.root, view.located.name).edit()) {
      this.hint("The working copy has edits that this does not show. The next command that writes commits them.");
    }
    if (page === "checkpoint" && view.plan?.hash !== view.session.checkpoint?.plan) {
      this.hint("The plan has changed since this checkpoint. `bf finalize` writes a new one.");
    }
  }
}
