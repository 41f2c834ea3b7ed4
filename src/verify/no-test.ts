// A filter that matches nothing, as in `go test -run Typo`, exits with 0. The runner's own summary gives it away.

/** For each runner, its line of totals, and what that line has if no test ran. */
const SUMMARIES: Record<string, { line: RegExp; none: RegExp }> = {
  go: { line: /^(?:ok|\?) +\t\S+.*$/gm, none: /\[no tests? (?:to run|files)\]/ },
  cargo: { line: /^test result: .*$/gm, none: / 0 passed/ },
  mocha: { line: /^ *\d+ passing\b.*$/gm, none: /^ *0 / },
  "jest and vitest": { line: /^ *(?:Tests:? +\d.*|No test(?:s| files) found\b.*)$/gm, none: /^(?!.* passed)/ },
  "node --test": { line: /^[#ℹ] pass \d+$/gm, none: / 0$/ },
  pytest: { line: /^(?:=+ )?(?:no tests ran|\d+ [a-z]+(?:, \d+ [a-z]+)*) in [\d.]+s.*$/gm, none: /^(?!.*passed)/ },
  unittest: { line: /^Ran \d+ tests? in .*$/gm, none: /^Ran 0 / },
  rspec: { line: /^\d+ examples?, \d+ failures?.*$/gm, none: /^0 / },
};

/** True if `output` has totals, and all of them say that nothing ran. One package of many may well have no test. */
export function saysNoTestRan(output: string): boolean {
  const totals = Object.values(SUMMARIES).flatMap(({ line, none }) =>
    (output.match(line) ?? []).map((found) => none.test(found)),
  );
  return totals.length > 0 && totals.every(Boolean);
}
