import { Command, Option } from "clipanion";
import { publishedHint, publishedText } from "../ui/pr.ts";
import { ForgeCommand } from "./pr-base.ts";

export default class PrCommand extends ForgeCommand {
  static usage = Command.Usage({
    details: `
      Pushes the planning branch and opens its pull request, on GitHub through \`gh\`, or on Gitea and Forgejo with \`GITEA_TOKEN\`. From a fork, it opens on the parent. With any other remote, it pushes and prints the description.

      Code renders the description: the goal, a link to the plan, decisions, dissent, questions and sign-off. Run it again to update that part; what people have written around it stays.
    `,
    examples: [
      ["Ask your team for a review", "bf pr"],
      ["See what would be pushed and posted", "bf pr --dry-run"],
    ],
  });

  draft = Option.Boolean("--draft", false, { description: "Open it as a draft" });
  anew = Option.Boolean("--new", false, { description: "Open another if the last one is closed or merged" });
  dryRun = Option.Boolean("--dry-run", false, { description: "Print what would be pushed and posted" });

  protected async run(): Promise<void> {
    const { remote, dryRun, draft, anew } = this;
    const { json, published } = await this.bf.pr({ remote, dryRun, draft, anew });
    this.report(json, publishedText(published, dryRun));
    this.hint(publishedHint(this.spell, published, dryRun));
  }
}
