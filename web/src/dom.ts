// Builds elements. Text only ever becomes text nodes, so nothing in a link or in rules is markup.

export type Child = Node | string | false | null | undefined;

export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]> = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const made = Object.assign(document.createElement(tag), properties);
  fill(made, ...children);
  return made;
}

export function fill(parent: Element, ...children: Child[]) {
  parent.replaceChildren(...children.filter((child): child is Node | string => Boolean(child)));
}

export function button(label: string, onclick: () => void): HTMLButtonElement {
  return element("button", { type: "button", onclick }, label);
}

export function byId<Kind extends HTMLElement = HTMLElement>(id: string): Kind {
  const found = document.getElementById(id);
  if (!found) throw new Error(`the page has no #${id}`);
  return found as Kind;
}

/** The engine's prose, in which `this` is an option and $x$ is a variable. */
export function prose(text: string): Child[] {
  return text.split(/(`[^`]+`|\$\w+\$)/).map((part, place) => {
    if (place % 2 === 0) return part;
    return element(part.startsWith("`") ? "code" : "var", {}, part.slice(1, -1));
  });
}
