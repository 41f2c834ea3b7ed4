// Text that a model wrote, on its way to a forge, where `@name` notifies a person and `fixes #12` closes an issue.

/** The place inside a reference where one more character stops it from being one. */
const REFERENCE = /#(?=\d+(?![a-z\d]))|(?<![a-z\d])(?:!|gh\\?-)(?=\d+(?![a-z\d]))/gi;
const ISSUE_PATH = /\/(?:issues|pulls?|discussions|merge_requests)\\?\/(?=\d)/gi;

/** Whether the run of `@` at `index` opens a mention. A lone one after a letter is part of an address. */
function opensMention(run: string, index: number, text: string): boolean {
  const inAddress = run.length === 1 && /[a-z\d]/i.test(text[index - 1] ?? "");
  return !inAddress && /[\w\\-]/.test(text[index + run.length] ?? "");
}

/**
 * Plain text, such as a commit message or a title, that pings nobody and refers to no issue. Every change is visible:
 * `@codex` becomes `codex`, and `#12` becomes `# 12`. Apply it last: cutting or joining text can make a new reference.
 */
export function defuse(text: string): string {
  return text
    .replace(/@+/g, (run, index, whole) => (opensMention(run, index, whole) ? "" : run))
    .replace(/&#(?=x?[\da-f]+;)|&(?=(?:commat|num|excl|sol|lowbar|UnderBar|fjlig);)/gi, "$& ")
    .replace(REFERENCE, "$& ")
    .replace(ISSUE_PATH, "$& ")
    .replaceAll("<!--", "<! --");
}
