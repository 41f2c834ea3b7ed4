import { statSync } from "node:fs";
import type { Agent } from "../agents/agent.ts";
import { blamingSandbox, sandboxOf } from "../agents/sandbox.ts";
import { BfError } from "../base/errors.ts";
import { loadConfig } from "../config/load.ts";
import { type Ended, type EventJson, eventJson, type PauseEvent, pauseJson } from "../council/display/event-json.ts";
import { Repo } from "../git/repo.ts";
import type { Place, Reach, Workspace } from "../session/context.ts";
import type { CouncilEvent } from "../session/events.ts";
import { withLanded } from "../session/landed.ts";
import { openView, type View } from "../session/view.ts";

export interface OpenOptions {
  /** Any folder in the repository. */
  cwd: string;
  env: NodeJS.ProcessEnv;
  /** Where bf is installed, for its prompt templates. */
  packageRoot: string;
  /** A session's name or the start of one, in place of the current session. */
  session?: string;
  /** What the seats may use besides the repository, on top of the user's config. */
  reach?: Reach;
  /** Stops the turn under way. Finished replies are still committed. */
  signal?: AbortSignal;
  /** In place of the vendors' CLIs. */
  agents?: ReadonlyMap<string, Agent>;
  /** `json` is the documented form. `event` has the whole session and entry, for putting it into words. */
  onEvent?(json: EventJson, event: CouncilEvent): void;
  /** Something is wrong that does not stop the verb, such as a damaged turn file. */
  onWarning?(text: string): void;
  /** True once the user has a message that should take the floor. */
  userIsWaiting?(): boolean;
  /** Wraps each run of git that may prompt on the terminal, as for a passphrase. */
  lendTerminal?<T>(use: () => Promise<T>): Promise<T>;
}

/** The status where there is no session, or no repository. */
export const NO_SESSION = { session: null, branch: null, lead: null };

export function damageIn({ snapshot }: View): string[] {
  return snapshot.damaged.map(({ path, problem }) => `Skipped ${path}: ${problem}. Restore it with git.`);
}

function checkFolder(path: string): void {
  if (statSync(path, { throwIfNoEntry: false })?.isDirectory()) return;
  throw new BfError("no-folder", `There is no folder ${path}.`, {
    hint: "--add-dir takes a folder. Attach a single file with --file.",
  });
}

/** What one call of a verb is given. It opens only as much as the verb asks for. */
export class Door {
  readonly options: OpenOptions;
  readonly signal: AbortSignal;
  private repo: Repo | undefined;
  private lastPause: PauseEvent | undefined;
  private lastSession = "";

  constructor(options: OpenOptions) {
    this.options = options;
    this.signal = options.signal ?? new AbortController().signal;
  }

  async repository(): Promise<Repo> {
    const { cwd, env, lendTerminal } = this.options;
    this.repo ??= await Repo.open(cwd, env);
    if (lendTerminal) this.repo.lend = lendTerminal;
    return this.repo;
  }

  /** For a verb that reads any session. */
  async place(): Promise<Place> {
    const repo = await this.repository();
    const config = await loadConfig({ root: repo.root, env: this.options.env });
    return { repo, config, wanted: this.options.session };
  }

  /** For a verb that reads the current session. */
  async view(): Promise<View & { place: Place }> {
    const place = await this.place();
    const view = await withLanded(place.repo, await openView(place));
    this.warnOfDamage(view);
    return { ...view, place };
  }

  /** Like `view`, but with no current session it is the plan that this checkout is building, as for `bf tasks`. */
  async record(): Promise<View> {
    return this.view().catch(async (error: unknown) => {
      const isNone = error instanceof BfError && error.code === "no-session";
      const current = isNone && (await (await import("../session/current-plan.ts")).chooseIfAny(await this.place()));
      if (current) return current.view;
      throw error;
    });
  }

  /** For a verb that writes. */
  async workspace(): Promise<Workspace> {
    const { env, packageRoot, onEvent, userIsWaiting = () => false } = this.options;
    const { reach = { folders: [], web: false } } = this.options;
    reach.folders.forEach(checkFolder);
    const place = await this.place();
    const { nativeAgents } = await import("../agents/registry.ts");
    const agents = this.options.agents ?? nativeAgents({ env, executables: place.config.executables });
    let sandbox = sandboxOf(env);
    const workspace: Workspace = {
      ...place,
      agents: blamingSandbox(agents, env),
      packageRoot,
      reach,
      signal: this.signal,
      userIsWaiting,
      emit: (event) => {
        if (event.type === "pause") this.lastPause = event;
        if (event.type === "session") this.lastSession = event.name;
        // A seat with no network may retry for minutes before it fails. It is still tried: a sandbox can be set to allow it.
        if (event.type === "turn-start" && sandbox) {
          this.options.onWarning?.(sandbox.message);
          sandbox = undefined;
        }
        onEvent?.(eventJson(event), event);
      },
      readSpooled: async (promptedFrom, reply) =>
        (await import("../council/turn/reading.ts")).readReply(workspace, promptedFrom, reply, reply),
    };
    return workspace;
  }

  /** For a verb that runs the seats until the floor comes back. */
  async convene(run: (workspace: Workspace) => Promise<unknown>): Promise<Ended> {
    const workspace = await this.workspace();
    await run(workspace);
    const pause = this.lastPause;
    if (!pause) throw new Error("The council ended without a pause event.");
    return { json: pauseJson(pause), pause, session: this.lastSession, notify: workspace.config.notify };
  }

  warnOfDamage(view: View): void {
    for (const warning of damageIn(view)) this.options.onWarning?.(warning);
  }

  close(): void {
    this.repo?.close();
  }
}
