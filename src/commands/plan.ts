import { Readable } from "node:stream";
import { Command } from "clipanion";
import { readRoomHistory } from "../room/history.ts";
import { runPiped } from "../room/piped.ts";
import { Room } from "../room/room.ts";
import type { RoomCommands } from "../room/runner.ts";
import { currentName, sessionNames, surroundings } from "../room/surroundings.ts";
import { TURN_PARTS } from "../turn-parts.ts";
import { completeInRoom } from "./complete.ts";
import { commandsIn, wholeTerminal } from "./nested.ts";
import { SeatsCommand } from "./seats-command.ts";

export default class PlanCommand extends SeatsCommand {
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
    const named = this.session ?? this.context.session;
    const start = await this.call(surroundings);
    const terminal = this.json ? undefined : wholeTerminal(this.context);
    // Lines that are piped in are not answers to a command's questions.
    const shell = commandsIn(this.context, {
      ...this.context,
      cwd: this.cwd,
      reach: this.reach,
      stdin: terminal?.stdin ?? Readable.from([]),
    });
    const commands: RoomCommands = {
      ...shell,
      options: { cwd: this.cwd, env, packageRoot, parts: TURN_PARTS },
      run: async (argv, options) => {
        // The current session goes unnamed, so that its merge ends it as it would in the shell.
        const isCurrent =
          named === undefined && options.session === (await this.call(currentName).catch(() => undefined));
        const session = isCurrent ? undefined : options.session;
        return shell.run(this.json ? ["--json", ...argv] : argv, { ...options, session });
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
