import { Command, Option } from "clipanion";
import { usageError } from "../base/errors.ts";
import { sync, syncPreview } from "../sync/sync.ts";
import { previewText, receivedHint, syncText } from "../sync/text.ts";
import { confirmIfInteractive } from "../terminal/questions.ts";
import { BfCommand } from "./base.ts";

export class SyncCommand extends BfCommand {
  static paths = [["sync"]];
  static usage = Command.Usage({
    details: `
      Shares the whole conversation, which no pull request holds. It fetches the session's branch with your own git remote and credentials, merges it three ways, and pushes it. Everybody's turns are kept, in the same order on every clone. It never forces a push, and refuses to publish commits that are not the session's.

      Turns that you took back before any remote had them are never pushed. If a forced push has removed turns that you have, as to purge a secret, it stops and names them.

      If both sides changed the same lines of the plan, it stops and writes \`conflict.md\` beside the plan's working copy. Mend that file and sync again, or let one side win.
    `,
    examples: [
      ["Exchange turns with your team", "bf sync"],
      ["List what would be pushed to another remote", "bf sync upstream --dry-run"],
      ["Settle a conflict with the remote's lines", "bf sync --theirs"],
    ],
  });

  remote = Option.String({ name: "remote", required: false });
  ours = Option.Boolean("--ours", false, { description: "Where both sides changed the same lines, keep yours" });
  theirs = Option.Boolean("--theirs", false, { description: "Where both sides changed the same lines, keep theirs" });
  drop = Option.Boolean("--drop", false, { description: "Drop the turns that a forced push removed from the remote" });
  restore = Option.Boolean("--restore", false, { description: "Publish those turns, or a deleted branch, again" });
  all = Option.Boolean("--all", false, { description: "Also publish the branch's commits that are not the session's" });
  yes = Option.Boolean("-y,--yes", false, { description: "Do not ask before a remote first gets your turns" });
  dryRun = Option.Boolean("--dry-run", false, { description: "List the commits to push, and change nothing" });

  protected async run(): Promise<void> {
    if (this.ours && this.theirs) {
      throw usageError("both-sides", "--ours and --theirs cannot both win.", "Pass one of them.");
    }
    if (this.drop && this.restore) {
      throw usageError("usage", "Turns cannot be both dropped and restored.", "Pass --drop or --restore.");
    }
    const { remote, all } = this;
    const lostTurns = this.drop ? "drop" : this.restore ? "restore" : undefined;
    if (this.dryRun) {
      const { json } = await this.call(syncPreview, { remote, lostTurns, all });
      return this.report(json, previewText(json));
    }
    const prefer = this.ours ? "ours" : this.theirs ? "theirs" : undefined;
    const confirm = this.yes || this.json ? undefined : confirmIfInteractive(this.context);
    const { json } = await this.call(sync, { remote, prefer, lostTurns, all, confirm });
    this.report(json, syncText(json));
    if (json.received.length > 0) this.hint(receivedHint());
  }
}
