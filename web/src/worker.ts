// Runs the engine off the page's thread. `engine/src/host.rs` is the other half of this file.

import type { FromWorker, Refusal, Reply, ToWorker } from "./protocol";

interface Exports {
  memory: WebAssembly.Memory;
  work(jobLength: number): void;
}

const PROGRESS_EVERY_MS = 100;
/** A module's memory never shrinks, so past this the worker gives way to a new one. */
const MOST_BYTES_KEPT = 256e6;
/** How Rust says that a number or a size did not fit. */
const OVERFLOW = /overflow|alloc/;

let engine: Exports | undefined;
let job = new Uint8Array();
let replied = "";
let panic: string | undefined;
let nextProgress = 0;

const send = (message: FromWorker) => postMessage(message);

function bytes(address: number, length: number) {
  if (!engine) throw new Error("the engine has not started");
  // Addresses past 2 GB arrive as negative numbers.
  return new Uint8Array(engine.memory.buffer, address >>> 0, length >>> 0);
}

const text = (address: number, length: number) => new TextDecoder().decode(bytes(address, length));

const host = {
  milliseconds: () => performance.now(),
  progress(fractionDone: number) {
    const now = performance.now();
    if (now < nextProgress) return;
    nextProgress = now + PROGRESS_EVERY_MS;
    send({ fractionDone });
  },
  read_job: (address: number, length: number) => bytes(address, length).set(job),
  random_bytes: (address: number, length: number) => crypto.getRandomValues(bytes(address, length)),
  reply(address: number, length: number) {
    replied = text(address, length);
  },
  panicked(address: number, length: number) {
    panic = text(address, length);
  },
};

/** Rust traps with no panic when it cannot allocate, and a full stack is a RangeError. */
function failure(error: unknown): Refusal {
  const ranOut = error instanceof RangeError || /unreachable/i.test(String(error));
  if (panic === undefined ? ranOut : OVERFLOW.test(panic)) {
    const message = "this needs more memory, or larger sizes, than a browser has";
    return { kind: "refusal", cause: "TooLarge", message };
  }
  const message = `chipgame failed; please report this, with the link\n${panic ?? error}`;
  return { kind: "refusal", cause: "Failed", message };
}

self.onmessage = async ({ data }: MessageEvent<ToWorker>) => {
  try {
    engine ??= (await WebAssembly.instantiate(data.module, { host })).exports as unknown as Exports;
    job = new TextEncoder().encode(JSON.stringify(data.job));
    engine.work(job.length);
    const isSpent = engine.memory.buffer.byteLength > MOST_BYTES_KEPT;
    send({ reply: JSON.parse(replied) as Reply, isSpent });
  } catch (error) {
    send({ reply: failure(error), isSpent: true });
  }
};
