// History is permanent, so credentials are taken out of a text before it is committed or posted.
import { secretsByPlace } from "./by-place.ts";
import { secretsByShape } from "./by-shape.ts";

/** `masked` names each kind of credential that was found. The text before `from` is read, but not returned. */
export function maskText(text: string, from = 0): { text: string; masked: string[] } {
  // The sort is stable, so where both find a secret, its shape names the kind.
  const found = [...secretsByShape(text), ...secretsByPlace(text)].sort((a, b) => a.start - b.start);
  const kinds = new Set<string>();
  let result = "";
  let done = from;
  for (const { start, end, kind } of found) {
    if (end > from && Math.max(start, from) >= done) {
      result += `${text.slice(done, start)}[masked: ${kind}]`;
      kinds.add(kind);
    }
    done = Math.max(done, end);
  }
  return { text: result + text.slice(done), masked: [...kinds] };
}
