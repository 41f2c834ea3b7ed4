import { Command, Option } from "clipanion";
import { nextMoves } from "../base/hints.ts";
import { comment, commentInEditor, importComments } from "../comment/comment.ts";
import { isPlace } from "../comment/place.ts";
import { recordedLines } from "../comment/text.ts";
import { lines } from "../terminal/format.ts";
import { openEditor } from "../terminal/programs.ts";
import { waitingComments } from "../transcript/standing.ts";
import { BfCommand } from "./base.ts";
import { readInput, warnIfPipeIgnored } from "./input.ts";

const EXAMPLE = 'comment T4 "Why not stream this?"';

export class CommentCommand extends BfCommand {
  static paths = [["comment"]];
  static usage = Command.Usage({
    details: `
      A comment is on a task, a line, a range of lines, or the whole plan. The next \`bf draft\` answers each one, and \`bf finalize\` waits for that. No model is called.

      With no arguments, it opens a copy of the plan in the editor that git uses. What you add there is a comment on the text above it.
    `,
    examples: [
      ["Comment on a task", `bf ${EXAMPLE}`],
      ["Comment on lines 12 to 15", 'bf comment 12-15 "This is out of scope"'],
      ["Comment in the editor", "bf comment"],
      ["Take the comments from another tool", "bf show | revdiff --stdin -o notes.md && bf comment --file notes.md"],
    ],
  });

  files = Option.Array("--file", [], {
    description: "Read comments from this file: text, or an export of revdiff, crit or plannotator",
  });
  words = Option.Rest({ name: "comment" });

  protected async run(): Promise<void> {
    const { json, session, added } = await this.comment();
    this.report(json, lines(recordedLines(added)));
    if (waitingComments(session).length > 0) this.hint(nextMoves("draft to have your comments answered"));
  }

  private async comment() {
    const { context, files, cwd, screen } = this;
    if (this.words.length + files.length === 0) {
      warnIfPipeIgnored(context, [], "--file -");
      const byHand = "Or name a task or a line, and give the comment after it.";
      return this.call((opened) => commentInEditor(opened, (path) => openEditor(screen, opened.repo, path, byHand)));
    }
    const place = isPlace(this.words[0] ?? "") ? this.words[0] : undefined;
    const words = this.words.slice(place ? 1 : 0);
    const text = await readInput({ context, words, files, cwd }, "comment", EXAMPLE);
    const isExport = !place && (files.length > 0 || words.join() === "-");
    return isExport ? this.call(importComments, text) : this.call(comment, { place, text });
  }
}
