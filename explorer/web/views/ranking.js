/** Runs in the order of one tag's last or best value. */

import { segments } from "../charts/controls.js";
import { matcher, patternBox } from "../charts/patterns.js";
import { box, Latest, typed } from "../dom.js";
import { html, render } from "../vendor/lit-html.js";

/** @import { Context } from "../context.js" */
/** @import { RankingView } from "../payloads/charts.js" */

/** @type {[boolean, string][]} */
const VALUES = [
  [false, "Last value"],
  [true, "Best value"],
];
/** @type {[boolean, string][]} */
const DIRECTIONS = [
  [true, "Lower is better"],
  [false, "Higher is better"],
];

/**
 * @param {RankingView} view
 * @param {Context} context
 */
export function draw(view, context) {
  const toolbar = box("x-toolbar");
  const content = box("x-pane x-fill");
  const [requests, tables] = [new Latest(), new Latest()];
  let state = { ...view.tags[0], byBest: false, runs: "", tags: "" };

  async function rank() {
    const isShown = matcher(state.runs);
    const args = {
      tag: state.name,
      by_best: state.byBest,
      lower_is_better: state.lowerIsBetter,
      hidden_runs: view.runs.filter((run) => !isShown(run)),
    };
    const table = await context.call(view, "table", args, { signal: requests.next() });
    render(context.until(tables.next()).draw(table), content);
  }

  /** @param {Partial<typeof state>} change */
  function set(change) {
    state = { ...state, ...change };
    const isListed = matcher(state.tags);
    const listed = view.tags.filter(({ name }) => isListed(name));
    if (!isListed(state.name)) state = { ...state, ...listed[0] };
    const choose = (/** @type {Event} */ event) => set(listed[Number(typed(event))]);
    render(
      html`${patternBox("Filter runs", (runs) => set({ runs }))}
        ${patternBox("Filter tags", (tags) => set({ tags }))}
        <label class="x-field">Rank by
          <select class="x-input" ?disabled=${!listed.length} @change=${choose}>
            ${(listed.length ? listed : [state]).map(({ name }, index) => html`<option value=${index} .selected=${name === state.name}>${name}</option>`)}
          </select>
        </label>
        ${segments("Value", VALUES, state.byBest, (byBest) => set({ byBest }))}
        ${segments("Direction", DIRECTIONS, state.lowerIsBetter, (lowerIsBetter) => set({ lowerIsBetter }))}`,
      toolbar,
    );
    context.drawing(rank());
  }

  set({});
  return box("x-fill", [toolbar, content]);
}
