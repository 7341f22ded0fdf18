// Options as they are typed in a POSIX shell.

import type { Option } from "./protocol";
import { type Catalogue, type Question, settingOf } from "./question";

function quoted(word: string): string {
  return /^[\w\-./,:=+%@]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

function typed(name: string, value?: string): string {
  const option = quoted(name.length === 1 ? `-${name}` : `--${name}`);
  if (value === undefined) return option;
  // The paper's statements are the one thing that the command line takes with no option.
  return name === "statement" ? quoted(value) : `${option} ${quoted(value)}`;
}

/** The command that gives the same answer. */
export function commandLine({ command, options }: Question, catalogue: Catalogue): string {
  // Rules run over many lines, so they go last and hide nothing.
  const isRules = ([name]: Option) => Number(name === "rules");
  const inOrder = [...options].sort((x, y) => isRules(x) - isRules(y));
  const words = inOrder.flatMap(([name, value]) => {
    if (!settingOf(catalogue, command, name)?.isFlag) return typed(name, value);
    return /false/i.test(value) ? [] : typed(name);
  });
  const output = command.startsWith("plot ") ? ["-o figure.svg"] : [];
  return ["chipgame", ...command.split(" ").map(quoted), ...output, ...words].join(" ");
}

/** A report of the engine's, with the options in backticks spelled as the command line prints them. */
export function asPrinted(report: string): string {
  return report.replace(/`([a-z][a-z-]*)(?:=([^`]*))?`/g, (_, name, value) => typed(name, value));
}
