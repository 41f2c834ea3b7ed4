// Tells the lead why its last reply changed nothing.
import { fenced, listOf } from "../../base/text.ts";
import type { Entry } from "../../transcript/entry.ts";
import type { Session } from "../../transcript/session.ts";

/** Each of these is quoted in full, and the lead has the others in its own reply. */
const QUOTED = 5;

/** The lead's reply that is being asked for again. */
export function refusedReply({ work }: Session): Entry<"answer"> | undefined {
  const last = work?.turns.at(-1);
  return last?.kind === "answer" && last.incomplete ? last : undefined;
}

export function whyRefused({ misses, drops }: Entry<"answer">, hasPlan: boolean): string {
  if (misses) {
    return [
      "None of your last edits was applied, since they apply together or not at all.",
      ...misses.slice(0, QUOTED).map(({ why, quote }) => `This block ${why}:\n${fenced(quote)}`),
      misses.length > QUOTED ? `${misses.length - QUOTED} more failed.` : "",
      "Send all the blocks again, mended, and the footer in full.",
    ]
      .filter(Boolean)
      .join("\n\n");
  }
  if (drops) {
    return (
      `Your last revision was not recorded. It drops all or most of ${listOf(drops)}. Was that meant?` +
      " Whatever is left out of the new text is deleted, even if a note says that it is unchanged." +
      " If you meant that, send it again, with no note in place of what is gone." +
      " If not, send the revision again without the loss. Either way, repeat the footer in full."
    );
  }
  return hasPlan
    ? 'Your last reply was not recorded: it held no complete plan and no edit block. "fixed" needs a change to the text.'
    : "Your last reply held no complete plan, so there is none yet. Send the whole document this time.";
}
