import type { ChalkInstance } from "chalk";
import type { PhrasingContent } from "mdast";
import { harmless } from "../../base/text.ts";
import type { Span } from "./spans.ts";

function target({ url, title }: { url: string; title?: string | null }): string {
  return [url, title && `"${title}"`].filter(Boolean).join(" ");
}

/** The styled text of a paragraph, heading or cell. Without colour, marks that carry meaning stay as they were typed. */
export function spansOf(nodes: readonly PhrasingContent[], style: ChalkInstance): Span[] {
  // Entities are decoded by now, so this is where text is made harmless.
  const span = (text: string, paint = style): Span => ({ text: harmless(text), paint });
  const marked = (mark: string, spans: Span[]) => (style.level > 0 ? spans : [span(mark), ...spans, span(mark)]);

  return nodes.flatMap((node): Span[] => {
    switch (node.type) {
      case "strong":
        return spansOf(node.children, style.bold);
      case "emphasis":
        return spansOf(node.children, style.italic);
      case "delete":
        return marked("~~", spansOf(node.children, style.strikethrough));
      case "inlineCode":
        return marked("`", [span(node.value, style.cyan)]);
      case "break":
        return [span("\n")];
      case "link": {
        const label = spansOf(node.children, style.underline);
        const text = label.map((part) => part.text).join("");
        const isBare = ["", "http://", "mailto:"].some((scheme) => scheme + text === target(node));
        return isBare || !target(node) ? label : [...label, span(" "), span(`(${target(node)})`, style.dim)];
      }
      case "image":
        return [span(node.alt ? `[image: ${node.alt}] ` : "[image] "), span(`(${target(node)})`, style.dim)];
      default:
        return "value" in node ? [span(node.value)] : [];
    }
  });
}
