// Shows a question as controls, and tells of each change to it.

import { button, byId, element, fill, prose } from "../dom";
import type { Drafts } from "../drafts";
import type { Refusal, Setting } from "../protocol";
import {
  type Catalogue,
  has,
  type Question,
  settingOf,
  valuesOf,
  withFreshSeed,
  withValues,
} from "../question";
import { COIN, GAME_KINDS, kindOf, RULES, VIEWS, viewOf } from "../views";
import { Editor } from "./editor";
import { field } from "./field";

export interface Listener {
  /** One option was edited in place, and more keys may follow. */
  edit(question: Question, name: string): void;
  /** Another question was chosen, which the form has yet to show. */
  choose(question: Question): void;
}

export class Form {
  private question: Question = { command: "", options: [] };
  private editor: Editor | undefined;
  private readonly examples = byId<HTMLSelectElement>("examples");
  private readonly otherCommands = byId<HTMLSelectElement>("other-commands");

  constructor(
    private readonly catalogue: Catalogue,
    drafts: Drafts,
    private readonly listener: Listener,
  ) {
    const view = (command: string) => listener.choose(drafts.withCommand(this.question, command));
    const kinds = GAME_KINDS.map((kind) =>
      button(kind.title, () => listener.choose(drafts.withKind(this.question, kind))),
    );
    fill(byId("kinds"), ...kinds);
    byId("views").prepend(...VIEWS.map(({ title, command }) => button(title, () => view(command))));

    const others = [...catalogue.keys()].filter((command) => !VIEWS.includes(viewOf(command)));
    this.otherCommands.append(...others.map((command) => new Option(command)));
    this.otherCommands.onchange = () => view(this.otherCommands.value);
    this.examples.append(...Object.keys(EXAMPLES).map((name) => new Option(name)));
    this.examples.onchange = () => this.chooseExample(this.examples.value);
    byId("new-seed").onclick = () => listener.choose(withFreshSeed(this.question));
  }

  show(question: Question) {
    this.question = question;
    const [kind, view] = [kindOf(question), viewOf(question.command)];
    press(byId("kinds"), kind.title);
    press(byId("views"), view.title);
    this.otherCommands.value = VIEWS.includes(view) ? "" : view.command;
    fill(byId("game-explanation"), ...prose(kind.explanation));
    const example = view.example && element("a", { href: view.example }, "See an example.");
    fill(byId("view-explanation"), ...prose(view.explanation ?? ""), example && " ", example);
    byId("new-seed").hidden = !view.plays;
    byId("game-fields").classList.toggle("letters", kind === COIN);
    document.body.classList.toggle("with-editor", kind === RULES);
    byId("rules").hidden = kind !== RULES;
    if (kind === RULES) this.showRules(valuesOf(question, "rules")[0] ?? "");
    this.showFields(kind.fields, view.fields);
  }

  /** Takes on a seed that was drawn, and leaves the focus and any typing where they are. */
  showSeed(question: Question) {
    this.question = question;
    const control = document.querySelector<HTMLInputElement>("#option-seed");
    const seed = valuesOf(question, "seed")[0] ?? "";
    if (control) control[control === document.activeElement ? "placeholder" : "value"] = seed;
  }

  /** Marks the option or the place in the rules that is at fault, and nothing else. */
  blame(refusal: Refusal | undefined) {
    const setting = refusal?.cause === "Invalid" ? refusal.setting : undefined;
    for (const control of document.querySelectorAll<HTMLInputElement>(".field [name]")) {
      control.ariaInvalid = String(control.name === setting);
    }
    this.editor?.mark(refusal?.placeInRules, refusal?.message.split("\n")[0] ?? "");
  }

  private showRules(rules: string) {
    this.editor ??= new Editor(byId("editor"), (typed) => {
      this.examples.value = "";
      this.edit("rules", [typed]);
    });
    this.editor.show(rules);
    this.examples.value = Object.keys(EXAMPLES).find((name) => EXAMPLES[name] === rules) ?? "";
  }

  private showFields(ofTheGame: string[], chosen: string[] | undefined) {
    const { command, options } = this.question;
    const settings = this.catalogue.get(command) ?? [];
    // The engine lists a command's own options first, and then those of the game.
    const own = settings.slice(
      0,
      settings.findIndex(({ isOfTheGame }) => isOfTheGame),
    );
    const ofTheView = chosen ?? own.map(({ name }) => name);
    const named = (names: string[]) =>
      names.flatMap((name) => settingOf(this.catalogue, command, name) ?? []);
    // A link may hold options that its command does not take. With a field, they can be cleared.
    const strays = [...new Set(options.map(([name]) => name))]
      .filter((name) => !settingOf(this.catalogue, command, name))
      .map((name) => ({ ...STRAY, name }));
    const inSight = ["rules", ...ofTheGame, ...ofTheView];
    const rest = [...strays, ...settings].filter(({ name }) => !inSight.includes(name));

    fill(byId("game-fields"), ...this.fields(named(ofTheGame)));
    fill(byId("view-fields"), ...this.fields(named(ofTheView)));
    for (const [id, isOfTheGame] of [
      ["more-of-the-game", true],
      ["more-of-the-view", false],
    ] as const) {
      const some = rest.filter((setting) => setting.isOfTheGame === isOfTheGame);
      const details = byId<HTMLDetailsElement>(id);
      details.lastElementChild?.replaceWith(element("div", {}, ...this.fields(some)));
      details.open = some.some(({ name }) => has(this.question, name));
    }
  }

  private fields(settings: Setting[]): HTMLElement[] {
    return settings.map((setting) =>
      field(setting, valuesOf(this.question, setting.name), (values) =>
        this.edit(setting.name, values),
      ),
    );
  }

  private edit(name: string, values: string[]) {
    // Clearing the die must not turn the game into one with a coin.
    const keepsTheKind = values.length === 0 && name === "steps" && !has(this.question, "moves");
    const isInSight = kindOf(this.question).fields.includes(name);
    this.question = withValues(this.question, name, keepsTheKind && isInSight ? [""] : values);
    this.listener.edit(this.question, name);
  }

  /** What was asked about the old rules is likely to use their names, so it goes with them. */
  private chooseExample(name: string) {
    const { command } = this.question;
    const seed = this.question.options.filter(([option]) => option === "seed");
    const rules = ["rules", EXAMPLES[name] ?? ""] as const;
    this.listener.choose({ command, options: [rules, ...(viewOf(command).first ?? []), ...seed] });
  }
}

const STRAY = {
  help: "This command has no such option",
  isFlag: false,
  repeats: false,
  isOfTheGame: false,
};

function press(group: HTMLElement, title: string) {
  for (const one of group.querySelectorAll("button")) {
    one.ariaPressed = String(one.textContent === title);
  }
}
