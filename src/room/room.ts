// The live room: keys go to the editor or the panel, and finished lines to the runner.

import { asBfError, EXIT } from "../base/errors.ts";
import { commandLine, withCommandStyle } from "../base/hints.ts";
import { searchSessions } from "../session/queries/search.ts";
import { withContext } from "../session/with-context.ts";
import { reportError } from "../terminal/errors.ts";
import type { Screen } from "../terminal/screen.ts";
import { Console, type Terminal } from "./console.ts";
import { Editor } from "./editor.ts";
import { greet } from "./greeting.ts";
import { rememberLine } from "./history.ts";
import { inputRows, printSent, printUnsent, queueRows } from "./input.ts";
import type { Key } from "./keys.ts";
import { currentName, readSessionOverview, repositoryPaths, type SessionOverview } from "./lookups.ts";
import { Menu, menuFor } from "./menu.ts";
import { Panel, type PanelChoice } from "./panel.ts";
import { LineRunner, overrideScreen, type RoomCommands } from "./runner.ts";
import { isLeaving, parseTypedLine, quoted } from "./slash.ts";
import { StatusBar } from "./status-bar.ts";
import { menuLines, panelLines, statusLines } from "./view.ts";

/** A turn that has not stopped by now is stuck, and one more Ctrl-C ends the process. */
const STUCK_MS = 3000;

export class Room {
  private readonly console: Console;
  private readonly screen: Screen;
  private readonly runner: LineRunner;
  private readonly editor: Editor;
  private readonly statusBar: StatusBar;
  private panel: Panel | undefined;
  private menu: Menu | undefined;
  /** The repository's files and folders. They are listed again each time an `@` is typed. */
  private paths: string[] = [];
  /** The command to go on with after a seat has failed, such as `seat remove @codex`. Tab puts it in the input. */
  private offer: string | undefined;
  private lastKey: Key["name"] | undefined;
  private stoppedAt: number | undefined;
  private backgroundWork: Promise<unknown> = Promise.resolve();
  private leaving = false;
  private onLeave = () => {};

  constructor(
    private readonly terminal: Terminal,
    private readonly commands: RoomCommands,
    private readonly start: SessionOverview,
    history: string[],
  ) {
    this.editor = new Editor(history);
    this.statusBar = new StatusBar(start.configured);
    this.console = new Console(terminal, {
      press: (key) => this.press(key),
      footer: (width, height) => this.footer(width - 1, height),
      hangUp: () => this.leave(),
    });
    this.screen = overrideScreen(this.console, { namesSession: true, slashCommands: true });
    this.runner = new LineRunner(commands, this.screen, {
      onStart: ({ line, traits }) => {
        if (!traits.reads) this.offer = undefined;
        printSent(this.console, line);
      },
      onEvent: (event) => {
        if (event.type === "pause") this.offer = event.failures?.flatMap(({ instead = [] }) => instead)[0];
        this.statusBar.hear(event);
        this.console.refresh();
      },
      onEnd: async (_, unsent) => {
        this.returnUnsent(unsent);
        this.statusBar.speaking.clear();
        await this.reloadSession().catch((error) => this.report(error));
        this.stoppedAt = undefined;
        this.console.refresh();
      },
    });
  }

  async run(): Promise<number> {
    const { signal } = this.terminal;
    const left = new Promise<void>((resolve) => {
      this.onLeave = resolve;
    });
    signal.addEventListener("abort", () => this.leave());
    this.enter(this.start, true);
    this.console.open(() => printUnsent(this.screen, [...this.runner.stop(), this.editor.take()]));
    try {
      if (!signal.aborted) await left;
      await this.runner.settled();
      await this.backgroundWork;
      await this.sayGoodbye();
      return signal.aborted ? EXIT.interrupted : EXIT.done;
    } finally {
      this.console.close();
    }
  }

  private async sayGoodbye(): Promise<void> {
    const { name } = this.statusBar;
    this.console.space();
    if (!name) return;
    const session = name === (await withContext(this.commands.options, currentName)) ? undefined : name;
    this.console.note(this.console.chalk.dim(`Left ${name}. Come back with: ${commandLine("plan", { session })}`));
  }

  /** Reads the session again. A command may have changed it, or made another one current. */
  private async reloadSession(): Promise<void> {
    const shown = this.statusBar.name;
    const now = await withContext({ ...this.commands.options, wanted: this.runner.session }, readSessionOverview);
    this.enter(now, now.opened?.status.session !== shown);
    if (this.panel) await this.fillPanel(this.panel);
  }

  private async fillPanel(panel: Panel): Promise<void> {
    panel.listed = (await withContext(this.commands.options, searchSessions, { all: true })).json.sessions;
  }

  private enter(overview: SessionOverview, isNew: boolean): void {
    const { status, session } = overview.opened ?? {};
    this.runner.session = status?.session;
    this.statusBar.show(status?.session, session);
    if (!isNew) return;
    this.console.space();
    withCommandStyle({ typedIn: "room", session: undefined }, () => greet(this.screen, overview));
  }

  private press(key: Key): void {
    const { editor, runner, menu } = this;
    const again = this.lastKey === key.name;
    this.lastKey = key.name;
    this.menu = undefined;
    const stuck = this.stoppedAt !== undefined && Date.now() - this.stoppedAt > STUCK_MS;
    if (key.name === "interrupt" && stuck) this.terminal.job.exit(EXIT.interrupted);
    if (this.leaving || (menu && this.pressInMenu(menu, key))) return;
    if (key.name === "eof" && editor.cursor === editor.text.length) this.leave();
    else if (this.panel) this.choose(this.panel.press(key));
    else if (key.name === "eof") editor.press({ name: "delete" });
    else if (key.name === "enter") this.submit();
    else if (key.name === "tab" && this.offer && editor.text === "") editor.set(`/${this.offer}`);
    else if (key.name === "tab") this.inBackground(() => this.complete());
    else if (key.name === "panel") this.openPanel();
    else if (key.name !== "escape" && key.name !== "interrupt") this.edit(key);
    else if (runner.isBusy) {
      this.stop();
      // This Ctrl-C, and the one below that clears the input, do not count as the first of the two that leave.
      this.lastKey = undefined;
    } else if (key.name === "interrupt" && editor.text !== "") {
      editor.take();
      this.lastKey = undefined;
    } else if (key.name === "interrupt" && again) this.leave();
  }

  private submit(): void {
    if (this.editor.text.trim() === "" || this.editor.continueLine()) return;
    const line = this.editor.take();
    const typed = parseTypedLine(line, this.commands.verbs);
    this.remember(line);
    if (isLeaving(typed)) this.leave();
    else if (typed.traits.opensPanel && typed.rest === "") this.openPanel();
    else this.runner.submit(line);
  }

  private stop(): void {
    if (this.runner.isBusy) this.stoppedAt ??= Date.now();
    this.returnUnsent(this.runner.stop());
  }

  private leave(): void {
    this.leaving = true;
    this.panel = undefined;
    this.stop();
    const draft = this.editor.take();
    this.remember(draft);
    this.returnUnsent([draft]);
    this.onLeave();
  }

  /** Gives back lines that will not run. A single one goes into an empty input. Otherwise they are printed. */
  private returnUnsent(unsent: string[]): void {
    const [only] = unsent;
    if (only !== undefined && unsent.length === 1 && this.editor.text === "" && !this.leaving) this.editor.set(only);
    else printUnsent(this.screen, unsent);
  }

  private remember(line: string): void {
    // A history that cannot be saved is not worth an error after every line.
    this.inBackground(() => withContext(this.commands.options, rememberLine, line).catch(() => {}));
  }

  private openPanel(): void {
    // It opens at once, so that keys typed while the sessions are being listed go to its filter.
    const panel = new Panel(this.statusBar.name);
    this.panel = panel;
    this.inBackground(() => this.fillPanel(panel));
  }

  private choose(choice: PanelChoice | undefined): void {
    if (choice?.action === "file") {
      const session = choice.session === this.statusBar.name ? "" : `--session ${choice.session} `;
      this.runner.submit(`/project ${session}${choice.project.startsWith("-") ? "-- " : ""}${quoted(choice.project)}`);
    } else if (choice) this.panel = undefined;
    if (choice?.action === "resume") this.runner.submit(`/resume ${choice.session}`);
  }

  /** Whether `key` was for the menu that was open. Any other key goes on to the input. */
  private pressInMenu(menu: Menu, { name }: Key): boolean {
    if (name === "up" || name === "down") {
      menu.move(name);
      this.menu = menu;
    } else if (name === "tab" || (name === "enter" && !menu.isTyped)) {
      const { text, runs } = menu.selected;
      const isAlone = this.editor.text === menu.word;
      this.completeWord(menu.word, text);
      if (name === "enter" && runs && isAlone) this.submit();
    } else return name === "escape";
    return true;
  }

  /** A folder gets no space after it, so that a name can follow. */
  private completeWord(word: string, text: string): void {
    const { cursor } = this.editor;
    this.editor.replace(cursor - word.length, cursor, text.endsWith("/") ? text : `${text} `);
  }

  private get typed(): string {
    return this.editor.text.slice(0, this.editor.cursor);
  }

  /** Only typing opens the menu. If a line that Up brought back did, the next Up would not go further back. */
  private edit(key: Key): void {
    this.editor.press(key);
    if (key.name !== "text" && key.name !== "backspace") return;
    this.openMenu();
    if (key.name !== "text" || !key.text.includes("@")) return;
    this.inBackground(async () => {
      this.paths = await withContext(this.commands.options, repositoryPaths);
      if (this.lastKey === "text" || this.lastKey === "backspace") this.openMenu();
    });
  }

  private openMenu(): void {
    this.menu = menuFor(this.typed, { verbs: this.commands.verbs, seats: this.statusBar.seats, paths: this.paths });
  }

  /** Tab with no menu open. It fills in as much of a command's argument as all the choices share, and lists them. */
  private async complete(): Promise<void> {
    const { typed } = this;
    const { word, choices } = await this.commands.complete(typed, this.statusBar.seats);
    const [first] = choices;
    if (this.typed !== typed) return;
    if (first === undefined) return this.openMenu();
    if (choices.length === 1) return this.completeWord(word, first);
    let shared = first;
    while (!choices.every((choice) => choice.startsWith(shared))) shared = shared.slice(0, -1);
    if (shared.length < word.length) shared = word;
    this.editor.replace(typed.length - word.length, typed.length, shared);
    const items = choices.map((text) => ({ text }));
    this.menu = new Menu(shared, items);
  }

  /** Runs `work` in the background, after any earlier such work. Then it reports a failure, and redraws. */
  private inBackground(work: () => Promise<unknown>): void {
    this.backgroundWork = this.backgroundWork
      .then(work)
      .catch((error) => this.report(error))
      .finally(() => this.console.refresh());
  }

  private report(error: unknown): void {
    reportError(this.screen, asBfError(error));
  }

  private footer(width: number, height: number): string[] {
    const { chalk } = this.console;
    if (this.leaving) return [chalk.dim("Leaving…")];
    if (this.panel) return panelLines(chalk, width, height, this.panel, this.statusBar.name);
    const rule = chalk.dim("─".repeat(width));
    const above = [...queueRows(chalk, this.runner.queue, width), rule];
    const below = [
      rule,
      ...(this.menu
        ? menuLines(chalk, width, height - above.length - 2, this.menu)
        : statusLines(chalk, width, this.statusBar, this.keyHints())),
    ];
    const input = inputRows(chalk, this.editor, width, height - above.length - below.length);
    // In a very short window, the input matters most.
    return [...above, ...input, ...below].slice(height < 6 ? above.length : 0).slice(0, height);
  }

  private keyHints(): string[] {
    if (this.stoppedAt !== undefined) return ["Stopping…"];
    if (this.runner.isBusy) return ["Esc stops", "Enter takes the floor next"];
    if (this.offer && this.editor.text === "" && this.lastKey !== "interrupt") return [`Tab: /${this.offer}`];
    return this.lastKey === "interrupt" ? ["Ctrl-C again leaves"] : ["/help", "Ctrl-D leaves", "Ctrl-O projects"];
  }
}
