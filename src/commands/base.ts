import { resolve } from "node:path";
import type { Readable } from "node:stream";
import { type BaseContext, Command, Option } from "clipanion";
import type { Agent } from "../agents/agent.ts";
import { EXIT } from "../base/errors.ts";
import { loadConfig } from "../config/load.ts";
import type { CouncilEvent, Pause } from "../session/events.ts";
import { openView, type View } from "../session/view.ts";
import type { Place, Workspace } from "../session/workspace.ts";
import { Repo } from "../store/repo.ts";
import { asBfError, noteDamage } from "../ui/errors.ts";
import { jsonText } from "../ui/format.ts";
import type { Listener } from "../ui/listeners.ts";
import { type Screen, StreamScreen, type Streams } from "../ui/screen.ts";

/** Whatever runs a command: the process, the room, the demo or a test. */
export interface Host extends Streams {
  stdin: Readable;
  cwd: string;
  packageRoot: string;
  version: string;
  signal: AbortSignal;
  /** In place of the streams. */
  screen?: Screen;
  /** The session to use when `--session` names none. */
  session?: string;
  /** In place of the vendors' CLIs. */
  agents?: ReadonlyMap<string, Agent>;
  /** Hears the council too. */
  onEvent?(event: CouncilEvent): void;
  userIsWaiting?(): boolean;
}

export interface BfContext extends Host, Omit<BaseContext, "env"> {
  screen: Screen;
  /** No command was named. */
  bare: boolean;
}

/** A command parses its arguments, delegates to the council, and reports. Its name and summary are in table.ts. */
export abstract class BfCommand extends Command<BfContext> {
  dir = Option.String("-C", { description: "Run as if started in this folder" });
  session = Option.String("--session", { description: "Use this session instead of the current one" });
  json = Option.Boolean("--json", false, { description: "Print JSON" });

  private repo: Repo | undefined;
  private listener: Listener | undefined;

  /** Returns the exit code, or nothing when all went well. */
  protected abstract run(): Promise<number | undefined> | Promise<void>;

  /** Whether a line typed on the terminal while this runs is the next message. */
  get takesTyping(): boolean {
    return false;
  }

  async execute(): Promise<number> {
    try {
      return (await this.run()) ?? EXIT.done;
    } finally {
      this.listener?.close();
      this.repo?.close();
    }
  }

  protected get screen(): Screen {
    return this.context.screen;
  }

  get cwd(): string {
    return resolve(this.context.cwd, this.dir ?? ".");
  }

  protected async repository(): Promise<Repo> {
    this.repo ??= await Repo.open(this.cwd, this.context.env);
    this.repo.lend = (use) => this.screen.lend(use);
    return this.repo;
  }

  protected async place(): Promise<Place> {
    const repo = await this.repository();
    const config = await loadConfig({ root: repo.root, env: this.context.env });
    return { repo, config, wanted: this.session ?? this.context.session };
  }

  /** For a command that reads the current session. */
  protected async view(): Promise<View & { place: Place }> {
    const place = await this.place();
    const view = await openView(place);
    noteDamage(this.screen, view.snapshot.damaged);
    return { ...view, place };
  }

  /** For a command that writes. With `--json` it prints one document, so its events are notes on stderr. */
  protected workspace(): Promise<Workspace> {
    return this.openWorkspace(this.json ? "notes" : "text");
  }

  /** For a command that runs the seats. With `--json` it prints their events. Returns the exit code. */
  protected async council(run: (workspace: Workspace) => Promise<Pause | undefined>): Promise<number> {
    const { LONG_WAIT_MS, muteEcho, notification } = await import("../ui/attention.ts");
    const { screen, context } = this;
    const unmute = screen instanceof StreamScreen && screen.rich && !this.json ? muteEcho(context) : undefined;
    const started = Date.now();
    try {
      const workspace = await this.openWorkspace(this.json ? "json" : "text");
      const pause = await run(workspace);
      if (pause && workspace.config.notify && Date.now() - started >= LONG_WAIT_MS) {
        screen.ring(notification(context.env, pause));
      }
      return pause ? (await import("../ui/endings.ts")).exitCodeOf(pause) : EXIT.done;
    } catch (error) {
      const { code, message, hint = null } = asBfError(error);
      if (this.json) this.screen.out(jsonText({ type: "error", code, message, hint }));
      throw error;
    } finally {
      unmute?.();
    }
  }

  /** Prints the result: `document` with `--json`, else `text`. */
  protected report(document: unknown, text: string): void {
    this.listener?.close();
    this.screen.out(this.json ? jsonText(document, 2) : text);
  }

  /** Like `report`, through the pager on a terminal. */
  protected async reportLong(document: unknown, text: () => string | Promise<string>): Promise<void> {
    if (this.json || !this.screen.rich || !this.repo) return this.report(document, this.json ? "" : await text());
    const { page } = await import("../ui/programs.ts");
    await page(this.screen, this.repo, await text());
  }

  /** Says what to type next. Scripts are spared it. */
  protected hint(text: string): void {
    if (!this.json) this.screen.note(text);
  }

  private async openWorkspace(mode: "text" | "notes" | "json"): Promise<Workspace> {
    const { env, packageRoot, signal, onEvent, userIsWaiting = () => false } = this.context;
    // The code loads while git finds the repository.
    const [place, listener, { nativeAgents }] = await Promise.all([
      this.place(),
      import("../ui/listeners.ts").then(({ listenerFor }) => listenerFor(mode, this.screen, this.context.cwd)),
      import("../agents/registry.ts"),
      import("execa"),
    ]);
    // After the seats' own look-ups, which take longer.
    setImmediate(() => place.repo.warmUp());
    this.listener = listener;
    const agents = this.context.agents ?? nativeAgents({ env, executables: place.config.executables });
    const emit = (event: CouncilEvent) => {
      listener.hear(event);
      onEvent?.(event);
    };
    const readSpooled: Workspace["readSpooled"] = async (asked, reply) =>
      (await import("../council/turn/reading.ts")).readReply(workspace, asked, reply, reply);
    const workspace: Workspace = { ...place, agents, packageRoot, signal, emit, userIsWaiting, readSpooled };
    return workspace;
  }
}
