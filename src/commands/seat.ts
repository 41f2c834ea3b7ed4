import { Command, Option } from "clipanion";
import { usageError } from "../base/errors.ts";
import { bf } from "../base/hints.ts";
import { oneLine } from "../base/text.ts";
import { nextLine } from "../council/display/next.ts";
import { changeSeats, listSeats } from "../council/seats/seat.ts";
import { seatChangeText, seatsText } from "../council/seats/text.ts";
import { BfCommand } from "./base.ts";

const CHANGES = ["add", "set", "remove"] as const;

export class SeatCommand extends BfCommand {
  static paths = [["seat"]];
  static usage = Command.Usage({
    details: `
      Lists the session's seats, or changes them with an entry that \`bf undo\` takes back. A newcomer is briefed from the log. What a removed seat still owed, and its findings, pass to the others; its sign-off stays its own. With no session, a change starts one.

      A model or effort that is set here beats the config. An empty value takes it back.
    `,
    examples: [
      ["Go on without a seat", "bf seat remove @codex"],
      ["Add a third", "bf seat add @gemini"],
      ["Add a seat of any name", 'bf seat add @security --agent claude --role "Think as an attacker would"'],
      ["Change a model", "bf seat set @claude --model opus --effort high"],
    ],
  });

  agent = Option.String("--agent", { description: "The agent that fills the seat, if not the one of its name" });
  model = Option.String("--model", { description: "The model, as the agent's CLI names it" });
  effort = Option.String("--effort", { description: "How hard the model thinks, as the agent's CLI names it" });
  role = Option.String("--role", { description: "A point of view for the seat; it permits nothing" });
  action = Option.String({ name: "add|set|remove", required: false });
  seat = Option.String({ name: "@seat", required: false });

  protected async run(): Promise<void> {
    const { action, seat, agent, model, effort, role } = this;
    const hasOptions = (agent ?? model ?? effort ?? role) !== undefined;
    if (action === undefined && !hasOptions) {
      const { json } = await this.call(listSeats);
      this.report(json, seatsText(this.screen, json.seats));
      if (!json.session) this.hint("There is no current session. These are the seats of a new one.");
      return this.hint(`A dash leaves it to the agent. ${bf("help seat")} shows how to change the seats.`);
    }
    const change = CHANGES.find((known) => known === action?.toLowerCase());
    if (!change || seat === undefined) {
      const problem = change
        ? `Say which seat to ${change}.`
        : `Say add, set or remove${action ? `, not "${oneLine(action, 40)}"` : ""}.`;
      throw usageError("usage", problem, `For example: ${bf(`seat ${change ?? "set"} @codex`)}.`);
    }
    if (change === "remove" && hasOptions) {
      throw usageError("usage", "Removing a seat takes no options.", `To change it, use ${bf("seat set")}.`);
    }
    const result = await this.call(changeSeats, { change, seat, agent, model, effort, role });
    this.report(result.json, seatChangeText(this.screen, result));
    this.hint(`\n${nextLine({ session: result.session })}`);
  }
}
