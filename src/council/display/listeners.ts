import { harmless } from "../../base/text.ts";
import type { Screen } from "../../terminal/screen.ts";
import type { Spell } from "../../terminal/spelling.ts";
import type { Listener } from "./listener.ts";

/** `notes` leaves stdout to the command's own JSON document. */
export async function listenerFor(
  mode: "text" | "notes" | "json",
  screen: Screen,
  cwd: string,
  spell: Spell,
): Promise<Listener> {
  if (mode === "json") return (await import("./json.ts")).jsonListener(screen);
  if (mode === "notes") {
    return { hear: (event) => event.type === "notice" && screen.note(harmless(event.text)), close() {} };
  }
  const { CouncilDisplay } = await import("./council-display.ts");
  return new CouncilDisplay(screen, cwd, spell);
}
