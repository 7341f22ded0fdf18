// A question is a command and its options, all as text. Only the engine reads the values.

import type { Option, Setting } from "./protocol";

export interface Question {
  readonly command: string;
  readonly options: readonly Option[];
}

/** The settings of each command, as the engine lists them. */
export type Catalogue = ReadonlyMap<string, readonly Setting[]>;

export function settingOf(catalogue: Catalogue, command: string, name: string) {
  return catalogue.get(command)?.find((setting) => setting.name === name);
}

export function valuesOf({ options }: Question, name: string): string[] {
  return options.filter(([given]) => given === name).map(([, value]) => value);
}

export function has(question: Question, name: string): boolean {
  return valuesOf(question, name).length > 0;
}

/** The question with just these values for an option, which keeps its place among the others. */
export function withValues(question: Question, name: string, values: string[]): Question {
  const place = question.options.findIndex(([given]) => given === name);
  const options = question.options.filter(([given]) => given !== name);
  const added = values.map((value): Option => [name, value]);
  options.splice(place < 0 ? options.length : place, 0, ...added);
  return { ...question, options };
}

/** Six digits, which are easy to read out to a class. */
export function withFreshSeed(question: Question): Question {
  return withValues(question, "seed", [String(Math.floor(1e5 + Math.random() * 9e5))]);
}
