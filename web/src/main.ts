// Keeps the address, the form and the answer on the same question.

import { readAddress, writeAddress } from "./address";
import { Answer } from "./answer/answer";
import { byId, element, fill } from "./dom";
import { Drafts } from "./drafts";
import { Engine } from "./engine";
import { Form } from "./form/form";
import { showProgressOf } from "./progress";
import { has, type Question, withFreshSeed } from "./question";
import { COIN, viewOf } from "./views";

const FIRST_QUESTION: Question = { command: "compare", options: [...COIN.first, ["seed", "1"]] };
/** A question is asked once the keys have rested this long. */
const ASKED_AFTER_MS = 250;
/** Keys in one field with no longer pause than this are one step for the Back button. */
const ONE_EDIT_MS = 2000;

async function start() {
  const engine = await Engine.load();
  const listed = await engine.run({ kind: "catalogue" });
  if (listed.kind !== "catalogue") throw new Error("message" in listed ? listed.message : "");
  const catalogue = new Map(listed.commands);
  const drafts = new Drafts(catalogue, history.state ?? {});
  let lastEdit = { name: "", time: 0 };
  let timer: number | undefined;

  const record = (question: Question, how: "pushState" | "replaceState") => {
    const address = writeAddress(question);
    document.title = `${viewOf(question.command).title} · chipgame`;
    try {
      history[address === location.hash ? "replaceState" : how](drafts.kept, "", address);
    } catch {
      // Safari refuses many changes in a row. The address is written again when the keys rest.
    }
  };
  const open = (given: Question, how: "pushState" | "replaceState") => {
    const needsSeed = viewOf(given.command).plays && !has(given, "seed");
    const question = needsSeed ? withFreshSeed(given) : given;
    clearTimeout(timer);
    lastEdit = { name: "", time: 0 };
    record(question, how);
    form.show(question);
    answer.ask(question);
  };
  const edit = (question: Question, name: string) => {
    const continues = name === lastEdit.name && performance.now() < lastEdit.time + ONE_EDIT_MS;
    lastEdit = { name, time: performance.now() };
    record(question, continues ? "replaceState" : "pushState");
    answer.withdraw();
    clearTimeout(timer);
    timer = setTimeout(() => {
      record(question, "replaceState");
      answer.ask(question);
    }, ASKED_AFTER_MS);
  };

  const form = new Form(catalogue, drafts, { edit, choose: (next) => open(next, "pushState") });
  const answer = new Answer(byId("answer"), engine, catalogue, {
    settled(refusal) {
      form.blame(refusal);
      byId("spoken").textContent = refusal ? "" : `${document.title}: the answer is ready.`;
    },
    seeded(question) {
      record(question, "replaceState");
      form.showSeed(question);
    },
  });
  showProgressOf(engine);
  const follow = () =>
    open(readAddress(location.hash, catalogue) ?? FIRST_QUESTION, "replaceState");
  addEventListener("popstate", follow);
  follow();
}

start().catch((error) => {
  const needs = "This page needs a browser from 2023 or later, with WebAssembly allowed.";
  fill(
    byId("answer"),
    element("p", { className: "refusal", role: "alert" }, `${needs} (${error})`),
  );
  byId("answer").ariaBusy = "false";
});
