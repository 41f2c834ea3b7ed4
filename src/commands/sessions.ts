import { Command, Option } from "clipanion";
import { plural } from "../base/text.ts";
import { listSessions } from "../session/listing.ts";
import { named, saying } from "../session/search.ts";
import { sessionsText } from "../ui/sessions.ts";
import { BfCommand } from "./base.ts";
import { emptyInput } from "./input.ts";

const EXAMPLE = 'bf sessions --grep "schema drift"';

export default class SessionsCommand extends BfCommand {
  static usage = Command.Usage({
    details: `
      Lists the sessions by project, newest first, and marks the current one. It finds local branches, remote-tracking branches, and sessions merged into the current branch.

      A word keeps those with it in their name, title or project. Letter case never matters.
    `,
    examples: [
      ["Find a session by its title", "bf sessions export"],
      ["Find where something was said", EXAMPLE],
    ],
  });

  all = Option.Boolean("--all", false, { description: "Show archived sessions too" });
  grep = Option.String("--grep", { description: "Only sessions in which this text was said" });
  words = Option.Rest({ name: "word" });

  protected async run(): Promise<void> {
    if (this.grep?.trim() === "") throw emptyInput("text to search for", EXAMPLE);
    const place = await this.place();
    const listed = await listSessions(place);
    const wanted = named(listed, this.words);
    const found = this.grep === undefined ? wanted : await saying(place, wanted, this.grep.slice(0, 1000));
    const sessions = found.filter(({ archived }) => this.all || !archived);
    this.report({ sessions }, this.json ? "" : sessionsText(this.screen, sessions, new Date()));

    const hidden = found.length - sessions.length;
    if (hidden > 0) this.hint(`${plural(hidden, "archived session is", "archived sessions are")} hidden; see --all.`);
    else if (listed.length === 0) this.hint('There are no sessions yet. Start one with bf ask "your question"');
    else if (found.length === 0) {
      this.hint(`No session matches.${this.grep === undefined ? " --grep searches what was said." : ""}`);
    }
  }
}
