// The worker's side: requests in, calls to the wasm module, replies out.

import init, { Engine } from "#bindings";
import { describe, type Failure } from "../errors.js";
import type { Call, Reply, Request } from "../protocol.js";

let engine: Engine;
let queue = Promise.resolve();

/** Answers requests one at a time, so that only one print's tensors are in memory. */
export function serve(request: Request, reply: (reply: Reply) => void): void {
  const { id } = request;
  queue = queue
    .then(() => perform(request))
    .then(
      (result) => reply({ id, result }),
      (thrown: unknown) => reply({ id, failure: toFailure(thrown) }),
    );
}

async function perform(call: Call): Promise<unknown> {
  switch (call.method) {
    case "load":
      await init({ module_or_path: call.args[0] });
      engine = await Engine.load(call.args[1]);
      return engine.model();
    case "analyse":
      return engine.analyse(...call.args);
    case "compare":
      return engine.compare(...call.args);
  }
}

function toFailure(thrown: unknown): Failure {
  // The bindings throw plain `{ code, message }`; an Error is something that nobody foresaw.
  if (thrown instanceof Object && !(thrown instanceof Error) && "code" in thrown) return thrown as Failure;
  return { code: "internal", message: `the engine failed (${describe(thrown)}); create a new one` };
}
