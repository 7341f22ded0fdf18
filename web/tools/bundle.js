// Puts the engine, the scripts, the styles, the fonts and the licences into dist/chipgame.html.

import { createHash } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename } from "node:path";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";
import { build } from "esbuild";
import { notices } from "./notices.js";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));
const ENGINE = "../target/web/wasm32-unknown-unknown/web/chipgame_web.wasm";
const EXAMPLES = "../examples/rules";
const PAGE = "dist/chipgame.html";

const read = (path) => readFileSync(path, "utf8");
const bundledFiles = [];

async function bundle(entry, options = {}) {
  const { outputFiles, metafile } = await build({
    entryPoints: [entry],
    bundle: true,
    minify: true,
    write: false,
    metafile: true,
    target: ["chrome111", "firefox119", "safari16.4"],
    loader: { ".woff2": "dataurl", ".woff": "empty" },
    ...options,
  });
  bundledFiles.push(...Object.keys(metafile.inputs));
  return outputFiles[0].text;
}

const examples = readdirSync(EXAMPLES)
  .filter((file) => file.endsWith(".rules"))
  .map((file) => basename(file, ".rules"))
  .sort()
  .map((name) => [name, read(`${EXAMPLES}/${name}.rules`)]);
const script = await bundle("src/main.ts", {
  define: {
    ENGINE: JSON.stringify(gzipSync(readFileSync(ENGINE)).toString("base64")),
    WORKER: JSON.stringify(await bundle("src/worker.ts")),
    EXAMPLES: JSON.stringify(Object.fromEntries(examples)),
  },
});
const style = await bundle("src/style.css");

// The browser itself then holds the page to fetching nothing, and to running this script alone.
const policy = [
  "default-src 'none'",
  `script-src 'sha256-${createHash("sha256").update(script).digest("base64")}' 'wasm-unsafe-eval'`,
  "worker-src blob:",
  "style-src 'unsafe-inline'",
  "font-src data:",
  "img-src data:",
  "base-uri 'none'",
];
const parts = {
  policy: policy.join("; "),
  version: /^version = "(.*)"/m.exec(read("../Cargo.toml"))[1],
  notices: notices(bundledFiles).replaceAll("&", "&amp;").replaceAll("<", "&lt;"),
  reference: read("src/reference.html"),
  style: `<style>${style}</style>`,
  script: `<script>${script}</script>`,
};
const page = read("src/page.html").replace(
  /%(\w+)%|<!-- (\w+) -->/g,
  (_, inText, ofElement) => parts[inText ?? ofElement],
);
mkdirSync("dist", { recursive: true });
writeFileSync(PAGE, page);
console.log(`web/${PAGE}: ${(Buffer.byteLength(page) / 1e6).toFixed(1)} MB`);
