// What the room shows on arriving in a session.

import { oneLine } from "../base/text.ts";
import { nextLine, situationOf } from "../council/display/next.ts";
import { logText } from "../session/queries/log-text.ts";
import { reportWarning } from "../terminal/errors.ts";
import { foldToScreen } from "../terminal/fold.ts";
import type { Screen } from "../terminal/screen.ts";
import { isFolded } from "../transcript/describe.ts";
import type { SessionOverview } from "./lookups.ts";

const RECENT_TURNS = 4;
const RECENT_LINES = 60;

export function greet(screen: Screen, { opened, root }: SessionOverview): void {
  const { bold, dim } = screen.chalk;
  if (!opened) {
    screen.note(`${bold("Botference")} ${dim(oneLine(root))}`);
    screen.note("A new session. Your first message starts it, and goes to every seat unless it opens with a name.");
    return;
  }
  const { session, status, warnings } = opened;
  const turns = session.entries.slice(1).filter((entry) => !isFolded(entry));
  const recent = logText(screen, session, turns.slice(-RECENT_TURNS), false).split("\n");
  const earlier = turns.length - RECENT_TURNS;
  screen.out(foldToScreen(screen, `${bold(oneLine(session.title) || status.session)}\n`));
  if (earlier > 0 || recent.length > RECENT_LINES) {
    screen.out(`${dim("The latest turns; /log shows them all.")}\n`);
  }
  if (turns.length > 0) screen.out(`\n${recent.slice(-RECENT_LINES).join("\n")}\n`);
  for (const warning of warnings) reportWarning(screen, warning);
  screen.note(nextLine(situationOf(status, session)));
}
