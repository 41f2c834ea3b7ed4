import { Command, Option } from "clipanion";
import { publish } from "../pr/publish.ts";
import { pullComments } from "../pr/pull.ts";
import { postReplies } from "../pr/reply.ts";
import { approveReplies, approveRound } from "../pr/reply-review.ts";
import { answerComments } from "../pr/round.ts";
import { pullStatus } from "../pr/status.ts";
import {
  intakeHint,
  intakeText,
  outboxHint,
  outcomeText,
  publishedHint,
  publishedText,
  pullStatusHint,
  pullStatusText,
} from "../pr/text.ts";
import type { ContextOptions } from "../session/context.ts";
import { confirmIfInteractive } from "../terminal/questions.ts";
import { BfCommand, SeatsCommand } from "./base.ts";

const REMOTE = { description: "Use this remote" };
const REPO = { description: "The repository that the request is on, as owner/name" };
const ADMIT = { description: "Take this login's comments too; may be repeated" };

/** The flags that `bf pr` and its subcommands share. */
abstract class ForgeCommand extends BfCommand {
  remote = Option.String("--remote", REMOTE);
  repo = Option.String("--repo", REPO);
}

export class PrCommand extends ForgeCommand {
  static paths = [["pr"]];
  static usage = Command.Usage({
    details: `
      Pushes the plan, its decisions and their record to a review branch, one commit for each version. The conversation stays on this clone. It opens the pull request on GitHub through \`gh\`, or on Gitea and Forgejo with \`GITEA_TOKEN\`. It names the target first: the branch that the session was planned against, and from a fork the repository of \`gh repo set-default\`, else the parent. With any other remote, it pushes and prints the description.

      Code renders the description: the goal, a link to the plan, decisions, dissent, questions and sign-off. Run it again to update that part; what people have written around it stays.
    `,
    examples: [
      ["Ask your team for a review", "bf pr"],
      ["See what would be pushed and posted", "bf pr --dry-run"],
    ],
  });

  draft = Option.Boolean("--draft", false, { description: "Open it as a draft" });
  base = Option.String("--base", { description: "The branch that the plan is to be merged into" });
  anew = Option.Boolean("--new", false, { description: "Open another if the last one is closed" });
  yes = Option.Boolean("-y,--yes", false, { description: "Do not ask before the session's first request" });
  dryRun = Option.Boolean("--dry-run", false, { description: "Print what would be pushed and posted" });

  protected async run(): Promise<void> {
    const { remote, repo, base, dryRun, draft, anew } = this;
    const confirm = this.yes || this.json ? undefined : confirmIfInteractive(this.context);
    const { json, published } = await this.call(publish, { remote, repo, base, dryRun, draft, anew, confirm });
    this.report(json, publishedText(published, dryRun));
    this.hint(publishedHint(published, dryRun));
  }
}

export class PrAnswerCommand extends SeatsCommand {
  static paths = [["pr", "answer"]];
  static usage = Command.Usage({
    details: `
      Pulls the comments, has the lead answer them and the other seats check that once, and shows you the change and the replies. After one confirmation, it publishes the version and posts. It stops if the check finds a blocker.

      If it is cut short, run it again: it goes on from there, and asks and posts nothing twice.
    `,
    examples: [
      ["Answer a round of review", "bf pr answer"],
      ["See what waits, and call no model", "bf pr answer --dry-run"],
    ],
  });

  remote = Option.String("--remote", REMOTE);
  repo = Option.String("--repo", REPO);
  admit = Option.Array("--admit", [], ADMIT);
  yes = Option.Boolean("-y,--yes", false, { description: "Publish and post without asking" });
  dryRun = Option.Boolean("--dry-run", false, { description: "List what waits, and change nothing" });

  private isAnnounced = false;

  /** Each of the three steps opens the session, and only the first is to print its name. */
  protected override get options(): ContextOptions {
    const options = super.options;
    const emit: ContextOptions["emit"] = (event) => {
      if (event.type !== "session" || !this.isAnnounced) options.emit?.(event);
      this.isAnnounced ||= event.type === "session";
    };
    return { ...options, emit };
  }

  protected async run(): Promise<void> {
    const { remote, repo, dryRun, admit, yes } = this;
    const consent = { terminal: this.context, yes, dryRun, print: (text: string) => this.printText(text) };
    const pulled = await this.call(pullComments, { remote, repo, dryRun, admit });
    this.printText(intakeText(pulled.json));
    if (!dryRun) await this.withEchoOff(() => this.call(answerComments));
    const { json, outbox } = await this.call(postReplies, {
      remote,
      repo,
      dryRun,
      approve: (outbox) => approveRound(outbox, consent),
      onOutcome: (outcome) => this.printText(outcomeText(outcome)),
    });
    this.report({ ...pulled.json, ...json }, "");
    this.hint(outboxHint(outbox, dryRun));
  }
}

export class PrPullCommand extends ForgeCommand {
  static paths = [["pr", "pull"]];
  static usage = Command.Usage({
    details: `
      Merges reviewers' commits and accepted suggestions, and makes each comment a finding for the lead to answer. Those of a review that requests changes stop \`bf finalize\` until they are answered or waived. Pulling again adds only what has changed.

      Comments reach a model that can read your repository, so only those of people with write access come in. The others, and bots, are counted. \`--admit\` lasts for this session on this machine.
    `,
    examples: [
      ["Bring in the review", "bf pr pull"],
      ["Let in someone with no write access", "bf pr pull --admit <login>"],
    ],
  });

  admit = Option.Array("--admit", [], ADMIT);
  dryRun = Option.Boolean("--dry-run", false, { description: "List the comments, and commit nothing" });

  protected async run(): Promise<void> {
    const { remote, repo, dryRun, admit } = this;
    const { json, intake } = await this.call(pullComments, { remote, repo, dryRun, admit });
    this.report(json, intakeText(json));
    this.hint(intakeHint(intake, dryRun));
  }
}

export class PrReplyCommand extends ForgeCommand {
  static paths = [["pr", "reply"]];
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
    const { remote, repo, dryRun, yes } = this;
    const consent = { terminal: this.context, yes, dryRun, print: (text: string) => this.printText(text) };
    const { json, outbox } = await this.call(postReplies, {
      remote,
      repo,
      dryRun,
      approve: (outbox) => this.call(({ repo }) => approveReplies(outbox, repo, consent)),
      onOutcome: (outcome) => this.printText(outcomeText(outcome)),
    });
    this.report(json, "");
    this.hint(outboxHint(outbox, dryRun));
  }
}

export class PrStatusCommand extends ForgeCommand {
  static paths = [["pr", "status"]];
  static usage = Command.Usage({
    details: `
      Reads the pull request live, and changes nothing: its state, the threads with no answer, and who approved which version of the plan. It works after the merge too.
    `,
    examples: [["Ask whether it is merged", "bf pr status --json | jq -r .pull.state"]],
  });

  protected async run(): Promise<void> {
    const { json, status } = await this.call(pullStatus, { remote: this.remote, repo: this.repo });
    this.report(json, pullStatusText(status));
    this.hint(pullStatusHint(status));
  }
}
