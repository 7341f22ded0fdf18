// Moves between kinds of game and between views. What is left behind is there on coming back.

import type { Option } from "./protocol";
import { type Catalogue, has, type Question, settingOf, withValues } from "./question";
import { type GameKind, kindOf, viewOf } from "./views";

/** Views that play games hand these on, so that they show the same games. */
const HANDED_ON = ["games", "seed"];
const ROWS_OF_A_FIRST_TABLE = 10;

/** The options that were last given, by the title of a kind of game or by a command. */
export type Kept = Record<string, readonly Option[]>;

export class Drafts {
  constructor(
    private readonly catalogue: Catalogue,
    readonly kept: Kept,
  ) {}

  gameOf({ options }: Question): Option[] {
    return options.filter(([name]) => this.isOfTheGame(name));
  }

  withKind(question: Question, kind: GameKind): Question {
    this.keep(question);
    const game = this.kept[kind.title] ?? kind.first;
    const next = { ...question, options: [...game, ...this.restOf(question)] };
    return viewOf(question.command).takesRanges ? widened(next) : next;
  }

  withCommand(question: Question, command: string): Question {
    this.keep(question);
    const [from, to] = [viewOf(question.command), viewOf(command)];
    const game = this.gameOf(from.takesRanges ? narrowed(question) : question);
    let next: Question = { command, options: [...game, ...(this.kept[command] ?? to.first ?? [])] };
    for (const [name, value] of from.plays && to.plays ? question.options : []) {
      const isHandedOn = HANDED_ON.includes(name) && settingOf(this.catalogue, command, name);
      if (isHandedOn) next = withValues(next, name, [value]);
    }
    return to.takesRanges ? widened(next) : next;
  }

  private keep(question: Question) {
    const { takesRanges } = viewOf(question.command);
    this.kept[kindOf(question).title] = this.gameOf(takesRanges ? narrowed(question) : question);
    this.kept[question.command] = this.restOf(question);
  }

  private restOf({ options }: Question): Option[] {
    return options.filter(([name]) => !this.isOfTheGame(name));
  }

  private isOfTheGame(name: string): boolean {
    return settingOf(this.catalogue, "solve", name)?.isOfTheGame ?? false;
  }
}

/** A table of one game says little, so its target becomes the start of a range. */
function widened(question: Question): Question {
  const options = question.options.map(([name, value]): Option => {
    const isTarget = name === "n" && /^\d{1,8}$/.test(value) && !has(question, "rules");
    return [name, isTarget ? `${value}..${Number(value) + ROWS_OF_A_FIRST_TABLE - 1}` : value];
  });
  return { ...question, options };
}

/** The other views take one game, so each range of a parameter gives way to its start. */
function narrowed(question: Question): Question {
  const options = question.options.map(([name, value]): Option => {
    const isParameter = name.length === 1 || name === "players" || name === "let";
    return [name, isParameter ? value.replace(/\.\.[^,]*/g, "") : value];
  });
  return { ...question, options };
}
