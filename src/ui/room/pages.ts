// What the room says for itself: on arriving in a session, and for `/help`.
import { oneLine, plural } from "../../base/text.ts";
import { liveStatusOf } from "../../council/running.ts";
import type { View } from "../../session/view.ts";
import type { Place } from "../../session/workspace.ts";
import { isFolded } from "../../transcript/describe.ts";
import { noteDamage } from "../errors.ts";
import { fold, roomOn } from "../fold.ts";
import { columns, lines } from "../format.ts";
import { logText } from "../log.ts";
import type { Screen } from "../screen.ts";
import { statusHint } from "../status.ts";

const RECENT_TURNS = 4;
const RECENT_LINES = 60;

export async function greet(screen: Screen, place: Place, view: View | undefined): Promise<void> {
  const { bold, dim } = screen.chalk;
  if (!view) {
    screen.out(`${bold("A new session.")}\n`);
    return screen.note("Your first message starts it. Open with a seat's name, such as @all, to choose who answers.");
  }
  const { session, located, snapshot } = view;
  const turns = session.entries.slice(1).filter((entry) => !isFolded(entry));
  const recent = (await logText(screen, session, turns.slice(-RECENT_TURNS), false)).split("\n");
  const earlier = turns.length - RECENT_TURNS;
  screen.out(`${bold(oneLine(session.title) || located.name)}\n`);
  if (earlier > 0 || recent.length > RECENT_LINES) {
    screen.out(`${dim(`The end of ${plural(turns.length, "turn")}; /log shows them all.`)}\n`);
  }
  if (turns.length > 0) screen.out(`\n${recent.slice(-RECENT_LINES).join("\n")}\n`);
  noteDamage(screen, snapshot.damaged);
  screen.note(statusHint(liveStatusOf(place, view), session));
}

const KEYS = [
  ["Enter", "Send; while the seats talk, after this turn"],
  ["Alt-Enter, Ctrl-J", "New line (or end the line with \\)"],
  ["Tab", "Complete a command, option, seat or session"],
  ["Up, Down", "Earlier lines"],
  ["Ctrl-O, /projects", "Projects and their sessions"],
  ["Esc, Ctrl-C", "Stop the turn"],
  ["Ctrl-D, /quit", "Leave"],
];

export function roomHelp(screen: Screen, commandList: string): string {
  const keys = lines(columns(KEYS).map((row) => `  ${row}`));
  const text = `${commandList}\nKeys\n${keys}`.replace(/^\w.*$/gm, (heading) => screen.chalk.bold(heading));
  return fold(`${text}\nAnything else is a message. /help <command> has more.\n`, roomOn(screen));
}
