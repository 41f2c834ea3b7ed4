import { Command, Option } from "clipanion";
import { usageError } from "../base/errors.ts";
import { bf } from "../base/hints.ts";
import { listOf, oneLine } from "../base/text.ts";
import { readSessionOverview, sessionNames } from "../room/lookups.ts";
import { lines } from "../terminal/format.ts";
import { SHELLS } from "../terminal/verb.ts";
import { BfCommand } from "./base.ts";
import { choicesFor, FILES } from "./complete.ts";

// Each script hands bf the words typed so far, so it never goes out of date.
const SCRIPTS: Record<(typeof SHELLS)[number], string> = {
  bash: `_bf() {
  local line=\${COMP_LINE:0:COMP_POINT} words choice
  read -ra words <<< "$line"
  [[ $line == *[[:space:]] ]] && words+=("")
  # bash may have split the last word, as at an @, and replaces only its end.
  local last=\${words[\${#words[@]}-1]}
  local kept=\${last%"$2"}
  COMPREPLY=()
  while IFS= read -r choice; do
    if [[ $choice == "${FILES}" ]]; then compopt -o default 2>/dev/null; else COMPREPLY+=("\${choice#"$kept"}"); fi
  done < <("$1" completion --words -- "\${words[@]:1}" 2>/dev/null)
}
complete -F _bf bf botference
`,
  zsh: `#compdef bf botference
_bf() {
  local -a choices
  choices=(\${(f)"$("\${words[1]}" completion --words -- "\${(@Q)words[2,CURRENT]}" 2>/dev/null)"})
  if [[ \${choices[1]} == "${FILES}" ]]; then _files; else compadd -a choices; fi
}
if [[ \${funcstack[1]} == _bf ]]; then
  _bf "$@"
else
  (( $+functions[compdef] )) || { autoload -Uz compinit && compinit -i }
  compdef _bf bf botference
fi
`,
  fish: `function __bf_complete
  set -l words (commandline -opc)
  set -l word (commandline -ct)
  set -l program $words[1]
  set -e words[1]
  set -l choices (command $program completion --words -- $words "$word" 2>/dev/null)
  if test "$choices[1]" = "${FILES}"
    __fish_complete_path "$word"
  else
    string join \\n -- $choices
  end
end
complete -c bf -f -a "(__bf_complete)"
complete -c botference -f -a "(__bf_complete)"
`,
};

export class CompletionCommand extends BfCommand {
  static paths = [["completion"]];
  static usage = Command.Usage({
    details: `
      Prints a script that completes commands, options, seats and sessions. Put the line for your shell in its start-up file.
    `,
    examples: [
      ["In ~/.bashrc", 'eval "$(bf completion bash)"'],
      ["In ~/.zshrc", 'eval "$(bf completion zsh)"'],
      ["In ~/.config/fish/config.fish", "bf completion fish | source"],
    ],
  });

  /** The scripts call `bf completion --words -- ask @cl`, with the words typed so far, and get one choice a line. */
  asked = Option.Boolean("--words", false, { hidden: true });
  words = Option.Rest({ name: "shell" });

  protected async run(): Promise<void> {
    if (this.asked) return this.answer();
    const typed = this.words.join(" ");
    const shell = SHELLS.find((name) => name === typed.toLowerCase());
    if (!shell) {
      const problem = typed ? `There is no completion for "${oneLine(typed, 40)}".` : "Name a shell.";
      throw usageError("usage", problem, `Choose ${listOf(SHELLS, "or")}, as in ${bf("completion bash")}.`);
    }
    this.reportVerbatim({ shell, script: SCRIPTS[shell] }, SCRIPTS[shell]);
  }

  private async answer(): Promise<void> {
    const before = this.words.slice(0, -1);
    const valueAfter = (flag: string) => (before.includes(flag) ? before[before.indexOf(flag) + 1] : undefined);
    this.dir = valueAfter("-C");
    this.session = valueAfter("--session");
    const seats = async () => {
      const { opened, configured } = await this.call(readSessionOverview);
      return (opened?.session.seats ?? configured).map(({ name }) => name);
    };
    // Outside a repository there are no names to offer, and an error would only litter the prompt.
    const names = { seats: () => seats().catch(() => []), sessions: () => this.call(sessionNames).catch(() => []) };
    const choices = await choicesFor(this.context.verbs, before, this.words.at(-1) ?? "", names);
    this.reportVerbatim({ choices }, lines(choices));
  }
}
