// A figure of the engine's, placed in the page so that it scales with it.

import { type Child, element } from "../dom";
import type { FigureReply } from "../protocol";

/** More than this is a scale of colours, which a dark page must not invert. */
const MOST_PLAIN_COLOURS = 16;

export function figure({ svg }: FigureReply, caption: string | undefined): Child[] {
  // The engine escapes all text in it, and the page's policy would run no script of it anyway.
  const picture = new DOMParser().parseFromString(svg, "image/svg+xml").documentElement;
  const lettering = [...picture.querySelectorAll("text")].map((text) => text.textContent);
  const labels = lettering.filter((text) => /[a-z]{2}/i.test(text ?? "")).slice(0, 12);
  picture.role = "img";
  picture.ariaLabel = [caption ?? "A figure.", ...labels].join(" ");
  const below = element(
    "figcaption",
    { className: "caption" },
    element("b", {}, "Figure."),
    ` ${caption}`,
  );
  const fills = [...picture.querySelectorAll("path")].map((path) => path.getAttribute("fill"));
  const className = new Set(fills).size > MOST_PLAIN_COLOURS ? "shaded" : "";
  return [element("figure", { className }, picture, caption && below)];
}
