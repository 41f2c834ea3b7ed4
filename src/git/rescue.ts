import { mkdtempSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** Saves text outside the repository, readable by its owner alone. Undefined if even that fails. */
export function rescueText(name: string, text: string): string | undefined {
  try {
    const path = join(mkdtempSync(join(tmpdir(), "botference-")), name);
    writeFileSync(path, text);
    return path;
  } catch {
    return undefined;
  }
}
