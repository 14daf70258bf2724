/** The controls that a board's charts share. */

import { typed } from "../dom.js";
import { html, nothing } from "../vendor/lit-html.js";
import { compareNames } from "./labels.js";

/** @import { Settings } from "./settings.js" */

/**
 * @template T
 * @param {string} label
 * @param {[T, string][]} choices
 * @param {T} chosen
 * @param {(value: T) => void} choose
 */
export function segments(label, choices, chosen, choose) {
  const button = (/** @type {[T, string]} */ [value, text]) =>
    html`<button class="x-button" aria-pressed=${value === chosen} @click=${() => choose(value)}>${text}</button>`;
  return html`<div class="x-segments" role="group" aria-label=${label}>${choices.map(button)}</div>`;
}

/** @param {Settings} settings */
export function seriesControls(settings) {
  /** @type {[Settings["axis"], string][]} */
  const axes = [
    ["step", "Step"],
    ["relative", "Elapsed"],
    ["clock", "Clock"],
  ];
  const smooth = (/** @type {Event} */ event) => settings.set({ smoothing: Number(typed(event)) });
  return html`<label class="x-field board-smoothing">
      Smoothing
      <input type="range" min="0" max="0.99" step="0.01" .value=${settings.smoothing} @input=${smooth} />
      <span aria-hidden="true">${settings.smoothing.toFixed(2)}</span>
    </label>
    ${segments("Horizontal axis", axes, settings.axis, (axis) => settings.set({ axis }))}
    <button class="x-button" aria-pressed=${settings.log} @click=${() => settings.set({ log: !settings.log })}>
      Log scale
    </button>`;
}

/** @param {Settings} settings */
export function histogramControls(settings) {
  /** @type {[boolean, string][]} */
  const styles = [
    [false, "Ridges"],
    [true, "Percentiles"],
  ];
  return segments("Histograms as", styles, settings.bands, (bands) => settings.set({ bands }));
}

/**
 * @param {Settings} settings
 * @param {(run: string) => boolean} isListed The others stay hidden.
 */
export function runToggles(settings, isListed) {
  const { hidden } = settings;
  if (settings.runs.length < 2) return nothing;
  const runs = settings.runs.filter(isListed);
  const isAnyHidden = runs.some((run) => hidden.has(run));
  const toggle = (/** @type {string} */ run) => {
    const flip = () => {
      const next = new Set(hidden);
      if (hidden.has(run)) next.delete(run);
      else next.add(run);
      settings.set({ hidden: next });
    };
    return html`<label class="board-run">
      <input type="checkbox" aria-label=${run} .checked=${!hidden.has(run)} @change=${flip} />
      ${settings.swatch(run)}${settings.name(run)}
    </label>`;
  };
  const flipAll = () =>
    settings.set({
      hidden: new Set(settings.runs.filter((run) => !isAnyHidden || !isListed(run))),
    });
  return html`<div class="x-toolbar board-runs" role="group" aria-label="Runs">
    ${runs.length ? runs.toSorted(compareNames).map(toggle) : html`<span class="x-muted">No run matches.</span>`}
    ${runs.length > 2 ? html`<button class="x-link" @click=${flipAll}>${isAnyHidden ? "Show all" : "Hide all"}</button>` : nothing}
  </div>`;
}
