// A question as the part of an address after `#`. People keep these links, so every later release
// must read them as this one does. docs/browser.md has the form.

import type { Option } from "./protocol";
import { type Catalogue, type Question, settingOf } from "./question";

const USUAL_COMMAND = "compare";

/** An address with no `=` in it holds no question. */
export function readAddress(hash: string, catalogue: Catalogue): Question | undefined {
  if (!hash.includes("=")) return undefined;
  const pairs = [...new URLSearchParams(hash.replace(/^#/, ""))];
  // A second `command` stays among the options, for the engine to refuse.
  const place = pairs.findIndex(([name]) => name === "command");
  const command = place < 0 ? USUAL_COMMAND : (pairs.splice(place, 1)[0]?.[1] ?? "");
  const options = pairs.map(([typed, value]): Option => {
    const name = typed.replaceAll("_", "-");
    const isBareFlag = value === "" && settingOf(catalogue, command, name)?.isFlag;
    return [name, isBareFlag ? "true" : value.replace(/\r\n?/g, "\n")];
  });
  return { command, options };
}

export function writeAddress({ command, options }: Question): string {
  const pairs = [["command", command], ...options.map((option) => [...option])];
  // These three are safe in an address, and common in ranges, fractions and dice.
  return `#${new URLSearchParams(pairs)}`.replace(/%2C|%2F|%40/g, decodeURIComponent);
}
