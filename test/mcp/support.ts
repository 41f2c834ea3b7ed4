import { createInterface } from "node:readline";
import { PassThrough } from "node:stream";
import { onTestFinished } from "vitest";

/** Speaks to `bf mcp` in this process, as a client of this name would. `bf` is that of `council()`. */
export async function connect(bf, name = "claude-code") {
  const [stdin, stdout] = [new PassThrough(), new PassThrough()];
  const done = bf("mcp", { stdin, stdout });
  const close = () => {
    stdin.end();
    return done;
  };
  onTestFinished(close);
  const waiting = new Map();
  const progress = [];
  createInterface({ input: stdout }).on("line", (line) => {
    const message = JSON.parse(line);
    if (message.method === "notifications/progress") progress.push(message.params.message);
    else waiting.get(message.id)(message.result ?? message);
  });
  const send = (message) => stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  let id = 0;
  const request = (method, params) =>
    new Promise((resolve) => {
      waiting.set(++id, resolve);
      send({ id, method, params });
    });
  const hello = { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name, version: "1" } };
  const { instructions } = await request("initialize", hello);
  send({ method: "notifications/initialized" });

  /** The tool's document, or its error's text as `error`. */
  async function call(tool, input = {}, meta = {}) {
    const _meta = { progressToken: id + 1, ...meta };
    const { content, isError } = await request("tools/call", { name: tool, arguments: input, _meta });
    return isError ? { error: content[0].text } : JSON.parse(content[0].text);
  }
  const cancelLast = () => send({ method: "notifications/cancelled", params: { requestId: id } });
  return { instructions, request, call, cancelLast, progress, close };
}
