// Shows the rounds of a played game one after another.

import { button, element } from "../dom";

const MS_A_ROUND = 350;
/** A long game is shown faster, so that it is over in this time. */
const MOST_MS = 4000;

export function playback(part: HTMLElement): HTMLElement {
  const rows = [...part.querySelectorAll<HTMLElement>("tbody tr")];
  const pace = Math.min(MS_A_ROUND, MOST_MS / rows.length);
  rows.forEach((row, round) => {
    row.classList.add("round");
    row.style.animationDelay = `${round * pace}ms`;
  });
  const spoken = element("span", { className: "spoken", role: "status" });
  let shown = rows.length;
  const show = (count: number) => {
    shown = Math.min(count, rows.length);
    rows.forEach((row, round) => {
      row.hidden = round >= shown;
      row.classList.remove("round");
    });
    const last = rows[shown - 1];
    last?.scrollIntoView({ block: "nearest" });
    spoken.textContent = [...(last?.children ?? [])].map((cell) => cell.textContent).join(", ");
    next.ariaDisabled = String(shown === rows.length);
  };
  const next = button("Next round", () => show(shown + 1));
  next.ariaDisabled = "true";
  const [first, all] = [
    button("First round", () => show(1)),
    button("All rounds", () => show(rows.length)),
  ];
  return element("div", { className: "playback" }, first, next, all, spoken);
}
