// The closing check of a plan from a plan mode, whose tasks have no commands of their own:
//
//   ## Verification
//   1. `npm test` passes
//   2. Open the page
//
// It is one more task, which waits for all the others. As the check of the last task, it could prove that task by the
// work of the others.
import type { Block, Outline } from "./blocks.ts";
import { type Check, readChecks } from "./checks.ts";
import type { Field } from "./fields.ts";

/** Such a section also says how to start a server or fill a database. So each line that is run must have a `CHECK`. */
const CHECK =
  /(?<![\w/.-])(?:\w*test|tests|jest|r?spec|phpunit|build|\w*lint|(?:type-?)?check|tsc|mypy|ruff|clippy|vet|verify)(?![\w/.])/;
const NO_CHECK = /\b(?:dev|serve|start|watch|up|deploy|publish|push)\b/;
/** The name of an item, as in ``1. **Build**: `make` ``. */
const CAPTION = /^(\s*(?:[-*+]|\d+[.)]) (?:\[.\] )?)\*\*[^*]+(?::\*\*|\*\*:) (?=`)/;

const isCommand = ({ kind }: Check) => kind === "command";

export function isSectionOfChecks({ isOutermost, opens }: Block): boolean {
  return isOutermost === true && opens === "checks";
}

/** The first section of checks below `tasks` that has a command, with its checks. Undefined if a task has a command. */
export function closingCheck({ blocks, parsed }: Outline, tasks: { last: number; checks: Check[] }[]) {
  const after = tasks.at(-1)?.last;
  if (after === undefined || tasks.some(({ checks }) => checks.some(isCommand))) return undefined;
  for (const heading of blocks.filter((block) => isSectionOfChecks(block) && block.line > after)) {
    const fields: Field[] = [];
    for (let at = heading.line - 1; at < heading.last; at++) {
      // A subheading starts a new list.
      if (fields.length === 0 || /^#/.test(parsed.prose[at] ?? ""))
        fields.push({ name: "verify", value: "", below: [] });
      else fields.at(-1)?.below.push(parsed.lines[at]?.replace(CAPTION, "$1") ?? "");
    }
    const { checks: written, verify } = readChecks(fields);
    const checks = written.map(asProseUnlessCheck);
    if (checks.some(isCommand)) return { heading, checks, verify };
  }
  return undefined;
}

function asProseUnlessCheck(check: Check): Check {
  const lines = check.text.split("\n").filter((line) => /^\s*(?!cd \S+$)[^\s#]/.test(line));
  if (check.kind === "prose" || lines.every((line) => CHECK.test(line) && !NO_CHECK.test(line))) return check;
  return { kind: "prose", text: `\`${check.text}\``, notRun: "it may do more than test, build or lint" };
}
