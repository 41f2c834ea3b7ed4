// How Windows spells paths. Each function goes by the path's own form, so it can be tested on any system, and leaves
// a POSIX path as it is.
import { win32 } from "node:path";

/** Whether an absolute path is one of Windows: `C:\app`, `c:/app` or `\\server\share`. */
export const isWindowsPath = (path: string): boolean => /^([a-z]:([\\/]|$)|\\\\)/i.test(path);

/** `c:\app` gives `C:\app`. Git writes a capital, but a terminal such as VS Code's may start in `c:`. */
export const withCapitalDrive = (path: string): string => path.replace(/^[a-z]:/, (drive) => drive.toUpperCase());

/** `c:\app\src` gives `C:/app/src`. In a POSIX path, a backslash is part of a name. */
export const slashed = (path: string): string =>
  isWindowsPath(path) ? withCapitalDrive(path).replaceAll("\\", "/") : path;

/** `C:\app\src` gives `/c/app/src`, as Claude Code's rules have it. */
export const withDriveAsFolder = (path: string): string =>
  slashed(path).replace(/^([A-Z]):/, (_, drive: string) => `/${drive.toLowerCase()}`);

/** Where Git for Windows may keep its bash, given its `cmd\git.exe`, `bin\git.exe` or `mingw64\bin\git.exe`. */
export const bashBesideGit = (git: string): string[] =>
  ["../..", "../../.."].map((top) => win32.join(git, top, "bin/bash.exe"));

/** `word` as text in PowerShell, which also takes a curly quote for a quote. */
export const powerShellWord = (word: string): string => `'${word.replace(/['\u2018-\u201b]/g, "$&$&")}'`;
