import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import type { Socket } from "node:net";
import type { BfError } from "../base/errors.ts";
import { LIMITS } from "../base/limits.ts";
import { gitFailure } from "./failures.ts";

export interface GitObject {
  id: string;
  type: string;
  size: number;
  /** Empty when `size` is past the limit that was asked for. */
  data: Buffer;
}

interface PendingRead {
  name: string;
  limit: number;
  resolve(object: GitObject | undefined): void;
  reject(error: Error): void;
}

const HEADER = /^([0-9a-f]{40,64}) (blob|tree|commit|tag) (\d+)$/;

/** One long-lived `git cat-file --batch`. It sees refs and objects written after it started. */
export class ObjectReader {
  readonly #options: { cwd: string; env: NodeJS.ProcessEnv; detached: boolean };
  #child: ChildProcessWithoutNullStreams | undefined;
  #requests: PendingRead[] = [];
  #answered = 0;
  #sent = 0;
  #header = "";
  #body: { object: GitObject; received: number } | undefined;
  #closing = false;

  constructor(options: { cwd: string; env: NodeJS.ProcessEnv; detached: boolean }) {
    this.#options = options;
  }

  /**
   * `name` is any name of an object, such as `HEAD:src/a.ts`. With a `limit` of 0, only its id, type and size are kept.
   * Undefined if git finds no such object, or finds it damaged: git gives the same answer for both.
   */
  read(name: string, limit: number = LIMITS.gitOutput): Promise<GitObject | undefined> {
    if (/[\0\r\n]/.test(name)) return Promise.resolve(undefined);
    return new Promise((resolve, reject) => {
      // Requests made together go out in one write.
      if (this.#sent === this.#requests.length) process.nextTick(() => this.#send());
      this.#requests.push({ name, limit, resolve, reject });
    });
  }

  /** Ends the process once it has answered. A later read starts another. */
  close(): void {
    this.#closing = this.#requests.length > 0;
    if (this.#closing) return;
    this.#child?.stdin.end();
    this.#child = undefined;
  }

  #send(): void {
    const waiting = this.#requests.slice(this.#sent);
    if (waiting.length === 0) return;
    this.#sent = this.#requests.length;
    this.#child ??= this.#start();
    this.#keepAlive("ref");
    this.#child.stdin.write(waiting.map(({ name }) => `${name}\n`).join(""));
  }

  #start(): ChildProcessWithoutNullStreams {
    const child = spawn("git", ["cat-file", "--batch"], this.#options);
    let stderr = "";
    const ended = (error: BfError | undefined) => {
      if (this.#child !== child) return;
      this.#child = this.#body = undefined;
      this.#header = "";
      this.#requests = this.#requests.slice(this.#answered);
      this.#answered = this.#sent = 0;
      if (error === undefined) this.#send();
      else for (const request of this.#requests.splice(0)) request.reject(error);
    };
    child.on("error", (error) => ended(gitFailure(["cat-file"], error.message)));
    // A Ctrl-C can reach a child in the instant before it leaves the terminal's process group.
    child.on("close", (_, signal) => ended(signal === "SIGINT" ? undefined : gitFailure(["cat-file"], stderr)));
    child.stdin.on("error", () => {});
    child.stdout.on("data", (chunk: Buffer) => this.#receive(chunk));
    child.stderr.on("data", (chunk: Buffer) => {
      stderr = `${stderr}${chunk}`.slice(-2000);
    });
    return child;
  }

  /** Node stays running for the child only while a read is waiting, so an idle reader does not stop bf from exiting. */
  #keepAlive(method: "ref" | "unref"): void {
    const child = this.#child;
    if (!child) return;
    child[method]();
    for (const pipe of [child.stdin, child.stdout, child.stderr]) (pipe as Socket)[method]();
  }

  /** git answers each name with a header line, such as `<id> blob 12`, and the content; or with `<name> missing`. */
  #receive(chunk: Buffer): void {
    for (let at = 0; at < chunk.length; ) {
      if (this.#body) {
        const { object, received } = this.#body;
        // A line feed follows the content.
        const count = Math.min(object.size + 1 - received, chunk.length - at);
        if (received < object.data.length) chunk.copy(object.data, received, at, at + count);
        at += count;
        this.#body.received += count;
        if (this.#body.received > object.size) this.#answer(object);
        continue;
      }
      const end = chunk.indexOf(10, at);
      this.#header += chunk.toString("latin1", at, end < 0 ? chunk.length : end);
      if (end < 0) return;
      at = end + 1;
      const [, id, type, digits] = HEADER.exec(this.#header) ?? [];
      this.#header = "";
      if (id === undefined || type === undefined) {
        this.#answer(undefined);
        continue;
      }
      const size = Number(digits);
      const kept = size > (this.#requests[this.#answered]?.limit ?? 0) ? 0 : size;
      this.#body = { object: { id, type, size, data: Buffer.allocUnsafe(kept) }, received: 0 };
    }
  }

  #answer(object: GitObject | undefined): void {
    this.#body = undefined;
    this.#requests[this.#answered++]?.resolve(object);
    if (this.#answered < this.#requests.length) return;
    this.#requests = [];
    this.#answered = this.#sent = 0;
    this.#keepAlive("unref");
    if (this.#closing) this.close();
  }
}
