// The front door. `open(…)` gives the verbs; each returns `json`, the document that `--json` prints, beside whatever
// else a front end needs to put it into words. Nothing below here knows of argv, a screen or a terminal.
import { blameSandbox } from "./agents/sandbox.ts";
import { Door, type OpenOptions } from "./door/door.ts";
import { asBfError } from "./door/errors.ts";

export { SEAT_VARIABLE } from "./agents/variables.ts";
export { NO_SESSION, type OpenOptions } from "./door/door.ts";
export { asBfError, errorJson } from "./door/errors.ts";
export type { Ended, EventJson } from "./door/events.ts";

/** Each is loaded when it is called, so that a query does not evaluate the whole engine. */
const VERBS = {
  ask: async () => (await import("./door/council.ts")).ask,
  continue: async () => (await import("./door/council.ts")).carryOn,
  caucus: async () => (await import("./door/council.ts")).caucus,
  draft: async () => (await import("./door/council.ts")).draft,
  review: async () => (await import("./door/council.ts")).review,
  reviewPlan: async () => (await import("./door/review.ts")).reviewPlan,
  finalize: async () => (await import("./door/council.ts")).finalize,
  amend: async () => (await import("./door/amend.ts")).amend,
  retry: async () => (await import("./door/council.ts")).retry,
  relay: async () => (await import("./door/council.ts")).relay,
  chats: async () => (await import("./door/adopt.ts")).chats,
  adopt: async () => (await import("./door/adopt.ts")).adopt,

  decide: async () => (await import("./door/record.ts")).decide,
  dismiss: async () => (await import("./door/record.ts")).dismiss,
  waive: async () => (await import("./door/record.ts")).waive,
  edit: async () => (await import("./door/record.ts")).edit,
  lead: async () => (await import("./door/lead.ts")).lead,
  seats: async () => (await import("./door/seats.ts")).seats,
  seat: async () => (await import("./door/seats.ts")).seat,
  findings: async () => (await import("./door/findings.ts")).findings,
  check: async () => (await import("./door/check.ts")).check,
  handoff: async () => (await import("./door/handoff.ts")).handoff,
  tasks: async () => (await import("./door/tasks.ts")).tasks,
  verify: async () => (await import("./door/verify.ts")).verify,
  verifyAgainst: async () => (await import("./door/verify.ts")).verifyAgainst,

  why: async () => (await import("./door/why.ts")).why,
  status: async () => (await import("./door/status.ts")).status,
  log: async () => (await import("./door/log.ts")).log,
  show: async () => (await import("./door/show.ts")).show,
  diff: async () => (await import("./door/diff.ts")).diff,

  sessions: async () => (await import("./door/listing.ts")).sessions,
  projects: async () => (await import("./door/listing.ts")).projects,
  new: async () => (await import("./door/sessions.ts")).start,
  resume: async () => (await import("./door/sessions.ts")).resume,
  fork: async () => (await import("./door/sessions.ts")).fork,
  rename: async () => (await import("./door/filing.ts")).rename,
  archive: async () => (await import("./door/filing.ts")).archive,
  project: async () => (await import("./door/filing.ts")).project,
  undo: async () => (await import("./door/sync.ts")).undo,
  sync: async () => (await import("./door/sync.ts")).sync,
  syncPreview: async () => (await import("./door/sync.ts")).syncPreview,

  pr: async () => (await import("./door/pr.ts")).pr,
  prPull: async () => (await import("./door/pr.ts")).prPull,
  prReply: async () => (await import("./door/pr.ts")).prReply,
  prStatus: async () => (await import("./door/pr.ts")).prStatus,

  doctor: async () => (await import("./door/setup.ts")).doctor,
  liveCheck: async () => (await import("./door/live-check.ts")).liveCheck,
  init: async () => (await import("./door/setup.ts")).init,
  pluginInstall: async () => (await import("./door/plugin.ts")).pluginInstall,
  pluginRemove: async () => (await import("./door/plugin.ts")).pluginRemove,
  demo: async () => (await import("./door/setup.ts")).demo,

  // These have no command, and so no document. The pager, completion and the room use them.
  history: async () => (await import("./door/room-history.ts")).history,
  remember: async () => (await import("./door/room-history.ts")).remember,
  program: async () => (await import("./door/surroundings.ts")).program,
  surroundings: async () => (await import("./door/surroundings.ts")).surroundings,
  currentName: async () => (await import("./door/surroundings.ts")).currentName,
  proposePlan: async () => (await import("./door/plan-mode.ts")).proposePlan,
  sessionNames: async () => (await import("./door/surroundings.ts")).sessionNames,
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
