// The front door. `open(…)` gives the verbs; each returns `json`, the document that `--json` prints, beside whatever
// else a front end needs to put it into words. Nothing below here knows of argv, a screen or a terminal.
import { blameSandbox } from "./agents/sandbox.ts";
import { asBfError } from "./base/errors.ts";
import { Door, type OpenOptions } from "./door/door.ts";

export { SEAT_VARIABLE } from "./agents/variables.ts";
export { asBfError, errorJson } from "./base/errors.ts";
export type { Ended, EventJson } from "./council/display/event-json.ts";
export { NO_SESSION, type OpenOptions } from "./door/door.ts";

/** Each is loaded when it is called, so that a query does not evaluate the whole engine. */
const VERBS = {
  ask: async () => (await import("./door/council.ts")).ask,
  continue: async () => (await import("./door/council.ts")).carryOn,
  caucus: async () => (await import("./door/council.ts")).caucus,
  draft: async () => (await import("./door/council.ts")).draft,
  review: async () => (await import("./door/council.ts")).review,
  reviewPlan: async () => (await import("./council/verbs/review-file.ts")).reviewPlan,
  finalize: async () => (await import("./door/council.ts")).finalize,
  amend: async () => (await import("./door/amend.ts")).amend,
  retry: async () => (await import("./door/council.ts")).retry,
  relay: async () => (await import("./door/council.ts")).relay,
  chats: async () => (await import("./council/verbs/adopt-json.ts")).chats,
  adopt: async () => (await import("./council/verbs/adopt-json.ts")).adopt,

  decide: async () => (await import("./council/verbs/record.ts")).decide,
  dismiss: async () => (await import("./council/verbs/record.ts")).dismiss,
  waive: async () => (await import("./council/verbs/record.ts")).waive,
  edit: async () => (await import("./council/verbs/record.ts")).edit,
  lead: async () => (await import("./council/verbs/lead-json.ts")).lead,
  seats: async () => (await import("./council/verbs/seats-json.ts")).seats,
  seat: async () => (await import("./council/verbs/seats-json.ts")).seat,
  findings: async () => (await import("./session/findings.ts")).findings,
  check: async () => (await import("./check/report.ts")).check,
  handoff: async () => (await import("./handoff/handoff.ts")).handoff,
  tasks: async () => (await import("./session/tasks.ts")).tasks,
  verify: async () => (await import("./verify/json.ts")).verify,
  verifyAgainst: async () => (await import("./verify/json.ts")).verifyAgainst,

  why: async () => (await import("./why/json.ts")).why,
  status: async () => (await import("./council/status-json.ts")).status,
  log: async () => (await import("./session/log.ts")).log,
  show: async () => (await import("./session/show.ts")).show,
  diff: async () => (await import("./session/diff.ts")).diff,

  sessions: async () => (await import("./session/listing-json.ts")).sessions,
  projects: async () => (await import("./session/listing-json.ts")).projects,
  new: async () => (await import("./council/verbs/sessions.ts")).start,
  resume: async () => (await import("./council/verbs/sessions.ts")).resume,
  fork: async () => (await import("./council/verbs/sessions.ts")).fork,
  rename: async () => (await import("./session/filing-json.ts")).rename,
  archive: async () => (await import("./session/filing-json.ts")).archive,
  project: async () => (await import("./session/filing-json.ts")).project,
  undo: async () => (await import("./sync/json.ts")).undo,
  sync: async () => (await import("./sync/json.ts")).sync,
  syncPreview: async () => (await import("./sync/json.ts")).syncPreview,

  pr: async () => (await import("./pr/json.ts")).pr,
  prPull: async () => (await import("./pr/json.ts")).prPull,
  prReply: async () => (await import("./pr/json.ts")).prReply,
  prStatus: async () => (await import("./pr/json.ts")).prStatus,

  doctor: async () => (await import("./setup/setup.ts")).doctor,
  liveCheck: async () => (await import("./setup/live-check/live-check.ts")).liveCheck,
  init: async () => (await import("./setup/setup.ts")).init,
  pluginInstall: async () => (await import("./door/plugin.ts")).pluginInstall,
  pluginRemove: async () => (await import("./door/plugin.ts")).pluginRemove,
  demo: async () => (await import("./setup/setup.ts")).demo,

  // These have no command, and so no document. The pager, completion and the room use them.
  history: async () => (await import("./room/history.ts")).history,
  remember: async () => (await import("./room/history.ts")).remember,
  program: async () => (await import("./room/surroundings.ts")).program,
  surroundings: async () => (await import("./room/surroundings.ts")).surroundings,
  currentName: async () => (await import("./room/surroundings.ts")).currentName,
  proposePlan: async () => (await import("./door/plan-mode.ts")).proposePlan,
  sessionNames: async () => (await import("./room/surroundings.ts")).sessionNames,
} satisfies Record<string, () => Promise<VerbFunction>>;

type VerbFunction = (door: Door, ...input: never[]) => Promise<unknown>;
type WithoutDoor<V> = V extends (door: Door, ...input: infer Input) => infer Result
  ? (...input: Input) => Result
  : never;

export type Botference = { [Name in keyof typeof VERBS]: WithoutDoor<Awaited<ReturnType<(typeof VERBS)[Name]>>> };
export type ResultOf<Name extends keyof Botference> = Awaited<ReturnType<Botference[Name]>>;

/**
 * Opening costs nothing, and nothing needs closing: each call finds the repository, reads the config, and lets go of
 * both when it ends. Calls may overlap. A call that fails throws a `BfError`, which `errorJson` makes into JSON.
 */
export function open(options: OpenOptions): Botference {
  const bind =
    (load: () => Promise<VerbFunction>) =>
    async (...input: never[]) => {
      const door = new Door(options);
      try {
        return await (await load())(door, ...input);
      } catch (error) {
        throw blameSandbox(asBfError(error), options.env);
      } finally {
        door.close();
      }
    };
  return Object.fromEntries(Object.entries(VERBS).map(([name, load]) => [name, bind(load)])) as Botference;
}
