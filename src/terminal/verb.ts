// What the front ends know of a command without loading it. The rows are in commands/table.ts.

export const SHELLS = ["bash", "zsh", "fish"] as const;

/** A kind of name that Tab offers, or a fixed list of words such as `["install", "remove"]`. */
export type Completion = "seats" | "sessions" | "files" | "commands" | readonly string[];

export interface Traits {
  /** Its position, from 1, in the first list of `bf --help`: "From a question to checked code". */
  mainPath?: number;
  /** `bf --help` shows it in its second list, "Along the way". */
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
  /** The room does not pass it the open session, as for `/new` and `/resume`. */
  ignoresSession?: true;
  /** The room opens its projects panel instead. */
  opensPanel?: true;
  /** It may run inside a seat, where other commands are refused. A seat's CLI runs the plugin's `bf hook` by itself. */
  runsInSeat?: true;
  /** The room refuses it, with this hint. */
  shellOnly?: string;
  /** How many arguments come before its free text: 1 for `/waive F3 not now`. The room passes the text on as typed. */
  textAfter?: number;
  /** What Tab offers for its first argument. */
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
