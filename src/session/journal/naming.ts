import anyAscii from "any-ascii";
import { sideBranchOf } from "../../git/branch-names.ts";

/** Words that say nothing about a subject, and so are left out of a name. */
const FILLER = new Set(
  `a an the should shall would could can do does did is are was be been we i you our my your it its this that these those
   how what which why when where who to of for please let lets us me there so just`.split(/\s+/),
);
const MAX_WORDS = 6;
const MAX_LENGTH = 48;
/** `bf resume latest` means the newest session. Windows cannot check out a folder with one of the other names. */
const RESERVED = /^(latest|con|prn|aux|nul|com\d|lpt\d)$/;

/** Whether the user may give a session this name. */
export function isGoodName(name: string): boolean {
  return (
    /^[a-z0-9]+(-[a-z0-9]+)*$/.test(name) && name.length <= MAX_LENGTH && !RESERVED.test(name) && !sideBranchOf(name)
  );
}

/**
 * A new session's name: "How should exports work?" gives `exports-work`, or `exports-work-2` if that is in `taken`.
 * It names a folder and a branch, so it is ASCII, which every file system stores alike.
 */
export function nameFor(title: string, taken: readonly string[], today: Date): string {
  const start = title.slice(0, 400).replace(/\[masked: [^\]]*\]/g, "");
  const ascii = anyAscii(start.normalize("NFC"));
  const words =
    ascii
      .toLowerCase()
      .replaceAll("'", "")
      .match(/[a-z0-9]+/g) ?? [];
  const keywords = words.filter((word) => !FILLER.has(word));
  let stem = "";
  for (const word of (keywords.length > 0 ? keywords : words).slice(0, MAX_WORDS)) {
    if (stem !== "" && stem.length + word.length >= MAX_LENGTH) break;
    stem = (stem === "" ? word : `${stem}-${word}`).slice(0, MAX_LENGTH);
  }
  stem = stem.replace(/-(and|or|in|on|with)$/, "") || `session-${today.toISOString().slice(0, 10)}`;
  if (RESERVED.test(stem)) stem += "-plan";

  const used = new Set(taken.map((name) => name.toLowerCase()));
  let name = stem;
  for (let n = 2; used.has(name); n++) name = `${stem}-${n}`;
  return name;
}
