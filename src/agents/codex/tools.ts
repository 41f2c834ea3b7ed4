// Codex reads with ordinary programs, such as `rg` and `sed`, so its profile has to let it read where they are installed.
// Its `:minimal` has only the system's own. These rules are pure, so that those for macOS can be tested anywhere.
import { posix } from "node:path";
import { isUnder } from "../paths.ts";

interface Machine {
  platform: NodeJS.Platform;
  home: string;
  /** The real paths of the folders on `PATH`. */
  path: string[];
  /** The real paths of Codex and of the programs that a seat is likely to run. */
  programs: string[];
  /** Where Xcode's tools are, if the user has chosen: `DEVELOPER_DIR`, or the folder from `xcode-select`. */
  developerDir?: string;
  isCheckout(folder: string): boolean;
}

/**
 * What the programs in a `bin` or `shims` folder need from beside it. The parent itself is never opened: `~/.cargo` has
 * `credentials.toml`, `~/.local` has `share/keyrings`, and `/opt/homebrew` has databases under `var`.
 */
const BESIDE_BIN = ["bin", "lib", "lib64", "libexec", "Cellar", "opt", "Frameworks", "etc/openssl@3"];
/** Where pyenv, rbenv, asdf, mise and Volta keep the programs that their shims start. */
const BESIDE_SHIMS = ["versions", "installs", "tools/image"];
const IN_MINIMAL = ["/bin", "/sbin", "/usr/bin", "/usr/sbin"];
const XCODE = ["/Library/Developer/CommandLineTools", "/Applications/Xcode.app"];

/** The files and folders that Codex may read besides the project. They need not exist. None holds the home folder. */
export function toolPaths(machine: Machine): string[] {
  const { platform, home, path, programs, developerDir, isCheckout } = machine;
  // macOS ignores letter case, and shows its data volume in two places.
  const plain = (each: string) =>
    platform === "darwin" ? each.toLowerCase().replace(/^\/system\/volumes\/data(?=\/|$)/, "") || "/" : each;
  const holdsHome = (folder: string) => isUnder(plain(folder), plain(home));
  /** Such as `~/work/api`. `~/.pyenv` and `/opt/homebrew` are checkouts too, but not projects. */
  const isProject = (folder: string) => isUnder(home, folder) && !folder.startsWith(`${home}/.`) && isCheckout(folder);

  function besideBin(folder: string): string[] {
    const prefix = posix.dirname(folder);
    if (!/^(s?bin|shims)$/.test(posix.basename(folder)) || holdsHome(prefix) || isProject(prefix)) return [];
    return [...BESIDE_BIN, ...BESIDE_SHIMS].map((name) => posix.join(prefix, name));
  }
  /** A package from npm needs its dependencies, which may be anywhere in the outermost `node_modules`. */
  const packagesOf = (each: string) => /^.*?\/node_modules(?=\/)/.exec(each) ?? [];

  const folders = path.filter(posix.isAbsolute).map((folder) => posix.resolve(folder));
  const own = (each: string) => !IN_MINIMAL.includes(each);
  const paths = [
    ...folders
      .filter((folder) => own(folder) && !isProject(folder))
      .flatMap((folder) => [folder, ...besideBin(folder)]),
    ...programs
      .filter((program) => own(posix.dirname(program)))
      .flatMap((program) => [program, ...packagesOf(program), ...besideBin(posix.dirname(program))]),
    // `/usr/bin/git` and `/usr/bin/python3` only start Xcode's copies, which load frameworks from the whole app.
    ...(platform === "darwin" ? [...XCODE, ...(developerDir ? [developerDir.replace(/(?<=\.app)\/.*/, "")] : [])] : []),
  ];
  return [...new Set(paths)].filter((each) => !holdsHome(each)).sort();
}
