// The process's own three streams, and what happens when they stop working.
import { closeSync, fstatSync, writeFileSync } from "node:fs";
import { type Readable, Writable } from "node:stream";
import { isatty } from "node:tty";
import { EXIT, errnoOf } from "../base/errors.ts";

/** The reader has gone, as `head` does once it has seen enough. */
const READER_GONE = ["EPIPE", "ECONNRESET"];

/** A failed write never stops a command, which would cost the user a turn. Lost results fail it when it ends. */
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

/** Node's own stream for a file takes a partial write, as on a disk that fills up, for a whole one. */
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
