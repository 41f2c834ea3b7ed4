import { Readable } from "node:stream";
import { Command } from "clipanion";
import { readRoomHistory } from "../room/history.ts";
import { currentName, readSessionOverview, sessionNames } from "../room/lookups.ts";
import { runPiped } from "../room/piped.ts";
import { Room } from "../room/room.ts";
import type { RoomCommands } from "../room/runner.ts";
import { TURN_PARTS } from "../turn-parts.ts";
import { SeatsCommand } from "./base.ts";
import { completeInRoom } from "./complete.ts";
import { interactiveTerminal, nestedCommands } from "./nested.ts";

export class PlanCommand extends SeatsCommand {
  static paths = [["plan"]];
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
    const { env, packageRoot } = this.context;
    const named = this.session ?? this.context.wanted;
    const start = await this.call(readSessionOverview);
    const terminal = this.json ? undefined : interactiveTerminal(this.context);
    // Piped lines are messages and commands, so a command that asks a question must not read them as its answer.
    const shell = nestedCommands(this.context, {
      ...this.context,
      cwd: this.cwd,
      reach: this.reach,
      stdin: terminal?.stdin ?? Readable.from([]),
    });
    const commands: RoomCommands = {
      ...shell,
      options: { cwd: this.cwd, env, packageRoot, parts: TURN_PARTS },
      run: async (argv, options) => {
        // `wanted`, like `--session`, keeps a session open after its merge. So it is left out for the current session:
        // once that is merged, the next message starts a new one, as it does in the shell.
        const isCurrent =
          named === undefined && options.wanted === (await this.call(currentName).catch(() => undefined));
        const wanted = isCurrent ? undefined : options.wanted;
        return shell.run(this.json ? ["--json", ...argv] : argv, { ...options, wanted });
      },
      complete: (typed, seats) =>
        completeInRoom(this.context.verbs, typed, {
          seats: async () => seats.map(({ name }) => name),
          folder: this.cwd,
          sessions: () => this.call(sessionNames),
        }),
    };
    if (!terminal) return runPiped(this.context, commands, start.opened?.status.session);
    return new Room(terminal, commands, start, await this.call(readRoomHistory)).run();
  }
}
