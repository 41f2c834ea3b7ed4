// A scripted model on loopback for the real CLIs. Start them asynchronously: a synchronous spawn
// would block this server.
import { once } from "node:events";
import { createServer } from "node:http";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { cleanEnv, writeFiles } from "./scratch.ts";

export interface ModelRequest {
  agent: "claude" | "codex" | "gemini" | "opencode";
  /** The prompt of this turn. */
  lastUserText: string;
  /** All that the model can see, instructions included. */
  allText: string;
  /** Empty unless a tool has just run. */
  toolResults: string[];
  tools: string[];
  // biome-ignore lint/suspicious/noExplicitAny: the vendor's request as it came
  body: any;
  path: string;
  headers: object;
  at: number;
  endedAt?: number;
}

export interface ModelReply {
  text?: string;
  /** OpenAI only. */
  phase?: "commentary" | "final_answer";
  /** Follows `text`. A string `input` makes an OpenAI freeform call. */
  toolCall?: { name: string; input: unknown; namespace?: string };
  /** Several calls in one message. */
  toolCalls?: ModelReply["toolCall"][];
  /** An HTTP error, with `error` as its message or object. */
  status?: number;
  error?: string | object;
  headers?: object;
  /** An error event after `text`, in place of the end of the stream. */
  streamError?: object;
  /** Drops the connection after `text`. */
  cut?: boolean;
  /** Such as Anthropic's `max_tokens`. Not for Codex. */
  stopReason?: string;
  delayMs?: number;
  chunkDelayMs?: number;
  usage?: { input?: number; output?: number; cached?: number };
}

/** In a turn of several messages, stands for a tool call that reads README.md. */
export const TOOL = "<tool call>";

/** Each agent's call that reads a file. Gemini CLI and opencode need an absolute path. */
export const READ = {
  claude: (path) => ({ name: "Read", input: { file_path: path } }),
  codex: (path) => ({ name: "exec_command", input: { cmd: `cat '${path}'` } }),
  gemini: (path) => ({ name: "read_file", input: { file_path: path } }),
  opencode: (path) => ({ name: "read", input: { filePath: path } }),
};

/** The copy of the checkout that a seat reads. */
export const rootIn = ({ allText }) =>
  [...allText.matchAll(/(?:The repository is at "|in your working folder, "|<cwd>)(.*?)["<]/g)].at(-1)?.[1] ?? "";

/** The copy of an added folder, if the seat was told of one. */
export const addedIn = ({ allText }) => [...allText.matchAll(/in its copy, "(.*?)"/g)].at(-1)?.[1];

const isStartedInCopy = ({ agent }) => agent === "claude" || agent === "codex";

type Step = string | ModelReply;

/** A list is a whole turn, with `TOOL` between its messages. The script is not asked again until the turn is over. */
export type ModelScript = (request: ModelRequest) => Step | Step[] | Promise<Step | Step[]>;

/** Gives each request its reply. A turn's later replies are found by the id of the tool call that they follow. */
function player(script: ModelScript) {
  const waiting = new Map();
  return async (request) => {
    const sent = waiting.size > 0 ? JSON.stringify(request.body) : "";
    const id = [...waiting.keys()].find((key) => sent.includes(`${key}"`));
    const steps = id ? waiting.get(id) : [await script(request)].flat();
    waiting.delete(id);
    const step = steps[0] === TOOL ? {} : (steps.shift() ?? {});
    const reply = typeof step === "string" ? { text: step } : step;
    if (steps.shift() !== TOOL) return reply;
    const callId = newId("toolu");
    waiting.set(callId, steps);
    return {
      ...reply,
      toolCall: READ[request.agent](join(isStartedInCopy(request) ? "" : rootIn(request), "README.md")),
      callId,
    };
  };
}

let serial = 0;
const newId = (prefix) => `${prefix}_${Date.now().toString(36)}${++serial}`;
const words = (text) => text.match(/\s*\S+\s*|\s+/g) ?? [];
const textOf = (content) =>
  typeof content === "string" ? content : (content ?? []).flatMap((part) => part.text ?? []).join("\n");

const anthropic = {
  agent: "claude",
  path: /^\/v1\/messages$/,
  parts: (body) => [
    { role: "system", text: textOf(body.system) },
    ...body.messages.flatMap(({ role, content }) =>
      (typeof content === "string" ? [{ text: content }] : content).map((block) =>
        block.type === "tool_result" ? { role: "tool", text: textOf(block.content) } : { role, text: block.text ?? "" },
      ),
    ),
  ],
  error: (error) => ({ type: "error", error: { type: "api_error", ...error } }),
  *stream({ text, calls, streamError, stopReason, usage }, { model }) {
    const tokens = {
      input_tokens: usage.input - usage.cached,
      cache_read_input_tokens: usage.cached,
      cache_creation_input_tokens: 0,
      output_tokens: 1,
    };
    const message = { id: newId("msg"), type: "message", role: "assistant", model, content: [], stop_reason: null };
    yield { type: "message_start", message: { ...message, usage: tokens } };
    let index = 0;
    if (text) {
      yield { type: "content_block_start", index, content_block: { type: "text", text: "" } };
      for (const word of words(text)) {
        yield { type: "content_block_delta", index, delta: { type: "text_delta", text: word } };
      }
      yield { type: "content_block_stop", index: index++ };
    }
    if (streamError) return yield anthropic.error(streamError);
    for (const { id, name, input } of calls) {
      const block = { type: "tool_use", id, name, input: {} };
      const delta = { type: "input_json_delta", partial_json: JSON.stringify(input) };
      yield { type: "content_block_start", index, content_block: block };
      yield { type: "content_block_delta", index, delta };
      yield { type: "content_block_stop", index: index++ };
    }
    const delta = { stop_reason: stopReason ?? (calls.length > 0 ? "tool_use" : "end_turn") };
    yield { type: "message_delta", delta, usage: { output_tokens: usage.output } };
    yield { type: "message_stop" };
  },
};

function openaiPart(item) {
  if (item.type?.endsWith("_output")) return { role: "tool", text: textOf(item.output) };
  return { role: item.role ?? (item.type?.endsWith("_call") ? "assistant" : "system"), text: textOf(item.content) };
}

const openai = {
  agent: "codex",
  path: /^\/v1\/responses$/,
  parts: (body) => [{ role: "system", text: body.instructions ?? "" }, ...body.input.map(openaiPart)],
  error: (error) => ({ error }),
  *stream({ text, phase, calls, streamError, usage }) {
    const id = newId("resp");
    yield { type: "response.created", response: { id } };
    if (text) {
      const item = { type: "message", id: newId("msg"), role: "assistant", phase, content: [] };
      yield { type: "response.output_item.added", item };
      for (const delta of words(text)) yield { type: "response.output_text.delta", item_id: item.id, delta };
      const content = [{ type: "output_text", text }];
      if (!streamError) yield { type: "response.output_item.done", item: { ...item, content } };
    }
    if (streamError) return yield { type: "response.failed", response: { id, error: streamError } };
    for (const { id: callId, input, ...names } of calls) {
      const call =
        typeof input === "string"
          ? { type: "custom_tool_call", input }
          : { type: "function_call", arguments: JSON.stringify(input) };
      yield { type: "response.output_item.done", item: { call_id: callId, ...names, ...call } };
    }
    const tokens = {
      input_tokens: usage.input,
      input_tokens_details: { cached_tokens: usage.cached },
      output_tokens: usage.output,
      total_tokens: usage.input + usage.output,
    };
    yield { type: "response.completed", response: { id, usage: tokens } };
  },
};

const chatCompletions = {
  agent: "opencode",
  path: /^\/v1\/chat\/completions$/,
  parts: (body) => body.messages.map(({ role, content }) => ({ role, text: textOf(content) })),
  error: (error) => ({ error }),
  *stream({ text, calls, streamError, stopReason, usage }, { model }) {
    const head = { id: newId("chatcmpl"), object: "chat.completion.chunk", created: 1, model };
    const chunk = (delta, finish_reason = null) => ({ ...head, choices: [{ index: 0, delta, finish_reason }] });
    for (const content of words(text ?? "")) yield chunk({ role: "assistant", content });
    if (streamError) return yield { error: streamError };
    for (const [index, { id, name, input }] of calls.entries()) {
      const call = { index, id, type: "function", function: { name, arguments: JSON.stringify(input) } };
      yield chunk({ tool_calls: [call] });
    }
    const tokens = {
      prompt_tokens: usage.input,
      prompt_tokens_details: { cached_tokens: usage.cached },
      completion_tokens: usage.output,
      total_tokens: usage.input + usage.output,
    };
    yield { ...chunk({}, stopReason ?? (calls.length > 0 ? "tool_calls" : "stop")), usage: tokens };
  },
};

function googlePart(role, { functionResponse, text = "" }) {
  if (functionResponse) return { role: "tool", text: Object.values(functionResponse.response).join("\n") };
  return { role: role === "model" ? "assistant" : role, text };
}

const google = {
  agent: "gemini",
  path: /:streamGenerateContent$/,
  parts: (body) => [
    { role: "system", text: textOf(body.systemInstruction?.parts) },
    ...body.contents.flatMap(({ role, parts }) => parts.map((part) => googlePart(role, part))),
  ],
  error: (error, code) => ({ error: { code, ...error } }),
  *stream({ text, calls, streamError, stopReason, usage }) {
    const chunk = (parts, more = {}) => ({ candidates: [{ content: { role: "model", parts }, ...more }] });
    for (const word of words(text ?? "")) yield chunk([{ text: word }]);
    if (streamError) return yield google.error(streamError, 500);
    const parts = calls.map(({ id, name, input }) => ({ functionCall: { id, name, args: input } }));
    const usageMetadata = {
      promptTokenCount: usage.input,
      cachedContentTokenCount: usage.cached,
      candidatesTokenCount: usage.output,
      totalTokenCount: usage.input + usage.output,
    };
    yield {
      ...chunk(parts.length > 0 ? parts : [{ text: "" }], { finishReason: stopReason ?? "STOP" }),
      usageMetadata,
    };
  },
};

const VENDORS = [anthropic, openai, chatCompletions, google];

function describe(vendor, body) {
  const parts = vendor.parts(body);
  const sinceModel = parts.slice(parts.findLastIndex((part) => part.role === "assistant") + 1);
  const isPrompt = ({ role, text }) => role === "user" && text && !/^(<system-reminder>|\[Image: )/.test(text);
  const tools = body.tools ?? body.input?.flatMap((item) => item.tools ?? []) ?? [];
  return {
    agent: vendor.agent,
    lastUserText: parts.findLast(isPrompt)?.text ?? "",
    allText: parts.map((part) => part.text).join("\n"),
    toolResults: sinceModel.filter((part) => part.role === "tool").map((part) => part.text),
    tools: tools
      .flatMap((tool) => tool.functionDeclarations ?? tool.tools ?? tool)
      .map((tool) => tool.name ?? tool.function?.name ?? tool.type),
  };
}

function sendJson(response, status, value, headers = {}) {
  response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(value));
}

/** `requests` holds every request to the model, in order. */
export async function startModelServer(script: ModelScript) {
  const requests: ModelRequest[] = [];
  const replyTo = player(script);

  async function handle(incoming, response) {
    const at = Date.now();
    const gone = new AbortController();
    response.on("close", () => gone.abort());
    const pause = (ms) => ms && sleep(ms, null, { signal: gone.signal });
    const bytes = await buffer(incoming);
    const path = incoming.url.split("?")[0];
    const vendor = incoming.method === "POST" && VENDORS.find((each) => each.path.test(path));
    // 426 makes Codex's built-in provider drop from WebSocket to HTTP at once.
    if (!vendor)
      return sendJson(response, incoming.headers.upgrade ? 426 : 404, { error: { message: "not scripted" } });

    const body = JSON.parse(bytes.toString());
    const request: ModelRequest = { at, path, headers: incoming.headers, body, ...describe(vendor, body) };
    requests.push(request);
    const reply = await replyTo(request);
    await pause(reply.delayMs);
    if (reply.status) {
      const error = typeof reply.error === "string" ? { message: reply.error } : reply.error;
      return sendJson(response, reply.status, vendor.error(error, reply.status), reply.headers);
    }
    response.writeHead(200, { "content-type": "text/event-stream", ...reply.headers });
    const usage = { input: 100, output: 10, cached: 0, ...reply.usage };
    const calls = (reply.toolCalls ?? [reply.toolCall ?? []].flat()).map((call) => ({
      id: reply.callId ?? newId("toolu"),
      ...call,
    }));
    for (const event of vendor.stream({ ...reply, calls, usage }, body)) {
      const closes = event.type ? /(_stop|\.done)$/.test(event.type) : event.usage || event.usageMetadata;
      if (reply.cut && closes) return response.socket.end();
      response.write(`${event.type ? `event: ${event.type}\n` : ""}data: ${JSON.stringify(event)}\n\n`);
      if (!event.type || event.type.endsWith("delta")) await pause(reply.chunkDelayMs);
    }
    response.end(vendor === chatCompletions ? "data: [DONE]\n\n" : undefined);
    request.endedAt = Date.now();
  }

  const server = createServer((incoming, response) => {
    handle(incoming, response).catch((error) => {
      if (response.headersSent || response.destroyed) return response.destroy();
      // The CLIs retry a 500 for minutes, and a broken script should fail fast.
      sendJson(response, 400, { error: { message: `model server: ${error.message}` } });
    });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    requests,
    close: () =>
      new Promise((resolve) => {
        server.close(resolve);
        server.closeAllConnections();
      }),
  };
}

/**
 * Fills `home` so that the CLIs talk to `url`, and returns their whole environment. Keep `home` out of the system's
 * temporary folder, where Codex will not put its helper programs. `codexConfig` is TOML: top-level keys, then tables.
 */
export function agentHome({ url, home, retries = 0, codexConfig = "" }) {
  const key = ["made", "up", "test", "key"].join("-");
  const provider = { npm: "@ai-sdk/openai-compatible", options: { baseURL: `${url}/v1`, apiKey: key } };
  const models = { m: {}, other: { cost: { input: 1, output: 1 }, variants: { low: { reasoningEffort: "low" } } } };
  writeFiles(home, {
    ".gemini/settings.json": JSON.stringify({
      security: { auth: { selectedType: "gemini-api-key" } },
      general: { enableAutoUpdate: false, enableAutoUpdateNotification: false, maxAttempts: retries + 1 },
      privacy: { usageStatisticsEnabled: false },
      telemetry: { enabled: false },
      // A fixed model spares the request that would choose one.
      model: { name: "gemini-2.5-pro" },
    }),
    ".config/opencode/opencode.json": JSON.stringify({
      model: "scripted/m",
      enabled_providers: ["scripted"],
      provider: { scripted: { ...provider, models } },
    }),
    ".claude.json": JSON.stringify({ hasCompletedOnboarding: true }),
    ".codex/config.toml": `model_provider = "scripted"
openai_base_url = "${url}/v1"
chatgpt_base_url = "${url}/chatgpt"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
${codexConfig}

[features]
apps = false
plugins = false
remote_plugin = false
daemon_auto_start = false
daemon_updates = false
unbounded_connection_retries = false

[model_providers.scripted]
name = "scripted"
base_url = "${url}/v1"
env_key = "SCRIPTED_API_KEY"
wire_api = "responses"
request_max_retries = ${retries}
stream_max_retries = ${retries}
`,
  });
  return {
    ...cleanEnv(home),
    ANTHROPIC_BASE_URL: url,
    ANTHROPIC_API_KEY: key,
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    CLAUDE_CODE_MAX_RETRIES: String(retries),
    DISABLE_AUTOUPDATER: "1",
    DISABLE_TELEMETRY: "1",
    SCRIPTED_API_KEY: key,
    GOOGLE_GEMINI_BASE_URL: url,
    GEMINI_API_KEY: key,
    OPENCODE_DISABLE_AUTOUPDATE: "1",
    OPENCODE_DISABLE_MODELS_FETCH: "1",
    OPENCODE_DISABLE_DEFAULT_PLUGINS: "1",
    // opencode installs a package for plugins whenever it starts.
    npm_config_offline: "true",
  };
}
