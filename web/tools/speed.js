// Times the page beside the native build on one thread. Usage: node tools/speed.js CHIPGAME
//
// The page is timed from a change of its address until the answer is shown, and the native build as
// a whole process. Each gets its best of a few runs.

import { execFileSync } from "node:child_process";
import { launch, Tab } from "../tests/browser.js";

const RUNS = 5;
const PAPER = { a: 2, b: 5 };
const WORK = {
  "simulate (2,5), n = 101": ["simulate", { ...PAPER, n: 101, games: "2e7", seed: 1 }],
  "proven bounds, n = 2,003": ["solve", { ...PAPER, n: 2003 }],
  "proven bounds, n = 100,003": ["solve", { ...PAPER, n: 100003 }],
  "exact fractions, n = 53": ["solve", { ...PAPER, n: 53 }],
  "a d6 each to 1,000, exact": ["solve", { steps: "d6", goal: "at-least", n: 1000, exact: true }],
};

async function best(time) {
  const times = [];
  for (let run = 0; run < RUNS; run++) times.push(await time());
  return Math.min(...times);
}

function inThePage(page, hash) {
  return page.evaluate((hash) => {
    const answer = document.getElementById("answer");
    const begun = performance.now();
    return new Promise((resolve) => {
      const watch = new MutationObserver(() => {
        if (answer.ariaBusy !== "false") return;
        watch.disconnect();
        resolve(performance.now() - begun);
      });
      watch.observe(answer, { attributes: true });
      history.replaceState(null, "", "#");
      location.hash = hash;
    });
  }, hash);
}

function natively(command, options) {
  const words = Object.entries(options).map(([name, x]) =>
    x === true ? `--${name}` : `--${name}=${x}`,
  );
  const begun = performance.now();
  execFileSync(process.argv[2], [command, ...words, "--threads=1"]);
  return performance.now() - begun;
}

const browser = await launch();
const opening = await Tab.open(browser);
const opened = await opening.page.evaluate(() => performance.now());
console.log(`The first answer and its figure show ${opened.toFixed(0)} ms after opening.\n`);
console.log("| work | native | page | times as long |\n| --- | ---: | ---: | ---: |");
for (const [work, [command, options]] of Object.entries(WORK)) {
  const hash = String(new URLSearchParams({ command, ...options }));
  const page = await best(() => inThePage(opening.page, hash));
  const native = await best(() => natively(command, options));
  console.log(
    `| ${work} | ${native.toFixed(0)} ms | ${page.toFixed(0)} ms | ${(page / native).toFixed(1)} |`,
  );
}
await browser.close();
