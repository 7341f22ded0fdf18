// A table of the engine's, set as in a book. Its cells arrive as text, with only the known digits.

import { type Child, element, prose } from "../dom";
import type { TableReply } from "../protocol";
import { words } from "./words";

/** A longer cell is folded away, since some fractions have thousands of digits. */
const LONGEST_CELL = 100;

export function table(reply: TableReply): Child[] {
  if (reply.summary.length > 0) {
    // The fractions go last, so that the exact decimals stand beside the simulated ones.
    const isFractions = ([title]: [string, string[]]) => Number(title === "Fraction");
    const columns = [...reply.summary].sort((x, y) => isFractions(x) - isFractions(y));
    const rows = (columns[0]?.[1] ?? []).map((_, row) =>
      columns.map(([, cells]) => cells[row] ?? ""),
    );
    const headings = columns.map(([title]) => heading(title, title));
    return [...captioned(reply, headings, rows.map(labelledRow)), ...words(reply, "beside")];
  }
  if (reply.words !== null && !reply.lastRow) return words(reply, "alone");

  if (reply.isRecord) {
    const row = ([, title]: [string, string], k: number) =>
      labelledRow([title, reply.rows[0]?.[k] ?? ""]);
    return captioned(reply, [heading("", ""), heading("value", "Value")], reply.columns.map(row));
  }
  const headings = reply.columns.map(([name, title]) => heading(name, title));
  const rows = reply.rows.map(plainRow);
  if (reply.lastRow) {
    const left = reply.rowCount - reply.rows.length - 1;
    const gap = `${left.toLocaleString("en")} more rows are left out here. Copy and Save give them all.`;
    const cell = element("td", { colSpan: headings.length, className: "gap" }, gap);
    rows.push(...(left > 0 ? [element("tr", {}, cell)] : []), plainRow(reply.lastRow));
  }
  return captioned(reply, headings, rows);
}

function captioned({ caption }: TableReply, headings: HTMLElement[], rows: HTMLElement[]) {
  const head = element("thead", {}, element("tr", {}, ...headings));
  const whole = element("table", {}, head, element("tbody", {}, ...rows));
  const scrolling = { className: "scrolls", tabIndex: 0, role: "region", ariaLabel: "Table" };
  return [
    caption &&
      element("p", { className: "caption" }, element("b", {}, "Table."), " ", ...prose(caption)),
    element("div", scrolling, whole),
  ];
}

function heading(name: string, title: string): HTMLElement {
  if (title === "") return element("td");
  const shown = /^[a-z]$/.test(title) ? element("var", {}, title) : title;
  return element("th", { scope: "col", title: name }, shown);
}

function plainRow(cells: string[]): HTMLElement {
  return element("tr", {}, ...cells.map((text) => element("td", {}, folded(text))));
}

function labelledRow([label = "", ...cells]: string[]): HTMLElement {
  const values = cells.map((text) => element("td", {}, stacked(text) ?? folded(text)));
  return element("tr", {}, element("th", { scope: "row" }, label), ...values);
}

/** The slash is out of sight, but stays for copying and for screen readers. */
function stacked(text: string): HTMLElement | undefined {
  const [, above, below] = /^(\d{1,40})\/(\d{1,40})$/.exec(text) ?? [];
  if (!above) return undefined;
  const parts = [above, "/", below].map((part) => element("span", {}, part));
  return element("span", { className: "fraction" }, ...parts);
}

function folded(text: string): Child {
  if (text.length <= LONGEST_CELL) return text;
  const summary = element("summary", {}, `${text.length.toLocaleString("en")} characters`);
  return element("details", { className: "long" }, summary, text);
}
