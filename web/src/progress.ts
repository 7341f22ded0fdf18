// The progress bar and its Stop button.

import { byId } from "./dom";
import type { Engine } from "./engine";

/** Quicker work is over before a bar could be read. */
const SHOWN_AFTER_MS = 200;

export function showProgressOf(engine: Engine) {
  const [working, bar] = [byId("working"), byId<HTMLProgressElement>("progress")];
  let timer: number | undefined;
  byId("stop").onclick = () => {
    engine.stop();
    byId("answer").focus({ preventScroll: true });
  };
  engine.onProgress = (fractionDone) => {
    if (fractionDone === null) {
      clearTimeout(timer);
      timer = undefined;
      working.hidden = true;
      return;
    }
    timer ??= setTimeout(() => {
      working.hidden = false;
    }, SHOWN_AFTER_MS);
    if (fractionDone > 0) bar.value = fractionDone;
    else bar.removeAttribute("value");
  };
}
