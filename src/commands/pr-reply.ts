import { Command, Option } from "clipanion";
import { BfError, usageError } from "../base/errors.ts";
import type { CommentReply } from "../pr/answers.ts";
import { prReply } from "../pr/json.ts";
import type { Outbox } from "../pr/reply.ts";
import { reviewReplies } from "../pr/reply-review.ts";
import { outboxHint, outboxText, outcomeText } from "../pr/text.ts";
import { canAsk } from "../terminal/questions.ts";
import { ForgeCommand } from "./forge-command.ts";

export default class PrReplyCommand extends ForgeCommand {
  static usage = Command.Usage({
    details: `
      Shows the lead's answer to each comment, for you to post, skip or edit. Then it pushes, posts each in its thread, marked as a model's or, if you edited it, as yours, and refreshes the description. A waived comment gets your reason, marked as yours.

      After a failure, run it again, from any clone: it posts nothing twice.
    `,
    examples: [
      ["Read the answers, then post them", "bf pr reply"],
      ["Post from a script", "bf pr reply --yes"],
    ],
  });

  yes = Option.Boolean("-y,--yes", false, { description: "Post without asking" });
  dryRun = Option.Boolean("--dry-run", false, { description: "Show the answers, and push and post nothing" });

  protected async run(): Promise<void> {
    const { remote, repo, dryRun } = this;
    const { json, outbox } = await this.call(prReply, {
      remote,
      repo,
      dryRun,
      approve: (outbox) => this.choose(outbox),
      onOutcome: (outcome) => this.say(outcomeText(outcome)),
    });
    this.report(json, "");
    this.hint(dryRun ? "Nothing was pushed or posted." : outboxHint(this.spell, outbox));
  }

  private async choose(outbox: Outbox): Promise<CommentReply[]> {
    const mustAsk = !this.dryRun && !this.yes && outbox.answers.length + outbox.outgoing.length > 0;
    if (mustAsk && canAsk(this.context)) {
      const chosen = await this.call(({ repo }) => reviewReplies(this.context, repo, outbox));
      if (chosen) return chosen;
      throw new BfError("declined", "Nothing was pushed or posted.", {
        hint: "The answers, and your edits, are kept.",
      });
    }
    this.say(await outboxText(this.screen, outbox, this.dryRun));
    if (!mustAsk) return outbox.answers;
    const hint = "Run `bf pr reply --yes` to post. Nothing was pushed or posted.";
    throw usageError("needs-yes", "There is no terminal on which to ask before posting.", hint);
  }
}
