// Denied paths as git's glob patterns, from the repository's root.

/** The part of an absolute pattern that applies below `root`. A wildcard above the root is taken to match. */
export function below(pattern: string, root: string): string[] {
  const parts = pattern.split("/").filter(Boolean);
  for (const folder of root.split("/").filter(Boolean)) {
    if (parts[0] === "**") break;
    const part = parts.shift();
    if (part !== undefined && part !== folder && !/[*?[\\]/.test(part)) return [];
  }
  return [parts.join("/") || "**"];
}

/** A pattern that matches this path alone. */
export function globOf(path: string): string {
  return path.replace(/[[\]*?\\]/g, "\\$&");
}
