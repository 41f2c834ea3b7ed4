import { Command, Option } from "clipanion";
import { BfError, usageError } from "../base/errors.ts";
import type { Outbox } from "../pr/reply.ts";
import { outboxHint, outboxQuestion, outboxText, outcomeText } from "../ui/pr.ts";
import { canAsk, confirm } from "../ui/questions.ts";
import { ForgeCommand } from "./pr-base.ts";

export default class PrReplyCommand extends ForgeCommand {
  static usage = Command.Usage({
    details: `
      Shows the lead's answer to each comment and asks. Then it pushes, posts each answer in its thread, marked as a model's, and refreshes the description. A waived comment gets your reason, marked as yours.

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
    const { remote, dryRun } = this;
    const { json, outbox } = await this.bf.prReply({
      remote,
      dryRun,
      approve: async (outbox) => {
        const shown = outboxText(outbox, dryRun);
        this.say(shown);
        if (!dryRun && !this.yes && outbox.answers.length + outbox.outgoing.length > 0) await this.ask(outbox, shown);
      },
      onOutcome: (outcome) => this.say(outcomeText(outcome)),
    });
    this.report(json, "");
    this.hint(dryRun ? "Nothing was pushed or posted." : outboxHint(this.spell, outbox));
  }

  private async ask(outbox: Outbox, shown: string): Promise<void> {
    if (!canAsk(this.context)) {
      const hint = "Run `bf pr reply --yes` to post. Nothing was pushed or posted.";
      throw usageError("needs-yes", "There is no terminal on which to ask before posting.", hint);
    }
    if (this.json || !this.screen.rich) this.screen.note(shown);
    if (await confirm(this.context, outboxQuestion(outbox))) return;
    throw new BfError("declined", "Nothing was pushed or posted.", {
      hint: "The answers are kept. `bf waive` puts your own reason in place of one.",
    });
  }
}
