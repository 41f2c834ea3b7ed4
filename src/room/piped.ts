// The room without a terminal: each line of standard input runs to its end, in order.

import { addAbortSignal, type Readable } from "node:stream";
import { getBOMEncoding } from "@exodus/bytes/encoding-lite.js";
import { EXIT } from "../base/errors.ts";
import { decodeTextOrThrow, tooLarge } from "../base/files.ts";
import { LIMITS } from "../base/limits.ts";
import type { Screen } from "../terminal/screen.ts";
import { type Commands, LineRunner, overrideScreen } from "./runner.ts";
import { isLeaving, parseTypedLine } from "./slash.ts";

const SOURCE = { name: "A line of standard input", limit: LIMITS.message };
const LINE_FEED = 10;

/** Returns the exit code of the last line that failed. */
export async function runPiped(
  { stdin, screen, signal }: { stdin: Readable; screen: Screen; signal: AbortSignal },
  commands: Commands,
  session: string | undefined,
): Promise<number> {
  let exit: number = EXIT.done;
  const runner = new LineRunner(commands, overrideScreen(screen, { slashCommands: true }), {
    onEnd(code) {
      exit = code || exit;
    },
  });
  runner.session = session;
  signal.addEventListener("abort", () => runner.stop());
  try {
    for await (const line of messagesIn(addAbortSignal(signal, stdin))) {
      if (signal.aborted || isLeaving(parseTypedLine(line, commands.verbs))) break;
      if (line.trim() !== "") runner.submit(line);
      await runner.settled();
    }
  } catch (error) {
    if (!signal.aborted) throw error;
  }
  return signal.aborted ? EXIT.interrupted : exit;
}

/** A line that ends with a backslash goes on in the next. */
async function* messagesIn(stdin: Readable): AsyncGenerator<string> {
  let parts: string[] = [];
  let bytes = 0;
  for await (const line of linesIn(stdin)) {
    bytes = (parts.length > 0 ? bytes : 0) + Buffer.byteLength(line);
    if (bytes > SOURCE.limit) throw tooLarge(SOURCE);
    parts.push(line.replace(/\\$/, ""));
    if (line.endsWith("\\")) continue;
    yield parts.join("\n");
    parts = [];
  }
  yield parts.join("\n");
}

async function* linesIn(stdin: Readable): AsyncGenerator<string> {
  const decode = (bytes: Buffer) => decodeTextOrThrow(bytes, SOURCE).replace(/\n$/, "");
  let rest = Buffer.alloc(0);
  for await (const chunk of stdin) {
    rest = Buffer.concat([rest, Buffer.from(chunk)]);
    // In UTF-16 a byte with the value of a line feed need not be one, so such input is decoded whole.
    const isUtf16 = getBOMEncoding(rest)?.startsWith("utf-16");
    for (let end = rest.indexOf(LINE_FEED); end >= 0 && !isUtf16; end = rest.indexOf(LINE_FEED)) {
      yield decode(rest.subarray(0, end + 1));
      rest = rest.subarray(end + 1);
    }
    if (rest.length > SOURCE.limit) throw tooLarge(SOURCE);
  }
  yield* decode(rest).split("\n");
}
