// Puts a question to the engine, and shows the answer: a table, a figure, or one and then the other.

import { asPrinted, commandLine } from "../command-line";
import { button, type Child, element, fill, prose } from "../dom";
import type { Engine } from "../engine";
import type { Refusal, Reply } from "../protocol";
import { type Catalogue, type Question, settingOf, withValues } from "../question";
import { viewOf } from "../views";
import { figure } from "./figure";
import { playback } from "./playback";
import { refusal } from "./refusal";
import { table } from "./table";
import { FIGURE_FORMATS, TABLE_FORMATS, takeaway, type Writer } from "./takeaway";

export interface Listener {
  /** The question is answered, or else this is why not. */
  settled(refusal: Refusal | undefined): void;
  /** The engine drew a seed, which the question now has. */
  seeded(question: Question): void;
}

export class Answer {
  /** It grows whenever the question changes, which makes any reply on its way out of date. */
  private turn = 0;
  private readonly main = element("div", { className: "part" });
  private readonly companion = element("div", { className: "part" });

  constructor(
    private readonly place: HTMLElement,
    private readonly engine: Engine,
    private readonly catalogue: Catalogue,
    private readonly listener: Listener,
  ) {
    fill(place, this.main, this.companion);
  }

  /** Stops the work, and greys out what is shown, since it answers an earlier question. */
  withdraw() {
    this.turn += 1;
    this.engine.stop();
    this.place.ariaBusy = "true";
    this.main.inert = this.companion.inert = true;
  }

  async ask(asked: Question) {
    this.withdraw();
    const turn = this.turn;
    const reply = await this.run(asked);
    if (turn !== this.turn) return;

    const seed = reply.kind === "table" ? reply.drawnSeed : null;
    const question = seed === null ? asked : withValues(asked, "seed", [seed]);
    if (question !== asked) this.listener.seeded(question);
    this.listener.settled(reply.kind === "refusal" ? reply : undefined);
    this.show(this.main, question, reply);
    if (question.command === "play" && reply.kind === "table")
      this.main.prepend(playback(this.main));
    if (reply.kind === "refusal" && reply.cause === "Cancelled") {
      this.main.append(button("Start again", () => this.ask(question)));
    }

    const wanted = reply.kind === "table" && viewOf(question.command).figure;
    if (wanted) {
      const isShared = (name: string) =>
        wanted.shares.includes(name) ||
        settingOf(this.catalogue, wanted.command, name)?.isOfTheGame;
      const options = question.options.filter(([name]) => isShared(name));
      const plot = { command: wanted.command, options };
      const drawn = await this.run(plot);
      if (turn !== this.turn) return;
      this.show(this.companion, plot, drawn, wanted.caption);
    } else {
      fill(this.companion);
    }
    this.place.ariaBusy = "false";
  }

  private run(question: Question, format?: string): Promise<Reply> {
    const typed = format ? withValues(question, "format", [format]) : question;
    const line = commandLine(typed, this.catalogue);
    return this.engine.run({ kind: "question", ...question, commandLine: line, format });
  }

  private show(part: HTMLElement, question: Question, reply: Reply, caption?: string) {
    const line = commandLine(question, this.catalogue);
    part.inert = false;
    if (reply.kind === "table") {
      const saving = takeaway("table", TABLE_FORMATS, this.writer(question), line);
      fill(part, ...table(reply), ...notes(reply.notes), saving);
    } else if (reply.kind === "figure") {
      const write: Writer = async ({ name }) => ({
        text: name === "svg" ? reply.svg : reply.tikz,
        notes: [],
      });
      fill(
        part,
        ...figure(reply, caption),
        ...notes(reply.notes),
        takeaway("figure", FIGURE_FORMATS, write, line),
      );
    } else if (reply.kind === "refusal") {
      // The table stands even if its figure cannot be drawn.
      const why = `there is no figure: ${reply.message.split("\n")[0]}`;
      fill(part, ...(part === this.main ? [refusal(reply, line)] : notes([why])));
    }
  }

  /** A file is asked for anew, since its format may need more digits than the page shows. */
  private writer(question: Question): Writer {
    return async ({ name }) => {
      const reply = await this.run(question, name);
      if (reply.kind === "file") {
        return name === "text" ? { ...reply, text: asPrinted(reply.text) } : reply;
      }
      throw new Error(reply.kind === "refusal" ? reply.message : "this answer is no table");
    };
  }
}

function notes(texts: string[]): Child[] {
  return texts.map((text) => element("p", { className: "note" }, "Note: ", ...prose(text)));
}
