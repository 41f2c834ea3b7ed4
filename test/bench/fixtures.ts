// Large repositories and long sessions, made with `git fast-import`.
import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { closeSync, openSync, rmSync, writeSync } from "node:fs";
import { join } from "node:path";
import { encodeEntry } from "../../src/transcript/codec.ts";
import { entryPath, sessionFolder } from "../../src/transcript/entry.ts";

const SEATS = ["claude", "codex"];
/** 2 KB of talk. */
export const WORDS = "Chunks with saved offsets keep memory flat, and let a failed run resume. ".repeat(28);

/** A turn file as the last release wrote it, so that both can be timed on the same session. */
export const inFormat1 = (file) => file.replace(/^format: 2$/m, "format: 1").replace("\n---\n\n", "\n---\n");

/** `commits` yields `{ branch, message, files }`. A branch starts from main. */
export function fastImport({ dir, top, env, git }, commits) {
  const path = join(top, "import");
  const file = openSync(path, "w");
  const data = (content) => [`data ${Buffer.byteLength(content)}\n`, content, "\n"];
  const [main, started] = [git("rev-parse", "main"), new Set()];
  for (const { branch, message, files } of commits) {
    const parts = [
      `commit refs/heads/${branch}\ncommitter Test <test@example.invalid> 1700000000 +0000\n`,
      ...data(message),
    ];
    if (!started.has(branch)) parts.push(`from ${main}\n`);
    started.add(branch);
    for (const [name, content] of files) parts.push(`M 100644 inline ${name}\n`, ...data(content));
    for (const part of parts) writeSync(file, part);
  }
  closeSync(file);
  const input = openSync(path, "r");
  execFileSync("git", ["-c", "pack.compression=1", "fast-import", "--quiet"], {
    cwd: dir,
    env,
    stdio: [input, "ignore", "inherit"],
  });
  closeSync(input);
  rmSync(path);
}

function* sessionCommits(name, length) {
  const idOf = (seq) => `entry${String(seq).padStart(7, "0")}`;
  for (let seq = 1; seq <= length; seq++) {
    const place = (seq - 2) % 3;
    const content =
      seq === 1
        ? {
            kind: "session",
            session: randomBytes(6).toString("hex"),
            title: name,
            seats: SEATS.map((seat) => ({ name: seat, agent: seat })),
            body: "",
          }
        : place === 0
          ? { kind: "message", to: SEATS, budget: { turns: 6, tokens: 8000 }, body: `${seq}. ${WORDS}` }
          : {
              kind: "reply",
              by: SEATS[place - 1],
              tokens: 500,
              status: "converged",
              summary: "chunks",
              usage: { input: 100, cached: 0, output: 10 },
              body: `${seq}. ${WORDS}`,
            };
    const entry = {
      id: idOf(seq),
      seq,
      thread: idOf(seq - Math.max(place, 0)),
      by: "user",
      at: new Date(1.7e12 + seq * 1000).toISOString(),
      ...content,
    };
    const message = `${entry.kind}\n\nBotference-Session: ${name}\n`;
    yield {
      branch: `plan/${name}`,
      message,
      files: [[`${sessionFolder(name)}/${entryPath(entry)}`, inFormat1(encodeEntry(entry))]],
    };
  }
}

export function addSessions(repo, names, length) {
  fastImport(
    repo,
    names.flatMap((name) => [...sessionCommits(name, length)]),
  );
}

/** 100,000 files in one pack of 500 MB, checked out. */
export function makeHuge(repo) {
  function* commits() {
    for (let folder = 0; folder < 100; folder++) {
      const files = Array.from({ length: 1000 }, (_, n) => [`src/${folder}/${n % 10}/${n}.bin`, randomBytes(5000)]);
      yield { branch: "main", message: `Add folder ${folder}`, files };
    }
  }
  fastImport(repo, commits());
  repo.git("reset", "-q", "--hard");
}
