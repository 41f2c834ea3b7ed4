import { expect, test } from "vitest";
import { errorJson } from "../../src/base/errors.ts";
import { eventJson } from "../../src/council/display/event-json.ts";
import { draft } from "../../src/council/planning/draft.ts";
import { readStatus } from "../../src/council/status.ts";
import { ask } from "../../src/council/talk/ask.ts";
import { handoff } from "../../src/handoff/handoff.ts";
import { listFindings } from "../../src/session/queries/findings.ts";
import { searchSessions } from "../../src/session/queries/search.ts";
import { show } from "../../src/session/queries/show.ts";
import { withContext } from "../../src/session/with-context.ts";
import { TURN_PARTS } from "../../src/turn-parts.ts";
import { council, fail, PACKAGE_ROOT } from "../support/council.ts";

test("with no argv or screen, the features give the documents and events that --json prints", async () => {
  const { dir, env, agents, json, script } = council();
  const events = [];
  const emit = (event) => events.push(eventJson(event));
  const options = { cwd: dir, env, agents, packageRoot: PACKAGE_ROOT, parts: TURN_PARTS, emit };

  const refusal = await withContext(options, draft).catch(errorJson);
  expect(refusal).toEqual({ type: "error", code: "no-session", message: expect.any(String), hint: expect.any(String) });

  const asked = await withContext(options, ask, { text: "Stream?", to: ["claude"] });
  const spent = { turns: 1, input: 100, cached: 0, output: 10, cost: null, unpriced: 1 };
  const usage = { run: spent, session: spent };
  const message = expect.stringContaining("The floor is yours");
  expect(eventJson(asked.pause)).toEqual({
    type: "pause",
    reason: "answered",
    lead: null,
    failures: [],
    usage,
    message,
  });
  expect([events[0], events.at(-1)]).toEqual([
    { type: "session", session: "stream", branch: "plan/stream", created: true },
    eventJson(asked.pause),
  ]);

  await withContext(options, draft, 0);
  const features = { status: readStatus, show, findings: listFindings, sessions: searchSessions, handoff };
  const results = await Promise.all(Object.values(features).map((feature) => withContext(options, feature)));
  for (const [at, verb] of Object.keys(features).entries()) expect(results[at].json).toEqual(await json(verb));

  const stop = new AbortController();
  script.claude = [
    ({ signal }) => {
      stop.abort();
      return fail(signal.aborted ? "interrupted" : "crash");
    },
  ];
  const stopped = await withContext({ ...options, signal: stop.signal }, ask, { text: "Sure?" });
  expect(stopped.pause.reason).toBe("interrupted");
});
