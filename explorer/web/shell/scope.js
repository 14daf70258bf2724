/** Makes the `Context` that views are given. */

import { saveBlob } from "../saving.js";
import { drawView } from "../views/registry.js";
import { Activity } from "./activity.js";

/** @import { Context } from "../context.js" */
/** @import { Runtime } from "../runtime/bridge.js" */

/**
 * What all the views of one open file share.
 * @typedef {object} Services
 * @property {Runtime} runtime
 * @property {Activity} busy Everything under way.
 * @property {Activity} own The part of that which is this file's, such as laying out its graph.
 * @property {EventTarget} events
 * @property {Context["select"]} select
 * @property {Context["selection"]} selection
 * @property {Context["isPaused"]} isPaused
 * @property {Context["damage"]} damage
 * @property {Context["showDetail"]} showDetail
 * @property {Context["reference"]} reference
 * @property {Context["operators"]} operators
 * @property {Context["announce"]} announce
 * @property {Context["revise"]} revise
 */

/**
 * @param {Services} services
 * @param {AbortSignal} signal
 * @param {Context} [parent]
 * @returns {Context}
 */
export function createContext(services, signal, parent) {
  const { runtime, busy, own, events, ...shared } = services;
  const drawing = new Activity();

  /** @type {Context} */
  const context = {
    signal,
    ...shared,
    save: saveBlob,
    busy: (work) => busy.track(own.track(work)),
    drawing: (work) => (parent?.drawing ?? context.busy)(drawing.track(work)),
    drawn: () => drawing.quiet(),
    keep: (value) => runtime.keep(value, signal),
    draw(view) {
      context.keep(view);
      return drawView(view, context);
    },
    until: (other) => createContext(services, either(signal, other), context),
    call(view, action, args, options = {}) {
      const stop = options.signal ? AbortSignal.any([signal, options.signal]) : signal;
      return context.busy(runtime.call(view.handle, action, args, { ...options, signal: stop }));
    },
    on(event, listener) {
      events.addEventListener(event, (sent) => listener(/** @type {CustomEvent} */ (sent).detail), {
        signal,
      });
    },
    objectUrl(blob) {
      const address = URL.createObjectURL(blob);
      if (signal.aborted) URL.revokeObjectURL(address);
      else signal.addEventListener("abort", () => URL.revokeObjectURL(address));
      return address;
    },
  };
  return context;
}

/**
 * Like `AbortSignal.any`, whose result browsers keep alive, with all that its listeners hold,
 * for as long as they are attached.
 * @param {AbortSignal[]} signals
 */
export function either(...signals) {
  const controller = new AbortController();
  for (const signal of signals) {
    if (signal.aborted) controller.abort();
    else signal.addEventListener("abort", () => controller.abort(), { signal: controller.signal });
  }
  return controller.signal;
}
