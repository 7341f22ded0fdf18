// What `tools/bundle.js` puts into the page.

/** The WebAssembly module, gzipped and then in base 64. */
declare const ENGINE: string;
/** The script of `worker.ts`. */
declare const WORKER: string;
/** The text of each file in `examples/rules`, by its name. */
declare const EXAMPLES: Record<string, string>;
