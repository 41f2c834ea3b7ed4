import { Command, Option } from "clipanion";
import { usageError } from "../base/errors.ts";
import { bf } from "../base/hints.ts";
import { harmless, plural } from "../base/text.ts";
import { sync, syncPreview } from "../sync/json.ts";
import { lines } from "../terminal/format.ts";
import { confirmIfInteractive } from "../terminal/questions.ts";
import { BfCommand } from "./base.ts";

export class SyncCommand extends BfCommand {
  static paths = [["sync"]];
  static usage = Command.Usage({
    details: `
      Fetches the session's branch with your own git remote and credentials, merges it three ways, and pushes it. Everybody's turns are kept, in the same order on every clone. It never forces a push, and refuses to publish commits that are not the session's.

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
  yes = Option.Boolean("-y,--yes", false, { description: "Do not ask before the session's first push" });
  dryRun = Option.Boolean("--dry-run", false, { description: "List the commits to push, and change nothing" });

  protected async run(): Promise<void> {
    if (this.ours && this.theirs) {
      throw usageError("both-sides", "--ours and --theirs cannot both win.", "Pass one of them.");
    }
    const { remote } = this;
    if (this.dryRun) return this.reportPreview(await this.call(syncPreview, { remote }));
    const prefer = this.ours ? "ours" : this.theirs ? "theirs" : undefined;
    const confirm = this.yes || this.json ? undefined : confirmIfInteractive(this.context);
    this.reportSync(await this.call(sync, { remote, prefer, confirm }));
  }

  private reportSync({ json }: Awaited<ReturnType<typeof sync>>): void {
    const { received, commits, pushed, mergedInto, remote, branch } = json;
    const came = received.length > 0 ? plural(received.length, "turn") : plural(commits, "commit");
    const said = [
      ...(commits > 0 ? [`Received ${came} from ${remote}.`] : []),
      ...(pushed > 0 ? [`Pushed ${plural(pushed, "commit")} to ${branch} on ${remote}.`] : []),
      ...(mergedInto ? [`The session is merged into ${mergedInto} on ${remote}, so there is nothing to push.`] : []),
    ];
    this.report(json, harmless(lines(said.length > 0 ? said : [`Up to date with ${remote}.`])));
    if (received.length > 0) this.hint(`Read them with ${bf("log")}. The seats hear them at their next turn.`);
  }

  private reportPreview({ json }: Awaited<ReturnType<typeof syncPreview>>): void {
    const { outgoing, branch, remote } = json;
    const head = `Would push ${plural(outgoing.length, "commit")} to ${branch} on ${remote}:`;
    const listed = outgoing.map(({ commit, subject }) => `  ${commit.slice(0, 8)} ${subject}`);
    this.report(json, harmless(lines(outgoing.length > 0 ? [head, ...listed] : [`Nothing to push to ${remote}.`])));
  }
}
