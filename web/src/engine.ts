// The engine as the page sees it: jobs are done in turn by one worker, and ending it stops them.

import type { FromWorker, Job, Refusal, Reply, ToWorker } from "./protocol";

const STOPPED: Refusal = { kind: "refusal", cause: "Cancelled", message: "stopped" };

export class Engine {
  /** Hears how much of the present job is done, and `null` when no job is left. */
  onProgress: (fractionDone: number | null) => void = () => {};

  private readonly script = URL.createObjectURL(new Blob([WORKER], { type: "text/javascript" }));
  private worker: Worker | undefined;
  /** The first of these is being done. */
  private queue: { job: Job; resolve: (reply: Reply) => void }[] = [];

  private constructor(private readonly module: WebAssembly.Module) {}

  static async load(): Promise<Engine> {
    const letters = atob(ENGINE);
    const packed = new Uint8Array(letters.length);
    for (let i = 0; i < letters.length; i++) packed[i] = letters.charCodeAt(i);
    const unpacked = new Blob([packed]).stream().pipeThrough(new DecompressionStream("gzip"));
    return new Engine(await WebAssembly.compile(await new Response(unpacked).arrayBuffer()));
  }

  run(job: Job): Promise<Reply> {
    return new Promise((resolve) => {
      if (this.queue.push({ job, resolve }) === 1) this.startNext();
    });
  }

  /** Every job that is not yet done gets a refusal. */
  stop() {
    if (this.queue.length === 0) return;
    this.dismissWorker();
    for (const { resolve } of this.queue.splice(0)) resolve(STOPPED);
    this.onProgress(null);
  }

  private startNext() {
    const next = this.queue[0];
    this.onProgress(next ? 0 : null);
    if (!next) return;
    this.worker ??= this.newWorker();
    this.worker.postMessage({ module: this.module, job: next.job } satisfies ToWorker);
  }

  private newWorker(): Worker {
    const worker = new Worker(this.script);
    const hear = (message: FromWorker) => {
      // A message may have been on its way when its worker was dismissed.
      if (worker !== this.worker) return;
      if ("fractionDone" in message) return this.onProgress(message.fractionDone);
      if (message.isSpent) this.dismissWorker();
      this.queue.shift()?.resolve(message.reply);
      this.startNext();
    };
    worker.onmessage = ({ data }) => hear(data);
    worker.onerror = () => {
      const message = "this browser did not let the page start a worker";
      hear({ reply: { kind: "refusal", cause: "Failed", message }, isSpent: true });
    };
    return worker;
  }

  private dismissWorker() {
    this.worker?.terminate();
    this.worker = undefined;
  }
}
