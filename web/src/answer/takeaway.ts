// Copies or saves an answer, and shows the command line that gives the same.

import { button, type Child, element, fill, prose } from "../dom";

export interface Format {
  /** The engine's name for it. */
  name: string;
  title: string;
  ending: string;
}

export const TABLE_FORMATS: Format[] = [
  { name: "csv", title: "CSV", ending: "csv" },
  { name: "latex", title: "LaTeX", ending: "tex" },
  { name: "markdown", title: "Markdown", ending: "md" },
  { name: "typst", title: "Typst", ending: "typ" },
  { name: "json", title: "JSON", ending: "json" },
  { name: "text", title: "Text", ending: "txt" },
];

export const FIGURE_FORMATS: Format[] = [
  { name: "svg", title: "SVG", ending: "svg" },
  { name: "tikz", title: "TikZ", ending: "tex" },
];

/** It fails with a message for the user. */
export type Writer = (format: Format) => Promise<{ text: string; notes: string[] }>;

/** The format that was last chosen for a table and for a figure, which outlasts an answer. */
const chosen = new Map<string, number>();

export function takeaway(what: string, formats: Format[], write: Writer, commandLine: string) {
  const choices = formats.map(({ title, name }) => new Option(title, name));
  const choice = element("select", { ariaLabel: `Format of the ${what}` }, ...choices);
  choice.selectedIndex = chosen.get(what) ?? 0;
  choice.onchange = () => chosen.set(what, choice.selectedIndex);
  const status = element("div", { className: "note", role: "status" });

  const action = (
    verb: string,
    deliver: (text: string, format: Format) => Promise<Child> | Child,
  ) => {
    const made = button(verb, async () => {
      const format = formats[choice.selectedIndex];
      if (!format) return;
      fill(status);
      try {
        const { text, notes } = await write(format);
        fill(
          status,
          await deliver(text, format),
          ...prose(notes.map((note) => ` Note: ${note}.`).join("")),
        );
      } catch (error) {
        fill(status, ...prose(`There is no ${format.title}: ${(error as Error).message}`));
      }
    });
    made.ariaLabel = `${verb} the ${what}`;
    return made;
  };
  const saving = action("Save", (text, { ending }) => save(text, `chipgame-${what}.${ending}`));
  const line = element(
    "pre",
    { className: "command-line", title: "The same on the command line" },
    commandLine,
  );
  const buttons = element("div", { className: "buttons" }, choice, action("Copy", copy), saving);
  return element("div", { className: "takeaway" }, line, buttons, status);
}

/** Where the clipboard is refused, as on a plain http:// host, the text is shown to be copied. */
async function copy(text: string): Promise<Child> {
  try {
    await navigator.clipboard.writeText(text);
    return "Copied.";
  } catch {
    const area = element("textarea", {
      value: text,
      readOnly: true,
      rows: 6,
      onfocus: () => area.select(),
    });
    return element("label", {}, "This browser keeps its clipboard closed. Copy from here:", area);
  }
}

function save(text: string, download: string): Child {
  const href = URL.createObjectURL(new Blob([text]));
  element("a", { href, download }).click();
  // Some browsers read the file only once the user has said where it goes.
  setTimeout(() => URL.revokeObjectURL(href), 600_000);
  return `Saved as ${download}.`;
}
