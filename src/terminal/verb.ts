// What the front ends know of a command without loading it. The rows are in commands/table.ts.

export const SHELLS = ["bash", "zsh", "fish"] as const;

/** What an argument may be completed to. A list is the words themselves. */
export type Completion = "seats" | "sessions" | "files" | "commands" | readonly string[];

export interface Traits {
  /** Its place on the way from a question to built code, which `bf --help` shows first. */
  mainPath?: number;
  /** `bf --help` shows it below the main path. */
  everyday?: true;
  /** With `--json` it prints one event a line, and a refusal as the `error` event. */
  events?: true;
  /** It changes nothing, so the room runs it at once while the seats talk. */
  reads?: true;
  /** It adds an entry that a running council reads at its next turn, so the room does not make it wait. */
  note?: true;
  /** It sends a message, which takes the floor from a running council. */
  message?: true;
  /** It may make another session the current one, and the room follows. */
  movesSession?: true;
  /** It does not work on the session that the room is in. */
  ignoresSession?: true;
  /** The room opens its projects panel instead. */
  opensPanel?: true;
  /** A seat's CLI may start it unasked, so there it stays silent, where any other command is refused. */
  runsInSeat?: true;
  /** The room refuses it, with this hint. */
  shellOnly?: string;
  /** It ends in free text, after this many other arguments. The room passes the text on as it was typed. */
  textAfter?: number;
  /** For its first argument. */
  completes?: readonly Completion[];
}

export interface Verb extends Traits {
  /** One word, or two for a subcommand. */
  name: string;
  /** The main arguments, as the help shows them. Only people read it. */
  args: string;
  group: string;
  summary: string;
}
