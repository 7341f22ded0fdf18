// Why there is no answer, and what to do about it.

import { type Child, element, prose } from "../dom";
import type { Refusal } from "../protocol";

const SAME_LIMIT = "This limit is chipgame's own, and the command line has it too.";

/** `commandLine` is offered where the command line may do better. */
export function refusal({ cause, message }: Refusal, commandLine: string): HTMLElement {
  const [first = "", ...pointer] = message.split("\n");
  const box = (title: string, ...rest: Child[]) =>
    element("div", { className: "refusal", role: "alert" }, element("h3", {}, title), ...rest);
  const reason = [
    element("p", {}, ...prose(first), pointer.length === 0 && /[^.?]$/.test(first) && "."),
    pointer.length > 0 && element("pre", { className: "scrolls" }, pointer.join("\n")),
  ];
  const elsewhere = [
    element("p", {}, "The command line can use all of a machine's memory and cores:"),
    element("pre", { className: "command-line" }, commandLine),
  ];
  switch (cause) {
    case "Cancelled":
      return box("Stopped", ...elsewhere);
    case "TooLarge":
      // Only the limit on memory is the browser's own.
      return first.includes("memory")
        ? box("Too large for a browser", ...reason, ...elsewhere)
        : box("Too large", ...reason, element("p", {}, SAME_LIMIT));
    default:
      return box("No answer", ...reason);
  }
}
