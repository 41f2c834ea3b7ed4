// The projects panel: what it lists, and what its keys do.

import { byProject, caseless, INBOX, type ListedSession } from "../session/queries/sessions.ts";
import { Editor } from "./editor.ts";
import type { Key } from "./keys.ts";

export type PanelRow = { project: string } | { session: ListedSession };

export type PanelChoice =
  { action: "close" } | { action: "resume"; session: string } | { action: "file"; session: string; project: string };

export class Panel {
  readonly filter = new Editor();
  /** The project's name, while one is being typed for the selected session. */
  filing: Editor | undefined;
  /** Undefined until the sessions have been listed. */
  listed: readonly ListedSession[] | undefined;

  /** `chosen` is the name of the session that is selected. */
  constructor(private chosen: string | undefined) {}

  /** The Inbox first. An archived session is listed only when the filter finds it. */
  get rows(): PanelRow[] {
    const words = caseless(this.filter.text).split(/\s+/).filter(Boolean);
    const matching = (this.listed ?? []).filter(({ name, title, project, stage, archived }) => {
      const about = caseless(`${name} ${title} ${project ?? INBOX} ${stage}`);
      return words.length === 0 ? !archived : words.every((word) => about.includes(word));
    });
    return byProject(matching)
      .sort((a, b) => Number(b.project === INBOX) - Number(a.project === INBOX))
      .flatMap(({ project, sessions }) => [{ project }, ...sessions.map((session) => ({ session }))]);
  }

  get selected(): ListedSession | undefined {
    const { sessions } = this;
    return sessions.find(({ name }) => name === this.chosen) ?? sessions[0];
  }

  press(key: Key): PanelChoice | undefined {
    const { selected, filing, sessions } = this;
    if (key.name === "escape" || key.name === "interrupt" || key.name === "panel") {
      this.filing = undefined;
      return filing ? undefined : { action: "close" };
    }
    if (key.name === "enter" && selected) {
      this.filing = undefined;
      this.chosen = selected.name;
      if (!filing) return { action: "resume", session: selected.name };
      return { action: "file", session: selected.name, project: filing.text.trim() || INBOX };
    }
    if (key.name === "tab" && filing) {
      const typed = caseless(filing.text);
      filing.set(this.projects.find((name) => caseless(name).startsWith(typed)) ?? filing.text);
    } else if (key.name === "tab") {
      this.filing = selected && new Editor(this.projects.toReversed());
    } else if (!filing && selected && (key.name === "up" || key.name === "down")) {
      this.chosen = sessions.at((sessions.indexOf(selected) + (key.name === "up" ? -1 : 1)) % sessions.length)?.name;
    } else if (key.name !== "newline") {
      (filing ?? this.filter).press("text" in key ? { name: "text", text: key.text.replace(/\s+/g, " ") } : key);
    }
    return undefined;
  }

  private get sessions(): ListedSession[] {
    return this.rows.flatMap((row) => ("session" in row ? [row.session] : []));
  }

  private get projects(): string[] {
    return byProject(this.listed ?? []).map(({ project }) => project);
  }
}
