import { Command } from "clipanion";
import { EXIT } from "../base/errors.ts";
import { findSessions } from "../store/catalog.ts";
import { currentSession } from "../store/local.ts";
import { roomHelp } from "../ui/room/pages.ts";
import { type RoomCommands, viewOf } from "../ui/room/setting.ts";
import { BfCommand } from "./base.ts";
import { completeInRoom } from "./complete.ts";
import { commandsIn, wholeTerminal } from "./nested.ts";
import { commandList } from "./overview.ts";

export default class PlanCommand extends BfCommand {
  static usage = Command.Usage({
    details: `
      Keeps the council open as a group chat, on the current session or a new one. It makes the same commits as single commands do. Type a message, or any command after a slash: \`/draft 1\`. \`/help\` lists them with the keys.

      You can type while the seats talk. Enter takes the floor after the turn under way, Esc stops that turn, and Ctrl-D leaves.

      Without a terminal, it runs each line of standard input to its end, and fails if one of them did.
    `,
    examples: [
      ["Open the room", "bf plan"],
      ["Run a prepared list of messages and commands", "bf plan < agenda.txt"],
    ],
  });

  protected async run(): Promise<number> {
    const place = await this.place();
    const view = await viewOf(place, place.wanted);
    const terminal = this.json ? undefined : wholeTerminal(this.context);
    // Lines that are piped in are not answers to a command's questions.
    const stdin = terminal?.stdin ?? (await import("node:stream")).Readable.from([]);
    const shell = commandsIn({ ...this.context, cwd: this.cwd, stdin });
    const commands: RoomCommands = {
      ...shell,
      run: async (argv, options) => {
        if (argv.join(" ") === "help" && !this.json) {
          options.screen.out(roomHelp(options.screen, commandList(true)));
          return EXIT.done;
        }
        // The current session goes unnamed, so that its merge ends it as it would in the shell.
        const session =
          options.session === currentSession(place.repo)?.name ? place.wanted && options.session : options.session;
        return shell.run(this.json ? ["--json", ...argv] : argv, { ...options, session });
      },
      complete: (typed, seats) =>
        completeInRoom(typed, {
          seats: async () => seats.map(({ name }) => name),
          sessions: async () => (await findSessions(place.repo, place.config.branchPrefix)).map(({ name }) => name),
        }),
    };
    if (!terminal) return (await import("../ui/room/piped.ts")).runPiped(this.context, commands, view?.located.name);
    const { Room } = await import("../ui/room/room.ts");
    return new Room(terminal, place, commands).run(view);
  }
}
