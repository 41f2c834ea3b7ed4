import { Command, Option } from "clipanion";
import { usageError } from "../base/errors.ts";
import { oneLine } from "../base/text.ts";
import { type Adoptable, adopt, adoptable, chatNamed, RECENT, type Search } from "../council/verbs/adopt.ts";
import type { Workspace } from "../session/workspace.ts";
import { formatAge } from "../ui/age.ts";
import { columns, lines } from "../ui/format.ts";
import { logText } from "../ui/log.ts";
import { canAsk, pick } from "../ui/questions.ts";
import { BfCommand } from "./base.ts";
import { wholeNumber } from "./input.ts";

const NO_CHATS = "You have no chats in this folder. Run bf adopt where the chat began.";

export default class AdoptCommand extends BfCommand {
  static usage = Command.Usage({
    details: `
      Continues one of your own Claude Code or Codex chats in a new session. With no id, it lists the recent chats of this folder, and on a terminal lets you pick one. The start of an id is enough.

      The chat is forked, so the original stays as it is. Its seat keeps its full memory and writes a handoff, which briefs the other seats. Only the handoff enters git.
    `,
    examples: [
      ["Pick from your recent chats", "bf adopt"],
      ["Adopt one by its id", 'bf adopt @claude 3f2a --title "Export pipeline"'],
    ],
  });

  title = Option.String("--title", { description: "The session's title; else it comes from the handoff" });
  project = Option.String("--project", { description: "File the session under this project" });
  limit = Option.String("-n,--limit", { description: `List this many chats; the default is ${RECENT}` });
  words = Option.Rest({ name: "@seat, id" });

  protected async run(): Promise<number | undefined> {
    const limit = wholeNumber("--limit", this.limit, { min: 1 }) ?? RECENT;
    const [seat, ...moreSeats] = this.words.filter((word) => word.startsWith("@"));
    const [id, ...moreIds] = this.words.filter((word) => !word.startsWith("@"));
    if (moreSeats.length + moreIds.length > 0) {
      throw usageError("usage", "Give at most one seat and one id.", "For example: `bf adopt @claude 3f2a`.");
    }
    const search = { cwd: this.cwd, seat };
    if (id === undefined && (this.json || !canAsk(this.context))) return this.list(search, limit);
    return this.council(async (workspace) => {
      const chat =
        id === undefined ? await this.choose(workspace, search, limit) : await chatNamed(workspace, search, id);
      if (!chat) return void this.hint(NO_CHATS);
      const { journal, handoff } = await adopt(workspace, chat, { title: this.title, project: this.project });
      if (!this.json) this.report(null, await logText(this.screen, journal.session, [handoff], true));
      this.hint(`\nOnly that handoff is committed; your own chat is as it was. Next: bf ask "your question"`);
      return undefined;
    });
  }

  private async list(search: Search, limit: number): Promise<undefined> {
    const chats = await adoptable(await this.workspace(), search, limit);
    this.report(
      { chats: chats.map(({ id, seat, title, updatedAt }) => ({ id, seat: seat.name, title, updatedAt })) },
      lines(columns(chats.map((chat) => [chat.id, ...cellsOf(chat)]))),
    );
    this.hint(chats.length > 0 ? "Next: bf adopt <id>" : NO_CHATS);
  }

  private async choose(workspace: Workspace, search: Search, limit: number): Promise<Adoptable | undefined> {
    const chats = await adoptable(workspace, search, limit);
    const rows = columns(chats.map(cellsOf));
    return chats[0] && pick(this.context, "Adopt which?", chats, (chat) => rows[chats.indexOf(chat)] ?? "");
  }
}

function cellsOf({ seat, updatedAt, title }: Adoptable): string[] {
  return [`@${seat.name}`, formatAge(updatedAt.toISOString(), new Date()), oneLine(title, 80)];
}
