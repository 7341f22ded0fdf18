// The page against the values of other programs, which data/README.md describes.

import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { after, before, test } from "node:test";
import { inProject, launch, readCsv, Tab } from "./browser.js";

let browser;
let tab;
before(async () => {
  browser = await launch();
  tab = await Tab.open(browser);
});
after(() => tab.close().finally(() => browser.close()));

function reference(name) {
  const rows = readCsv(inProject(`data/reference/${name}.csv`));
  assert.ok(rows.length > 0);
  return rows;
}

/** The cells of a table of one game. */
async function row(options, columns) {
  const pairs = Array.isArray(options) ? options : Object.entries(options);
  const text = await tab.ask([["command", "table"], ...pairs, ["columns", columns.join(",")]]);
  return (await tab.cells())[1] ?? assert.fail(text);
}

function optionsOf(typed) {
  return [...typed.matchAll(/--?([a-z]+) (?:'([^']*)'|(\S+))/g)].map((x) => [x[1], x[2] ?? x[3]]);
}

/** The bounds are narrow, and hold a value that is known to its last digit, or to 1e-11. */
function assertHolds([lower, upper], value) {
  const lastDigit = 10 ** -Math.min(11, value.split(".")[1].length);
  const message = `${value} in [${lower}, ${upper}]`;
  assert.ok(lower - lastDigit <= value && value - lastDigit <= upper, message);
  assert.ok(upper - lower <= 1e-8 * Math.max(1, value), message);
}

test("fractions of coin games", async () => {
  for (const { alice, bob, rounds, ...game } of reference("exact-values")) {
    const found = await row(game, ["alice_exact", "bob_exact", "rounds_exact"]);
    assert.deepEqual(found, [alice, bob, rounds], JSON.stringify(game));
  }
});

test("fractions of games with dice", async () => {
  for (const { options, ...fields } of reference("dice-values")) {
    const given = Object.entries(fields).filter(([, value]) => value !== "");
    const found = await row(
      optionsOf(options),
      given.map(([name]) => `${name}_exact`),
    );
    assert.deepEqual(
      found,
      given.map(([, value]) => value),
      options,
    );
  }
});

test("fractions of thousands of digits", async () => {
  for (const { digits, sha256, ...game } of reference("large-fractions")) {
    const [alice] = await row(game, ["alice_exact"]);
    assert.equal(alice.split("/")[1].length, Number(digits));
    assert.equal(createHash("sha256").update(alice).digest("hex"), sha256);
  }
});

test("the bounds of large and of endless games hold their values", async () => {
  for (const { alice, rounds, ...game } of reference("large-games")) {
    const columns = ["alice_lower", "alice_upper", "rounds_lower", "rounds_upper"];
    const found = await row({ ...game, digits: 14 }, columns);
    assertHolds(found.slice(0, 2), alice);
    assertHolds(found.slice(2), rounds);
  }
  for (const { options, bob } of reference("endless-values").filter(({ bob }) => bob)) {
    assertHolds(
      await row([...optionsOf(options), ["digits", 14]], ["bob_lower", "bob_upper"]),
      bob,
    );
  }
});

test("the shipped rules", async () => {
  const games = new Map();
  for (const { file, field, value, ...rest } of reference("rules-values")) {
    const game = JSON.stringify([file, rest.let]);
    // A game that is searched only in part has no upper bound on its mean.
    if (field === "rounds" && value.includes(".")) continue;
    if (/^[\d./]+$/.test(value)) games.set(game, [...(games.get(game) ?? []), [field, value]]);
  }
  for (const [game, fields] of games) {
    const [file, values] = JSON.parse(game);
    const lets = values
      .split(" ")
      .filter(Boolean)
      .map((value) => ["let", value]);
    const options = [["rules", inProject(`examples/rules/${file}`)], ...lets, ["digits", 14]];
    const columnsOf = ([field, value]) =>
      value.includes(".") ? [`${field}_lower`, `${field}_upper`] : [`${field}_exact`];
    const found = await row(options, fields.flatMap(columnsOf));
    for (const [field, value] of fields) {
      if (value.includes(".")) assertHolds(found.splice(0, 2), value);
      else assert.equal(found.shift(), value, `${game} ${field}`);
    }
  }
});

test("the counts for a seed", async () => {
  const assertCounts = ([wins, mean], games, expected) =>
    assert.deepEqual([wins, String(Math.round(mean * games))], expected);
  for (const { alice_wins, total_rounds, ...game } of reference("seeded-counts")) {
    const found = await row({ ...game, digits: 9 }, ["alice_wins", "sim_rounds"]);
    assertCounts(found, game.games, [alice_wins, total_rounds]);
  }
  for (const { rules, seed, games, outcome, wins, rounds } of reference("seeded-rules")) {
    const game = { rules: inProject(`examples/rules/${rules}.rules`), seed, games, digits: 9 };
    assertCounts(await row(game, [`${outcome}_wins`, "sim_rounds"]), games, [wins, rounds]);
  }
});

test("numbers past 32 bits are not cut short", async () => {
  // The range holds only its start, so each roll is 1.
  const longStep = { steps: `1..9:${2 ** 32 + 1}`, players: 1, goal: "at-least", n: 5 };
  assert.deepEqual(await row(longStep, ["rounds_exact"]), ["5"]);
  const manyDice = { command: "solve", steps: `${2 ** 32 + 4}d6kh3`, goal: "at-least", n: 5 };
  assert.match(await tab.ask(manyDice), /past the limit/);
});

// The value is from Storm's sound mode, in benches/peers/games.py.
test("a chain of millions of states is measured without overflow", async () => {
  const rules = inProject("examples/rules/ladders-for-three.rules");
  assertHolds(await row({ rules, digits: 14 }, ["alice_lower", "alice_upper"]), "0.34298851298");
});
