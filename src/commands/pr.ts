import { Command, Option } from "clipanion";
import { pr } from "../pr/json.ts";
import { publishedHint, publishedText } from "../pr/text.ts";
import { confirmOn } from "../terminal/questions.ts";
import { ForgeCommand } from "./forge-command.ts";

export default class PrCommand extends ForgeCommand {
  static usage = Command.Usage({
    details: `
      Pushes the planning branch and opens its pull request, on GitHub through \`gh\`, or on Gitea and Forgejo with \`GITEA_TOKEN\`. It names the target first: the branch that the session was planned against, and from a fork the repository of \`gh repo set-default\`, else the parent. With any other remote, it pushes and prints the description.

      Code renders the description: the goal, a link to the plan, decisions, dissent, questions and sign-off. Run it again to update that part; what people have written around it stays.
    `,
    examples: [
      ["Ask your team for a review", "bf pr"],
      ["See what would be pushed and posted", "bf pr --dry-run"],
    ],
  });

  draft = Option.Boolean("--draft", false, { description: "Open it as a draft" });
  base = Option.String("--base", { description: "The branch that the plan is to be merged into" });
  anew = Option.Boolean("--new", false, { description: "Open another if the last one is closed or merged" });
  yes = Option.Boolean("-y,--yes", false, { description: "Do not ask before the session's first push" });
  dryRun = Option.Boolean("--dry-run", false, { description: "Print what would be pushed and posted" });

  protected async run(): Promise<void> {
    const { remote, repo, base, dryRun, draft, anew } = this;
    const confirm = this.yes || this.json ? undefined : confirmOn(this.context);
    const { json, published } = await this.call(pr, { remote, repo, base, dryRun, draft, anew, confirm });
    this.report(json, publishedText(published, dryRun));
    this.hint(publishedHint(this.spell, published, dryRun));
  }
}
