import { existsSync, lstatSync, mkdirSync, realpathSync, statSync, writeFileSync } from "node:fs";
import { isAbsolute, join, relative, sep } from "node:path";
import { BfError, errnoOf, isMissing, messageOf } from "../base/errors.ts";
import { readText } from "../base/files.ts";
import { LIMITS } from "../base/limits.ts";

export const FOLDER = ".botference";
export const CONFIG_NAMES = ["config.yml", "config.yaml"] as const;

/**
 * Reads `.botference/<name>`, if it exists. A repository may be a stranger's, and what is read here reaches prompts and
 * error messages, so links are followed only within the working tree.
 */
export function readRepoFile(root: string, name: string): string | undefined {
  const shown = `${FOLDER}/${name}`;
  let target: string;
  try {
    target = realpathSync.native(join(root, shown));
  } catch (error) {
    if (isMissing(error)) return undefined;
    throw new BfError("unreadable", `Cannot read ${shown}: ${messageOf(error)}.`, {
      hint: "Check the path and its permissions. Nothing was changed.",
    });
  }
  const inside = relative(realpathSync.native(root), target);
  if (isAbsolute(inside) || inside.split(sep).some((part) => part === ".." || part.toLowerCase() === ".git")) {
    throw new BfError("unsafe-link", `${shown} is reached through a link that leaves the working tree.`, {
      hint: "Replace the link with an ordinary file or folder. It was not read.",
    });
  }
  if (!statSync(target).isFile()) {
    throw new BfError("unreadable", `Cannot read ${shown}: it is not an ordinary file.`, {
      hint: "Replace it with a file, or remove it. Nothing was changed.",
    });
  }
  return readText(target, { name: shown, limit: LIMITS.config });
}

/** Creates `.botference/<name>` unless something has that name, and says whether it did. Follows no link. */
export function createRepoFile(root: string, name: string, content: Uint8Array): boolean {
  const parts = [FOLDER, ...name.split("/")];
  try {
    for (let depth = 1; depth < parts.length; depth++) {
      const shown = parts.slice(0, depth).join("/");
      const found = lstatSync(join(root, shown), { throwIfNoEntry: false });
      if (!found) mkdirSync(join(root, shown), { recursive: true });
      else if (!found.isDirectory()) throw new Error(`${shown} is ${found.isSymbolicLink() ? "a link" : "a file"}`);
    }
    // An exclusive create also refuses a link, even one that leads nowhere.
    writeFileSync(join(root, ...parts), content, { flag: "wx" });
    return true;
  } catch (error) {
    if (errnoOf(error) === "EEXIST") return false;
    throw new BfError("unwritable", `Cannot create ${parts.join("/")}: ${messageOf(error)}.`, {
      hint: `Make ${FOLDER} and the folders in it ordinary folders that you can write to. Nothing was overwritten.`,
    });
  }
}

/** `config.yaml` if the repository has that file and no `config.yml`. Otherwise `config.yml`. */
export function configName(root: string): string {
  return CONFIG_NAMES.find((name) => existsSync(join(root, FOLDER, name))) ?? CONFIG_NAMES[0];
}
