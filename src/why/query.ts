// Whether what was typed after `bf why` is a path or words.

import { existsSync, realpathSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { usageError } from "../base/errors.ts";
import { bf } from "../base/hints.ts";
import { pathWithin } from "../base/paths.ts";
import { oneLine } from "../base/text.ts";
import { citedIn } from "../plan/citations.ts";

interface Query {
  /** From the root. A path that does not exist has two readings: from the current folder, and from the root. */
  paths: string[];
  line?: number;
  /** A bare word such as `auth` may be a folder and a subject at once. */
  words?: string;
  /** Files that are named among the words. */
  named: string[];
}

const LONGEST = 10_000;

export function readQuery(root: string, cwd: string, typed: string): Query {
  const text = typed.trim();
  if (text === "" || text.length > LONGEST) {
    const problem = text === "" ? "Name a file or some words." : `That is more than ${LONGEST} characters.`;
    throw usageError("bad-query", problem, `Try ${bf("why src/export.ts:12")} or ${bf("why retry budget")}.`);
  }
  const [, bare = text, number] =
    (!existsSync(resolve(cwd, text)) && /^(.+?)(?::L?|#L)(\d{1,9})(?:[:-]L?\d+)?:?$/.exec(text)) || [];
  const path = bare.replaceAll("\\", "/");
  const places = [...new Set([resolve(realpathSync(cwd), path), resolve(root, path)].map(throughLinks))];
  const existing = places.find((place) => existsSync(place));
  const named = citedIn(text.split("\n")).files;
  const isOneWord = !/\s/.test(path);
  const isPath = isOneWord && (named.length > 0 || /^\.{0,2}\/|\/$/.test(path));
  // `I/O` and `src/gone` look alike, so both readings are tried.
  const mayBePath = existing !== undefined || isPath || (isOneWord && /[./]/.test(path)) || number !== undefined;
  if (!mayBePath) return { paths: [], words: text, named };

  const paths = (existing ? [existing] : places).flatMap((place) => pathWithin(root, place) ?? []);
  if (paths.length === 0) {
    throw usageError(
      "outside-repository",
      `${oneLine(path)} is outside this repository.`,
      "Name a file in it, or use -C.",
    );
  }
  if (number !== undefined && Number(number) === 0)
    throw usageError("bad-query", "Lines count from 1.", `Try \`${oneLine(path)}:1\`.`);
  const isWordToo = existing ? !/[./]/.test(path) && number === undefined : !isPath;
  return {
    paths,
    line: number === undefined ? undefined : Number(number),
    words: isWordToo ? text : undefined,
    named: [],
  };
}

/** Resolves links in the path's folders, as git did for the root, so that the two can be compared. */
function throughLinks(path: string): string {
  return existsSync(dirname(path)) ? join(realpathSync(dirname(path)), basename(path)) : path;
}
