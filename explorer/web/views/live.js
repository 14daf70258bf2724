/** A view that is made afresh as the analysis advances, so that partial results show. */

import { box } from "../dom.js";
import { sortLike } from "./table.js";

/** @import { Context } from "../context.js" */
/** @import { LiveView, View } from "../payloads/views.js" */

/**
 * @param {LiveView} view
 * @param {Context} context
 */
export function draw(view, context) {
  const slot = box("x-slot");
  let shown = new AbortController();
  let { revision } = view;
  let refreshes = Promise.resolve();
  let waiting = 0;

  /** @param {View} inner */
  const start = (inner) => {
    const life = new AbortController();
    const scope = context.until(life.signal);
    const titled = view.titled && inner.title === view.title;
    return { life, scope, element: scope.draw({ ...inner, titled }) };
  };

  // The old view stays until the new one is whole, so nothing flashes.
  const refresh = async () => {
    const latest = await context.call(view, "describe");
    if (latest.revision === revision) return;
    revision = latest.revision;
    const { life, scope, element } = start(latest.view);
    await scope.drawn();
    shown.abort();
    shown = life;
    replaceKeepingArrangement(slot, element);
  };

  const enqueue = () => {
    waiting += 1;
    refreshes = context.busy(refreshes.then(refresh, refresh).finally(() => (waiting -= 1)));
  };

  const first = start(view.view);
  shown = first.life;
  slot.append(first.element);
  context.on("progress", () => {
    if (!waiting && !slot.matches(":focus-within")) enqueue();
  });
  context.on("settled", enqueue);
  return slot;
}

/**
 * What was typed into a search box, and the focus, pass to the new box of the same name. A sort
 * passes to the new table of the same name.
 * @param {HTMLElement} slot
 * @param {Node} replacement
 */
function replaceKeepingArrangement(slot, replacement) {
  const boxes = () => [...slot.querySelectorAll("input")].filter(({ type }) => type === "search");
  const [before, focused] = [boxes(), document.activeElement];
  const oldTables = slot.querySelectorAll(".table");
  slot.replaceChildren(replacement);
  for (const table of slot.querySelectorAll(".table")) {
    for (const old of oldTables) sortLike(old, table);
  }
  for (const input of boxes()) {
    const old = before.find(({ ariaLabel }) => ariaLabel === input.ariaLabel);
    if (old === focused) input.focus();
    if (!old?.value) continue;
    input.value = old.value;
    input.dispatchEvent(new Event("input"));
  }
}
