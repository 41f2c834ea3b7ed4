// A team's rules for commit messages: the settings `commit_prefix` and `commit_signoff`.

import { oneLine } from "../base/text.ts";

export interface CommitRules {
  /** Starts every subject, such as `chore(plan): `. It may be empty. */
  prefix: string;
  signOff: boolean;
}

/** Starts the subjects on a review branch. A team's own prefix takes its place. */
export const DEFAULT_PREFIX = "docs(plan): ";
/** commitlint's usual limit. It also refuses a subject that ends in a full stop. */
const LONGEST_SUBJECT = 100;

/** The message as the rules want it. One that obeys them already is returned as it is. */
export function underRules(
  message: string,
  { prefix, signOff }: CommitRules,
  { name, email }: Record<"name" | "email", string>,
): string {
  const [subject = "", ...body] = message.trimEnd().split("\n");
  const words = subject.startsWith(DEFAULT_PREFIX) ? subject.slice(DEFAULT_PREFIX.length) : subject;
  const lines = [
    subject.startsWith(prefix) ? subject : oneLine(prefix + words, LONGEST_SUBJECT).replace(/[. ]+$/, ""),
    ...body,
  ];
  const trailer = `Signed-off-by: ${name} <${email}>`;
  if (signOff && !body.some((line) => line.startsWith("Signed-off-by: "))) {
    const endsInTrailer = /^[\w-]+: /.test(body.at(-1) ?? "");
    lines.push(...(endsInTrailer ? [trailer] : ["", trailer]));
  }
  return `${lines.join("\n")}\n`;
}
