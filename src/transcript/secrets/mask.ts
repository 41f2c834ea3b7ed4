// History is permanent, so credentials are taken out of a text before it is committed or posted.
import { secretsByPlace } from "./by-place.ts";
import { secretsByShape } from "./by-shape.ts";

/** `masked` names each kind of credential that was found. */
export function maskText(text: string): { text: string; masked: string[] } {
  // The sort is stable, so where both find a secret, its shape names the kind.
  const found = [...secretsByShape(text), ...secretsByPlace(text)].sort((a, b) => a.start - b.start);
  const kinds = new Set<string>();
  let result = "";
  let done = 0;
  for (const { start, end, kind } of found) {
    if (start >= done) {
      result += `${text.slice(done, start)}[masked: ${kind}]`;
      kinds.add(kind);
    }
    done = Math.max(done, end);
  }
  return { text: result + text.slice(done), masked: [...kinds] };
}
