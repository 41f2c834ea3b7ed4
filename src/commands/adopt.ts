import { Command, Option } from "clipanion";
import { usageError } from "../base/errors.ts";
import { bf, commandLine } from "../base/hints.ts";
import { oneLine } from "../base/text.ts";
import { adopt, listChats } from "../council/chats/adopt.ts";
import { nextInNewSession } from "../council/display/next.ts";
import { logText } from "../session/queries/log-text.ts";
import { columns, formatAge, lines } from "../terminal/format.ts";
import { canAsk, pick } from "../terminal/questions.ts";
import { BfCommand } from "./base.ts";
import { wholeNumber } from "./input.ts";

const DEFAULT_LIMIT = 20;

export class AdoptCommand extends BfCommand {
  static paths = [["adopt"]];
  static usage = Command.Usage({
    details: `
      Continues one of your own Claude Code or Codex chats in a new session. With no id, it lists the recent chats of this folder, and on a terminal lets you pick one. The start of an id is enough.

      The chat is forked, so the original stays as it is. Its seat keeps its full memory and writes a handoff, which briefs the other seats. The handoff stays on this clone, apart from the sentence that becomes the session's title.
    `,
    examples: [
      ["Pick from your recent chats", "bf adopt"],
      ["Adopt one by its id", 'bf adopt @claude 3f2a --title "Export pipeline"'],
    ],
  });

  title = Option.String("--title", { description: "The session's title; else it comes from the handoff" });
  project = Option.String("--project", { description: "File the session under this project" });
  limit = Option.String("-n,--limit", { description: `List this many chats; the default is ${DEFAULT_LIMIT}` });
  words = Option.Rest({ name: "@seat, id" });

  /** With an id, `--json` prints the events of the handoff. With none, it prints one document: the list of chats. */
  override get printsEvents(): boolean {
    return this.words.some((word) => !word.startsWith("@"));
  }

  protected async run(): Promise<void> {
    const limit = wholeNumber("--limit", this.limit, { min: 1 }) ?? DEFAULT_LIMIT;
    const [seat, ...moreSeats] = this.words.filter((word) => word.startsWith("@"));
    const [id, ...moreIds] = this.words.filter((word) => !word.startsWith("@"));
    if (moreSeats.length + moreIds.length > 0) {
      throw usageError("usage", "Give at most one seat and one id.", `For example: ${bf("adopt @claude 3f2a")}.`);
    }
    if (id !== undefined) return this.adopt(id, seat);

    const { json } = await this.call(listChats, { seat, limit });
    const { chats } = json;
    if (this.json || !canAsk(this.context) || chats.length === 0) {
      this.report(json, lines(columns(chats.map((chat) => [chat.id, ...cellsOf(chat)]))));
      return this.hint(
        chats.length > 0
          ? `To adopt one: ${commandLine("adopt <id>")}`
          : `You have no chats in this folder. Run ${commandLine("adopt")} where the chat began.`,
      );
    }
    const chat = await pick(this.context, "Adopt which?", chats, columns(chats.map(cellsOf)));
    return this.adopt(chat.id, chat.seat);
  }

  private async adopt(id: string, seat: string | undefined): Promise<void> {
    const { title, project } = this;
    const { session, summary } = await this.withEchoOff(() => this.call(adopt, { id, seat, title, project }));
    if (this.json) return;
    this.printText(logText(this.screen, session, [summary], true));
    this.hint(`\nThat handoff stays on this clone, and your own chat is as it was. ${nextInNewSession(session)}`);
  }
}

function cellsOf({ seat, updatedAt, title }: { seat: string; updatedAt: string; title: string }): string[] {
  return [`@${seat}`, formatAge(updatedAt, new Date()), oneLine(title, 80)];
}
