// The licences of all that the page holds, read from the packages themselves.

import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";

const LICENCE_FILE = /^(licen[cs]e|copying|copyright|notice)/i;
const TARGET = "wasm32-unknown-unknown";
const INTRODUCTION = `chipgame is under the MIT or the Apache-2.0 licence, at your option. This page also holds code from
the Rust standard library (MIT OR Apache-2.0, copyright The Rust Project Contributors), and code and
fonts from the packages below. Where one offers a choice of licences, all that it ships are given.`;

function crates() {
  const cargo = (...words) =>
    execFileSync("cargo", [...words, "--locked"], {
      cwd: "engine",
      encoding: "utf8",
      maxBuffer: 1e8,
    });
  const tree = cargo("tree", "--edges=normal,no-proc-macro", `--target=${TARGET}`, "--prefix=none");
  const linked = new Set(tree.split("\n").map((line) => line.split(" ", 2).join(" ")));
  return JSON.parse(cargo("metadata", "--format-version=1", `--filter-platform=${TARGET}`))
    .packages.filter(({ name, version }) => linked.has(`${name} v${version}`))
    .map((crate) => ({ ...crate, folder: dirname(crate.manifest_path) }));
}

function npmPackages(bundledFiles) {
  const folders = bundledFiles.flatMap(
    (file) => /.*node_modules\/(@[^/]+\/)?[^/]+/.exec(file)?.[0] ?? [],
  );
  return [...new Set(folders)].sort().map((folder) => ({
    ...JSON.parse(readFileSync(join(folder, "package.json"), "utf8")),
    folder,
  }));
}

export function notices(bundledFiles) {
  const listing = [];
  // Copies that differ only in their line breaks are given once.
  const byWords = new Map();
  for (const { name, version, license, authors, folder } of [
    ...crates(),
    ...npmPackages(bundledFiles),
  ]) {
    const files = readdirSync(folder, { withFileTypes: true }).filter(
      (file) => file.isFile() && LICENCE_FILE.test(file.name),
    );
    const credit = files.length === 0 && authors?.length > 0 ? `; by ${authors.join(", ")}` : "";
    listing.push(`${name} ${version}: ${license}${credit}`);
    for (const file of files) {
      const text = readFileSync(join(folder, file.name), "utf8").trim();
      const words = text.split(/\s+/).join(" ");
      if (!byWords.has(words)) byWords.set(words, { text, users: new Set() });
      byWords.get(words).users.add(name);
    }
  }
  const texts = [...byWords.values()].map(
    ({ text, users }) => `== ${[...users].join(", ")} ==\n\n${text}`,
  );
  return [INTRODUCTION, listing.join("\n"), ...texts].join("\n\n");
}
