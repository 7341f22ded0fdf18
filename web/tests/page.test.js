// The page as people use it. Saved files are compared with those of `chipgame` on the PATH.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readdirSync, statSync } from "node:fs";
import { after, before, test } from "node:test";
import { inProject, launch, link, PAGE, Tab } from "./browser.js";

/** Alice's probability for a = 2, b = 5, n = 11, and for a = 1, b = 2, n = 7, from data/reference. */
const [PAPER, SMALL] = [/263147325727\/524679394454/, /127\/250/];
const LEAD = inProject("examples/rules/lead.rules");
const ENDLESS_WORK = { command: "simulate", a: 2, b: 5, n: 101, games: "1e14", seed: 1 };

let browser;
let tab;
let page;
before(async () => {
  browser = await launch();
  tab = await Tab.open(browser, "", { permissions: ["clipboard-read", "clipboard-write"] });
  page = tab.page;
});
after(() => tab.close().finally(() => browser.close()));

const editor = () => page.getByRole("textbox", { name: "Rules" });
const typedRules = async () => (await page.locator(".cm-line").allTextContents()).join("\n");
const figureText = () => page.locator("#answer svg").textContent();

/** The editor hears of typing a moment later. This waits for that, and not for the answer. */
async function typeRules(rules) {
  await editor().fill(rules);
  await page.waitForURL(({ hash }) => new URLSearchParams(hash.slice(1)).get("rules") === rules);
}

/** Runs the command line that the page shows under its table or figure, with a format added. */
async function fromTheShell(place, format) {
  const line = await page.locator(".command-line").nth(place).textContent();
  const command = format ? `${line} --format ${format}` : line.replace(" -o figure.svg", "");
  return execFileSync("sh", ["-c", command], { encoding: "utf8", stdio: "pipe" });
}

test("it opens on the paper's game, answered, from one file of at most 8 MB", async () => {
  const text = await tab.answered();
  assert.ok(statSync(PAGE).size <= 8e6);
  assert.equal(await tab.hash(), "#command=compare&a=2&b=5&n=11&seed=1");
  assert.match(text, PAPER);
  assert.match(text, /Theorem 1\.3: Bob can win/);
  assert.deepEqual((await tab.cells())[0].slice(1, 3), ["Exact", "Simulated"]);
  assert.deepEqual(await page.locator(".condition b").allTextContents(), ["no", "yes"]);
  assert.match(await figureText(), /Alice/);
  const notices = await page.locator("#notices").textContent();
  for (const name of ["dashu-int", "@codemirror/view", "SIL OPEN FONT"])
    assert.ok(notices.includes(name));
});

test("changing a number changes the answer, the theorem, the figure and the address", async () => {
  await tab.type("a", "1");
  await tab.type("b", "2");
  assert.match(await tab.type("n", "7"), SMALL);
  assert.match(await figureText(), /n = 7/);
  assert.match(await tab.type("n", "3"), /Theorem 1\.3: Bob cannot win/);
  await tab.type("m", "5");
  await tab.type("n", "7");
  assert.match(await tab.type("p", "1/10"), /4254182609\/4991004050/);
  assert.equal(await tab.hash(), "#command=compare&a=1&b=2&n=7&seed=1&m=5&p=1/10");
});

test("links keep their meaning", async () => {
  // People have stored links like these. Add to the list, and never change one.
  const stored = [
    ["#command=compare&a=2&b=5&n=11&seed=1", PAPER],
    ["#n=7&b=2&a=1", SMALL],
    ["#command=simulate&a=2&b=5&n=11&seed=1&games=300000&max_rounds=1e6", /150,300 wins/],
    ["#command=table&a=1&b=2&n=4..7&exact=true", SMALL],
    ["#command=table&a=1&b=2&n=5,7&exact", SMALL],
    ["#command=table&a=1&b=2&n=7&exact=false", /0\.508000/],
    ["#command=table&a=1&b=2&n=7&columns=alice+%2B%20bob%2B41", /42\.000000/],
    ["#command=solve&steps=0@31,1@5&steps=0%4030%2C1%406&goal=at-least&n=1", /30\/61/],
    [
      "#command=solve&rules=let+k+%3D+2%0D%0Aif+toss(1/k)+%7B+end+won+%7D%0Aend+lost&let=k%3D7",
      /6\/7/,
    ],
    ["#command=distribution&rules=start+x%3D0;x%3Droll(2d6);end&of=x&exact=true", /5\/36/],
    ["#command=plot+chain&a=1&b=2&n=4&symbolic=true", /Alice/],
    ["#command=plot%20convergence&a=1&b=2&n=7&seed=1", /Alice/],
  ];
  for (const [hash, expected] of stored) {
    await tab.follow(hash);
    assert.match(await tab.answered(), expected, hash);
    assert.equal(await page.getByRole("alert").count(), 0, hash);
  }
});

test("a seed that was drawn goes into the address", async () => {
  for (const options of [{ command: "simulate" }, { command: "table", columns: "sim_alice" }]) {
    await tab.ask({ ...options, a: 1, b: 2, n: 7 });
    assert.match(await tab.hash(), /&seed=\d+$/);
    const played = await tab.cells();
    await tab.reload();
    assert.deepEqual(await tab.cells(), played);
  }
});

const GAMES = {
  "a coin": { a: 1, b: 2, n: 5 },
  dice: { steps: "d3", goal: "at-least", n: 4 },
  rules: { rules: LEAD },
};
for (const [name, game] of Object.entries(GAMES)) {
  test(`each view of ${name} is that of the command line that it shows`, async () => {
    await tab.ask({ command: "simulate", ...game, seed: 3, games: 20000 });
    for (const view of ["Compare", "Simulate", "Watch", "Solve", "Distribution", "Table"]) {
      await tab.press(view);
      assert.ok((await tab.cells()).length > 1, view);
      assert.equal(await tab.save("table", "Text"), await fromTheShell(0, "text"), view);
    }
    const drawn = (svg) => svg.replace(/<desc>.*<\/desc>/, "");
    for (const view of ["Distribution", "Convergence", "Diagram"]) {
      await tab.press(view);
      assert.equal(drawn(await tab.save("figure", "SVG")), drawn(await fromTheShell(-1)), view);
    }
  });
}

test("a table over ranges is saved and copied in each format", async () => {
  await tab.ask({
    command: "table",
    a: 1,
    b: 2,
    n: "4..7",
    columns: 'n, alice as "it\'s"',
    exact: true,
  });
  assert.deepEqual((await tab.cells()).at(-1), ["7", "127/250"]);
  for (const format of ["CSV", "LaTeX", "Markdown"]) {
    assert.equal(await tab.save("table", format), await fromTheShell(0, format.toLowerCase()));
  }
  await tab.press("Copy the table");
  await page.getByText("Copied.").waitFor();
  assert.match(await page.evaluate(() => navigator.clipboard.readText()), /\| 127\/250 \|/);
});

test("a long table is shown in part, and saved whole", async () => {
  const text = await tab.ask({ command: "lengths", a: 1, b: 2, n: 7, "up-to": 3000 });
  assert.match(text, /more rows are left out/);
  assert.equal((await tab.cells()).at(-1)[0], "3000");
  assert.equal((await tab.save("table", "CSV")).trim().split("\n").length, 3001);
});

test("a game is watched round by round", async () => {
  await tab.ask({ command: "play", a: 2, b: 5, n: 101, seed: 1 });
  const whole = await tab.cells();
  await tab.press("First round");
  await tab.press("Next round");
  assert.deepEqual(await tab.cells(), whole.slice(0, 3));
  await tab.press("All rounds");
  assert.deepEqual(await tab.cells(), whole);
  await tab.press("New seed");
  assert.doesNotMatch(await tab.hash(), /seed=1$/);
});

test("every shipped example can be picked", async () => {
  await tab.ask({ command: "solve", rules: LEAD, let: "k=3" });
  const examples = page.getByLabel("Start from an example");
  const files = readdirSync(new URL("../../examples/rules", import.meta.url));
  const offered = await examples.locator("option:enabled").allTextContents();
  assert.deepEqual(offered.map((name) => `${name}.rules`).sort(), files.sort());
  await examples.selectOption("craps");
  assert.match(await tab.answered(), /244\/495/);
  assert.equal(await typedRules(), inProject("examples/rules/craps.rules"));
});

test("back, reload and other kinds of game lose no typed rules", async () => {
  const rules = "# Ünïcode & 100% + more\nif roll(d7) <= 3 { end low }\nend high";
  await tab.ask({ command: "solve", rules: LEAD });
  await typeRules(rules);
  assert.match(await tab.reload(), /3\/7/);
  assert.equal(await typedRules(), rules);
  await tab.press("Dice");
  await tab.reload();
  assert.match(await tab.press("Your own rules"), /3\/7/);
  await page.getByLabel("Start from an example").selectOption("craps");
  assert.match(await tab.back(), /3\/7/);
  assert.equal(await typedRules(), rules);
});

test("an error in rules is marked in place, until it is mended", async () => {
  const marked = () => page.locator(".cm-lintRange-error").allTextContents();
  const text = await tab.ask({ command: "solve", rules: "# 🎲é\nstart x = 0\nx += oops\nend" });
  assert.match(text, /line 3.*oops/);
  assert.deepEqual(await marked(), ["oops"]);
  await typeRules("start x = 1\nx = x / 2\nend");
  assert.match(await tab.answered(), /must be whole/);
  assert.equal((await marked()).join(""), "x / 2");
  await tab.ask({ command: "solve", rules: LEAD, columns: "oops" });
  assert.deepEqual(await marked(), []);
});

test("bad input is refused with its cause, and stays to be mended", async () => {
  const game = { command: "solve", a: 1, b: 2, n: 7 };
  for (const [fault, cause] of [
    [{ command: "slove" }, /no command 'slove'/],
    [{ gaol: "multiple" }, /did you mean goal/],
    [{ seed: 1 }, /does not take seed/],
    [{ rules: "lead.rules" }, /lead\.rules/],
    [{ rules: `x = ${"(".repeat(5000)}` }, /deep/],
    [{ p: "3/2" }, /p must/],
  ]) {
    await tab.ask({ ...game, ...fault });
    assert.match(await page.getByRole("alert").textContent(), cause);
  }
  const bias = page.getByLabel("p", { exact: true });
  assert.equal(await bias.inputValue(), "3/2");
  assert.equal(await bias.getAttribute("aria-invalid"), "true");
  assert.match(await tab.type("p", ""), SMALL);
});

test("text from a link or from rules stays text", async () => {
  const markup = "</script><img src=x onerror=alert(1)>";
  for (const options of [
    { command: markup },
    { command: "solve", [markup]: markup },
    { command: "compare", rules: `# ${markup}\nend`, seed: 1, games: 100 },
    { command: "table", n: 4, columns: `alice as "${markup}"` },
    { command: "plot chain", a: 1, b: 2, n: 4, title: markup },
  ]) {
    assert.match(await tab.ask(options), /<img src=x/);
    assert.equal(await page.locator("img, image, main script").count(), 0);
  }
});

test("long work shows its progress, leaves the page alive, and can be stopped", async () => {
  await tab.follow(link(ENDLESS_WORK));
  await page.locator("progress[value]").waitFor();
  assert.match(await tab.press("Stop"), /Stopped.*chipgame simulate -a 2 -b 5 -n 101/);
  assert.ok(await page.getByRole("progressbar").isHidden());
  await page.getByRole("button", { name: "Start again" }).click();
  await page.getByRole("progressbar").waitFor();
  assert.match(await tab.type("games", "1000"), /plays 1,000 games/);
});

test("work too large for a browser points to the command line", async () => {
  const text = await tab.ask({ command: "positions", a: 2, b: 5, n: 2999, exact: true });
  assert.match(text, /Too large.*command line.*chipgame positions -a 2 -b 5 -n 2999/);
  assert.match(await tab.ask({ command: "solve", a: 1, b: 2, n: 7 }), SMALL);
});

test("it works by keyboard, and every control has a name", async () => {
  await tab.ask({ command: "solve", a: 1, b: 2, n: 7 });
  await page.getByRole("button", { name: "A coin" }).focus();
  for (const key of ["Tab", "Tab", "Enter"]) await page.keyboard.press(key);
  await tab.answered();
  await editor().focus();
  await page.keyboard.press("Tab");
  assert.equal(await page.locator(":focus").textContent(), "The language in short");
  for (const more of ["More rules", "More options"]) await page.getByText(more).press("Enter");
  const tree = await page.locator("main").ariaSnapshot();
  assert.match(tree, /textbox "tolerance"/);
  assert.doesNotMatch(tree, /- (button|textbox|checkbox|combobox|img)(?! ")/);
});

test("every view fits a phone, in the dark", async () => {
  const phone = await Tab.open(browser, link({ command: "compare", rules: LEAD, games: 1000 }), {
    viewport: { width: 375, height: 667 },
    colorScheme: "dark",
  });
  const root = phone.page.locator("html");
  const ground = await root.evaluate((html) => getComputedStyle(html).backgroundColor);
  assert.ok(
    ground.match(/\d+/g).every((channel) => channel < 64),
    ground,
  );
  const views = await phone.page.locator("#views button").allTextContents();
  for (const name of [...views, "Dice", "A coin", "Compare"]) {
    await phone.press(name);
    assert.equal(await root.evaluate((html) => html.scrollWidth), 375, name);
  }
  await phone.close();
});
