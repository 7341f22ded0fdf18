// An answer in words, which the engine writes as paragraphs under headings.

import { asPrinted } from "../command-line";
import { type Child, element, prose } from "../dom";
import type { TableReply } from "../protocol";

/** The paragraphs whose numbers a summary table already has. */
const TABULATED = /^(Game|Markov chain|Simulation)\b/;
/** Laying out more text than this would stall the page. */
const LONGEST_TEXT = 200_000;

/** Beside a table, the findings are set out and the whole text is folded away. */
export function words({ words: text, passed }: TableReply, place: "beside" | "alone"): Child[] {
  if (text === null) return [];
  if (place === "alone") return [verbatim(text)];
  const findings = text.split("\n\n").filter((paragraph) => !TABULATED.test(paragraph));
  const summary = element("summary", {}, "The whole report");
  return [
    findings.length > 0 &&
      element(
        "div",
        { className: passed ? "findings" : "findings failed" },
        ...findings.map(finding),
      ),
    element(
      "details",
      { className: "report", open: findings.length === 0 },
      summary,
      verbatim(text),
    ),
  ];
}

function verbatim(text: string): HTMLElement {
  if (text.length > LONGEST_TEXT) {
    const length = text.length.toLocaleString("en");
    return element("p", {}, `The text has ${length} characters. Copy and Save give it whole.`);
  }
  return element("pre", { className: "scrolls", tabIndex: 0 }, asPrinted(text.trimEnd()));
}

function finding(paragraph: string): HTMLElement {
  const [title = "", ...lines] = paragraph.trimEnd().split("\n");
  // A sentence that the engine has wrapped for a terminal is joined again.
  const sentences = lines
    .join("\n")
    .replace(/(?<![.:])\n +(?! |yes |no )/g, " ")
    .split("\n");
  return element("section", {}, element("h3", {}, ...prose(title)), ...sentences.map(sentence));
}

/** A condition of the theorem begins with whether it holds. */
function sentence(line: string): HTMLElement {
  const [, holds, condition] = /^ *(yes|no) +(.*)/.exec(line) ?? [];
  if (!condition) return element("p", {}, ...prose(line.trim()));
  const set = condition.split(/(\b[a-z]\b|\^\d+)/).map((part, place) => {
    if (place % 2 === 0) return part.replaceAll(" - ", " − ").replace(/^ -/, " −");
    return part.startsWith("^") ? element("sup", {}, part.slice(1)) : element("var", {}, part);
  });
  return element("p", { className: "condition" }, element("b", {}, holds), " ", ...set);
}
