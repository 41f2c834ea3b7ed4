// A single `bf ask` on a terminal: a line typed meanwhile takes the floor, and the command ends when nothing is left.

import { setTimeout as delay } from "node:timers/promises";
import { EXIT } from "../base/errors.ts";
import { truncate } from "../terminal/wrap.ts";
import { Console, type Terminal } from "./console.ts";
import { Editor } from "./editor.ts";
import { inputRows, printSent, printUnsent, queueRows } from "./input.ts";
import type { Key } from "./keys.ts";
import { type Commands, LineRunner, type RunLine } from "./runner.ts";

/** Somebody who pressed a key this recently is still typing, and the rest of their sentence must not reach the shell. */
const TYPING_MS = 10_000;
const POLL_MS = 100;

/** `first` runs the command that was given in the shell, and `commands` the lines that are typed meanwhile. */
export async function runWithTyping(terminal: Terminal, commands: Commands, first: RunLine): Promise<number> {
  const editor = new Editor();
  const unsent: string[] = [];
  let exit: number = EXIT.done;
  let lastKey = 0;
  let stopped = false;

  const stop = () => {
    stopped = true;
    unsent.push(...runner.stop());
  };
  const press = (key: Key) => {
    lastKey = Date.now();
    if (key.name === "interrupt" && stopped) terminal.job.exit(EXIT.interrupted);
    else if (key.name === "interrupt" || key.name === "escape") stop();
    else if (key.name !== "enter") editor.press(key);
    else if (!stopped && editor.text.trim() !== "" && !editor.continueLine()) runner.submit(editor.take());
  };
  const footer = (width: number, height: number) => {
    const { chalk } = screen;
    const waiting = queueRows(chalk, runner.queue, width - 1);
    const dim = (text: string) => chalk.dim(truncate(text, width - 1));
    if (stopped) return [dim("Stopping…")];
    if (editor.text === "") return [...waiting, dim("Type to take the floor · Esc stops")];
    const help = runner.isBusy ? [] : [dim("  Enter sends · Esc leaves")];
    return [...waiting, ...inputRows(chalk, editor, width - 1, height - waiting.length - help.length), ...help];
  };
  const screen: Console = new Console(terminal, { press, footer, hangUp: stop });
  const runner: LineRunner = new LineRunner(commands, screen, {
    onStart: ({ line }) => printSent(screen, line),
    onEnd(code, lines) {
      exit = code;
      unsent.push(...lines);
    },
  });
  const onExit = () => printUnsent(screen, [...unsent.splice(0), ...runner.stop(), editor.take()]);

  terminal.signal.addEventListener("abort", stop);
  screen.open(onExit);
  try {
    runner.begin(first);
    if (terminal.signal.aborted) stop();
    await runner.settled();
    while (runner.isBusy || (!stopped && editor.text.trim() !== "" && Date.now() - lastKey < TYPING_MS)) {
      screen.refresh();
      await delay(POLL_MS);
      await runner.settled();
    }
    return exit;
  } finally {
    terminal.signal.removeEventListener("abort", stop);
    onExit();
    screen.close();
  }
}
