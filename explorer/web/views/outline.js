/** A tree of labelled things. The parser keeps which rows are open, so this is a flat list. */

import { box, Latest, numberAt, uniqueId } from "../dom.js";
import { icon } from "../icons.js";
import { html, nothing } from "../vendor/lit-html.js";
import { RowCache, rowAfterKey, VirtualList } from "../virtual.js";

/** @import { Context } from "../context.js" */
/** @import { OutlineRow, OutlineView } from "../payloads/views.js" */

const ROW_HEIGHT = 26;

/**
 * @param {OutlineView} view
 * @param {Context} context
 */
export function draw(view, context) {
  const id = uniqueId("outline");
  const element = Object.assign(box("outline"), {
    tabIndex: 0,
    role: "tree",
    ariaLabel: view.title,
  });
  const inspections = new Latest();
  let cursor = -1;
  /** @type {RowCache<OutlineRow>} */
  const rows = new RowCache(
    (start, count) => context.drawing(context.call(view, "rows", { start, count })),
    () => list.redraw(),
  );
  const list = new VirtualList(element, {
    rowHeight: ROW_HEIGHT,
    draw: drawRows,
    signal: context.signal,
  });

  /** @type {(first: number, count: number) => unknown} */
  function drawRows(first, count) {
    rows.want(first, count);
    const isDrawn = cursor >= first && cursor < first + count && rows.get(cursor);
    if (isDrawn) element.setAttribute("aria-activedescendant", `${id}-${cursor}`);
    else element.removeAttribute("aria-activedescendant");
    return Array.from({ length: count }, (_, offset) => drawRow(first + offset));
  }

  /** @param {number} index */
  function drawRow(index) {
    const row = rows.get(index);
    if (!row) return html`<div class="outline-row"></div>`;
    return html`<div class="outline-row ${row.muted ? "outline-muted" : ""}" role="treeitem" id="${id}-${index}"
      data-row=${index} style="--depth: ${row.depth}" aria-level=${row.depth + 1} aria-posinset=${row.position}
      aria-setsize=${row.siblings} aria-expanded=${row.expanded ?? nothing} aria-selected=${index === cursor}>
      <span class="outline-toggle" data-toggle="1">
        ${row.expanded === null ? nothing : icon(row.expanded ? "down" : "right")}
      </span>
      <span class="outline-label x-code">${row.label}</span>
      <span class="outline-type">${row.type}</span>
      <span class="outline-value x-code" title=${row.value}>${row.value}</span>
    </div>`;
  }

  /** @param {number} index */
  async function choose(index) {
    cursor = index;
    list.reveal(index);
    const { place, detail } = await context.call(
      view,
      "inspect",
      { index },
      { signal: inspections.next() },
    );
    context.select(place);
    context.showDetail(detail);
  }

  /** @param {number} index */
  async function toggle(index) {
    const expanded = rows.get(index)?.expanded;
    if (typeof expanded !== "boolean") return;
    const count = await context.call(view, "expand", { index, open: !expanded });
    if (cursor > index) cursor = Math.max(index, cursor + count - list.count);
    rows.expire();
    list.count = count;
  }

  /** @param {KeyboardEvent} event */
  function actionFor(event) {
    const expanded = rows.get(cursor)?.expanded;
    const next = rowAfterKey(event, cursor, list);
    if (next !== null) return choose(next);
    if (cursor < 0) return null;
    if (event.key === "ArrowRight") return expanded ? choose(cursor + 1) : toggle(cursor);
    if (event.key === "Enter" || (event.key === "ArrowLeft" && expanded)) return toggle(cursor);
    return event.key === "ArrowLeft"
      ? context.call(view, "parent", { index: cursor }).then(choose)
      : null;
  }

  element.addEventListener("keydown", (event) => {
    const action = actionFor(event);
    if (!action) return;
    event.preventDefault();
    context.busy(action);
  });
  element.addEventListener("click", (event) => {
    const index = numberAt(event, "row");
    const toggles = numberAt(event, "toggle") || event.detail === 2;
    if (index !== null) context.busy(toggles ? toggle(index) : choose(index));
  });
  // The rows may have been opened since this view was described, if it was drawn before.
  context.drawing(
    context.call(view, "describe").then(({ count }) => {
      list.count = count;
    }),
  );
  return element;
}
