// The process's own three streams, and what happens when they stop working.
import { closeSync, fstatSync, writeFileSync } from "node:fs";
import { type Readable, Writable } from "node:stream";
import { isatty } from "node:tty";
import { EXIT, errnoOf } from "../base/errors.ts";

/** The reader has gone, as `head` does once it has seen enough. */
const READER_GONE = ["EPIPE", "ECONNRESET"];

/**
 * A failed write does not stop the command, since that would lose a paid turn. If output was lost, as on a full disk,
 * the process says so when it ends, and exits with 1.
 */
export function processStreams(): { stdin: Readable; stdout: Writable; stderr: Writable } {
  const { stdin, stderr } = process;
  const stdout = fstatSync(1).isFile() ? fileOutput() : process.stdout;
  const terminals = [0, 1, 2].filter((fd) => isatty(fd));
  let lost: Error | undefined;
  stdout.on("error", (error) => {
    if (!terminals.includes(1) && !READER_GONE.includes(errnoOf(error) ?? "")) lost ??= error;
  });
  stderr.on("error", () => {});
  if (terminals.includes(0)) stdin.on("error", () => {});

  process.on("exit", (code) => {
    if (lost) {
      stderr.write(`error: The output could not be written: ${lost.message}\n`);
      stderr.write("hint: Make room, or send it elsewhere. Whatever the command committed is safe.\n");
      process.exitCode = code || EXIT.failed;
    }
    // Node's last act is to restore each terminal's modes, and it aborts if the terminal has been closed.
    for (const fd of terminals) if (!isatty(fd)) closeSync(fd);
  });
  return { stdin, stdout, stderr };
}

/** Stdout when it is a file. `process.stdout` reports success for a write that a full disk cut short; this does not. */
function fileOutput(): Writable {
  return new Writable({
    write(chunk, _, done) {
      try {
        writeFileSync(1, chunk);
      } catch (error) {
        return done(error as Error);
      }
      done();
    },
  });
}
