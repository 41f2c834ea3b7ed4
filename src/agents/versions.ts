// Whether a CLI is too old, and how this user's copy of it is updated.
import { join } from "node:path";
import { realPath } from "../base/paths.ts";
import { readJson, string } from "./json.ts";
import { ancestors, canonical } from "./paths.ts";

/** Where a CLI comes from. */
export interface Source {
  npmPackage: string;
  /** Its own command for a copy that no package manager installed, such as `claude update`. */
  selfUpdate?: string;
}

/** `2.1.9` in `2.1.9 (Claude Code)`. */
export const versionIn = (text: string): string | undefined => /\d+\.\d+\.\d+/.exec(text.slice(0, 200))?.[0];

/** The version of an executable that came in an npm package. Reading it saves the seconds that `gemini --version` takes. */
export function packagedVersion({ npmPackage }: Source, path: string): string | undefined {
  const manifests = ancestors(realPath(path)).map((folder) => readJson(join(folder, "package.json")));
  return versionIn(string(manifests.find(({ name }) => name === npmPackage)?.version));
}

export const isOlder = (version: string, than: string): boolean =>
  version.localeCompare(than, "en", { numeric: true }) < 0;

export const installCommand = ({ npmPackage }: Source): string => `npm install -g ${npmPackage}`;

/** Each installer's folder, and its command. A package of Homebrew's or pnpm's is in a `node_modules` too, so npm is last. */
const INSTALLERS: [folder: RegExp, command: (npmPackage: string, nameInFolder?: string) => string][] = [
  [/\/(?:Caskroom|Cellar)\/(?!node[@/])([\w.@-]+)\//, (_, name) => `brew upgrade ${name}`],
  [/\/WinGet\/Packages\/([\w.]+?)_/i, (_, name) => `winget upgrade ${name}`],
  [/\/pnpm\//, (name) => `pnpm add -g ${name}@latest`],
  [/\/\.bun\//, (name) => `bun add -g ${name}@latest`],
  [/\/\.?volta\//i, (name) => `volta install ${name}@latest`],
  [/\/yarn\/global\//, (name) => `yarn global add ${name}@latest`],
  // Claude Code's older local install has a `node_modules` that `npm -g` does not reach.
  [/(?<!\/\.claude\/local)\/node_modules\/|\/npm\/[^/]+$/, (name) => `npm install -g ${name}@latest`],
];

/** The command that updates the executable at `path`, such as `claude update` for a native install. */
export function updateCommand({ npmPackage, selfUpdate }: Source, path: string): string {
  const real = canonical(path);
  for (const [folder, command] of INSTALLERS) {
    const found = folder.exec(real);
    if (found) return command(npmPackage, found[1]);
  }
  return selfUpdate ?? `npm install -g ${npmPackage}@latest`;
}
