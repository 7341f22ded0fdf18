// How the page arranges the engine's commands and options: three kinds of game, and a row of views.
// Whatever is not named here is still offered, from the engine's own list.

import type { Option } from "./protocol";
import { has, type Question } from "./question";

export interface GameKind {
  title: string;
  /** A variable stands between dollar signs. */
  explanation: string;
  /** The options that are always in sight. */
  fields: string[];
  /** Any of these makes a game one of this kind. */
  marks: string[];
  first: Option[];
}

export const COIN: GameKind = {
  title: "A coin",
  explanation:
    "In each round a coin gives Alice $a$ chips and Bob $b$ with probability $p$, and otherwise " +
    "the reverse. Alice wins as soon as her total is a multiple of $m$, and Bob when his is a " +
    "multiple of $n$ and she has not won.",
  fields: ["a", "b", "m", "n", "p"],
  marks: [],
  first: [
    ["a", "2"],
    ["b", "5"],
    ["n", "11"],
  ],
};

const DICE: GameKind = {
  title: "Dice",
  explanation:
    "In each round every player rolls, and collects that many chips. The first to meet the goal " +
    "wins: at least $n$ chips, or a multiple of $n$.",
  fields: ["steps", "players", "goal", "n"],
  marks: ["steps", "moves"],
  first: [
    ["steps", "d6"],
    ["goal", "at-least"],
    ["n", "20"],
  ],
};

export const RULES: GameKind = {
  title: "Your own rules",
  explanation: "Say what happens in one round. It repeats until play comes to an `end`.",
  fields: ["let"],
  marks: ["rules"],
  first: [["rules", EXAMPLES.lead ?? ""]],
};

export const GAME_KINDS = [COIN, DICE, RULES];

export function kindOf(question: Question): GameKind {
  return [RULES, DICE].find(({ marks }) => marks.some((name) => has(question, name))) ?? COIN;
}

export interface View {
  command: string;
  title: string;
  explanation?: string;
  /** A link that suits the view, if the first game does not. */
  example?: string;
  /** The options that are always in sight, if not those that are the command's own. */
  fields?: string[];
  first?: Option[];
  /** Whether it always plays games, so that a link to it needs a seed. */
  plays?: true;
  takesRanges?: true;
  /** A figure to go with the table. It gets the game, and the options that it shares. */
  figure?: { command: string; shares: string[]; caption: string };
}

const LENGTHS = "The probability that the game ends in each round, by its outcome.";

export const VIEWS: View[] = [
  {
    command: "compare",
    title: "Compare",
    fields: ["games", "seed"],
    plays: true,
    figure: { command: "plot lengths", shares: [], caption: LENGTHS },
  },
  {
    command: "solve",
    title: "Solve",
    explanation: "The odds from the game's Markov chain, as fractions or with proven bounds.",
    fields: ["columns", "exact"],
  },
  {
    command: "simulate",
    title: "Simulate",
    explanation: "The odds from played games. The same seed always gives the same games.",
    fields: ["games", "seed"],
    plays: true,
  },
  {
    command: "play",
    title: "Watch",
    explanation: "One game, round by round.",
    fields: ["seed"],
    plays: true,
  },
  {
    command: "distribution",
    title: "Distribution",
    explanation: "The probability of each value of a quantity, when the game is over.",
    fields: ["of", "games", "exact"],
    first: [["of", "rounds"]],
    figure: {
      command: "plot distribution",
      shares: ["of", "games", "seed"],
      caption: "The probability of each value.",
    },
  },
  {
    command: "plot convergence",
    title: "Convergence",
    explanation: "The estimate from played games closes in on the exact value.",
    fields: ["of", "games", "seed"],
    plays: true,
  },
  {
    command: "plot chain",
    title: "Diagram",
    explanation: "The states of a small game's Markov chain, and the moves between them.",
    example: "#command=plot+chain&a=1&b=2&n=4",
    fields: ["symbolic"],
  },
  {
    command: "table",
    title: "Table",
    explanation:
      "A row for each game. Give any number of the game a range or a list, such as `3..20`, " +
      "`5,7,11` or `0.1..0.9:0.1`; for your own rules, write `k=1..4` in `let`.",
    fields: ["columns", "where", "exact"],
    takesRanges: true,
    figure: { command: "plot odds", shares: ["where"], caption: "The odds over the range." },
  },
];

export function viewOf(command: string): View {
  return VIEWS.find((view) => view.command === command) ?? { command, title: command };
}
