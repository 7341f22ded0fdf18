// The labelled control of one option.

import { button, element, prose } from "../dom";
import type { Setting } from "../protocol";

/** The one option that is always in sight and takes only certain words. */
const GOALS = ["at-least", "multiple"];

export function field(
  setting: Setting,
  values: string[],
  onChange: (values: string[]) => void,
): HTMLElement {
  const { name } = setting;
  const [help = "", usual = ""] = setting.help.split(/ \[default: (.*)\]$/);
  const isUsualShort = /^\S{1,12}$/.test(usual);
  const controls: (HTMLInputElement | HTMLSelectElement)[] = [];
  const row = element("span", { className: "controls" });

  const typed = (control: HTMLInputElement | HTMLSelectElement) =>
    setting.isFlag ? ((control as HTMLInputElement).checked ? "true" : "") : control.value;
  const add = (value: string) => {
    const control = controlOf(setting, value, isUsualShort ? usual : "");
    control.name = name;
    if (controls.length === 0) control.id = `option-${name}`;
    else control.ariaLabel = `${name} ${controls.length + 1}`;
    control.setAttribute("aria-describedby", `help-${name}`);
    control.oninput = () => onChange(controls.map(typed).filter((text) => text.trim() !== ""));
    row.insertBefore(control, row.querySelector("button"));
    controls.push(control);
    return control;
  };
  for (const value of values.length > 0 ? values : [""]) add(value);
  if (setting.repeats) {
    const more = button("+", () => add("").focus());
    more.ariaLabel = more.title = `Give ${name} once more`;
    row.append(more);
  }

  const label = element(name.length === 1 ? "var" : "span", {}, name);
  return element(
    "div",
    { className: setting.isFlag ? "field flag" : "field" },
    element("label", { htmlFor: `option-${name}` }, label),
    row,
    element("small", { id: `help-${name}` }, ...prose(isUsualShort ? help : setting.help)),
  );
}

function controlOf({ name, isFlag }: Setting, value: string, placeholder: string) {
  if (isFlag) return element("input", { type: "checkbox", checked: /true/i.test(value) });
  if (name === "goal") {
    const choices = [...new Set(["", ...GOALS, value])];
    return element(
      "select",
      {},
      ...choices.map((goal) => new Option(goal, goal, false, goal === value)),
    );
  }
  const plain = { autocomplete: "off", autocapitalize: "off", spellcheck: false } as const;
  return element("input", { type: "text", value, placeholder, ...plain });
}
