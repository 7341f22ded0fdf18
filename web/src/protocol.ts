// What the page, its worker and the engine say to each other. `engine/src` writes the replies.

export type Option = readonly [name: string, value: string];

export interface Setting {
  name: string;
  help: string;
  isFlag: boolean;
  repeats: boolean;
  isOfTheGame: boolean;
}

export type Job =
  | { kind: "catalogue" }
  | {
      kind: "question";
      command: string;
      options: readonly Option[];
      commandLine: string;
      /** Asks for a file in this format, in place of a table to show. */
      format?: string;
    };

export interface TableReply {
  kind: "table";
  /** A variable stands between dollar signs. */
  caption: string;
  /** A small table that stands in for a record: each column's title and cells. */
  summary: [title: string, cells: string[]][];
  /** What the command line prints, if that is more than the rows. */
  words: string | null;
  columns: [name: string, title: string][];
  /** The first rows. If there are more, `lastRow` is the last of all. */
  rows: string[][];
  lastRow: string[] | null;
  rowCount: number;
  isRecord: boolean;
  passed: boolean;
  notes: string[];
  drawnSeed: string | null;
}

export interface FigureReply {
  kind: "figure";
  svg: string;
  tikz: string;
  notes: string[];
}

export interface Refusal {
  kind: "refusal";
  /** One of the library's kinds of error, or what became of the worker. */
  cause: "Invalid" | "TooLarge" | "Imprecise" | "TimedOut" | "Cancelled" | "Failed";
  /** Settings are named in backticks. Any lines after the first point at a place. */
  message: string;
  setting?: string | null;
  placeInRules?: [from: number, to: number] | null;
}

export type Reply =
  | { kind: "catalogue"; commands: [command: string, settings: Setting[]][] }
  | { kind: "file"; text: string; notes: string[] }
  | TableReply
  | FigureReply
  | Refusal;

export type ToWorker = { module: WebAssembly.Module; job: Job };

export type FromWorker =
  | { fractionDone: number }
  /** A worker that is spent has failed, or holds much memory, and must not be used again. */
  | { reply: Reply; isSpent: boolean };
