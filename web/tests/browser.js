// The built page in Chromium, opened from disk and used as a person would use it.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { chromium } from "playwright-core";

export const PAGE = new URL("../dist/chipgame.html", import.meta.url);

/** The environment's CHROMIUM names the browser, if it is not `chromium` on the PATH. */
export function launch() {
  const onPath = () => execFileSync("sh", ["-c", "command -v chromium"]).toString().trim();
  return chromium.launch({
    executablePath: process.env.CHROMIUM ?? onPath(),
    args: ["--disable-gpu", "--disable-quic"],
  });
}

/** Options are an object, or pairs where a name comes twice. */
export function link(options) {
  return `#${new URLSearchParams(options)}`;
}

export function inProject(path) {
  return readFileSync(new URL(`../../${path}`, import.meta.url), "utf8");
}

/** The rows of a CSV file with one row to a line, as objects. */
export function readCsv(text) {
  const cells = (line) =>
    [...`${line},`.matchAll(/(?:"([^"]*)"|([^,]*)),/g)].map((cell) => cell[1] ?? cell[2]);
  const [names, ...rows] = text.trim().split("\n").map(cells);
  return rows.map((row) => Object.fromEntries(names.map((name, k) => [name, row[k]])));
}

export class Tab {
  /** Uncaught errors, breaches of the page's policy, and anything fetched. */
  faults = [];

  static async open(browser, hash = "", settings = {}) {
    const tab = new Tab();
    tab.page = await browser.newPage({ reducedMotion: "reduce", ...settings });
    // This is no test of speed, and the machine may be busy.
    tab.page.setDefaultTimeout(60_000);
    tab.page.on("pageerror", (error) => tab.faults.push(error.stack));
    tab.page.on("console", (line) => line.type() === "error" && tab.faults.push(line.text()));
    tab.page.on("request", (request) => {
      const isOwn = request.url().startsWith(PAGE.href) || /^(blob|data):/.test(request.url());
      if (!isOwn) tab.faults.push(`fetched ${request.url()}`);
    });
    await tab.page.goto(PAGE + hash);
    await tab.answered();
    return tab;
  }

  async close() {
    await this.page.close();
    assert.deepEqual(this.faults, []);
  }

  /** Waits until all of the answer is there, and gives its text. */
  answered() {
    return this.page.evaluate(async () => {
      const answer = document.getElementById("answer");
      while (answer.ariaBusy !== "false") await new Promise((wake) => setTimeout(wake, 2));
      return answer.textContent;
    });
  }

  /** Puts a link in the address bar, without waiting for its answer. */
  follow(hash) {
    return this.page.evaluate((hash) => {
      location.hash = hash;
    }, hash);
  }

  async ask(options) {
    await this.follow(link(options));
    return this.answered();
  }

  async type(option, text) {
    await this.page.getByLabel(option, { exact: true }).fill(text);
    return this.answered();
  }

  async press(name) {
    await this.page.getByRole("button", { name, exact: true }).click();
    return this.answered();
  }

  async back() {
    await this.page.goBack();
    return this.answered();
  }

  async reload() {
    await this.page.reload();
    return this.answered();
  }

  hash() {
    return this.page.evaluate(() => location.hash);
  }

  /** The table's cells, by row, with the headings first. */
  cells() {
    return this.page
      .locator("#answer tr:not([hidden])")
      .evaluateAll((rows) =>
        rows.map((row) =>
          [...row.cells].map(
            (cell) => cell.querySelector("details")?.lastChild.data ?? cell.textContent,
          ),
        ),
      );
  }

  async save(what, format) {
    await this.page.getByLabel(`Format of the ${what}`).selectOption({ label: format });
    const saving = this.page.waitForEvent("download");
    await this.page.getByRole("button", { name: `Save the ${what}` }).click();
    return readFileSync(await (await saving).path(), "utf8");
  }
}
