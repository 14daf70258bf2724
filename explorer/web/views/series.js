/** A line for each run. The parser thins and smooths the points for the range and width shown. */

import { exactLabel, momentLabel, numberLabel } from "../charts/labels.js";
import { paintLines, topOf } from "../charts/lines.js";
import { indexAfterKey, Plot } from "../charts/plot.js";
import { keepFresh } from "../charts/refresh.js";
import { Scale } from "../charts/scale.js";
import { alone } from "../charts/settings.js";
import { box, Latest } from "../dom.js";
import { html, nothing, render } from "../vendor/lit-html.js";
import { count, plural } from "../wording.js";

/** @import { Range, Surroundings } from "../charts/settings.js" */
/** @import { Context } from "../context.js" */
/** @import { Line, SeriesView, Trace } from "../payloads/charts.js" */

/** @typedef {{ line: Line, trace: Trace, index: number }} Spot */

const MOST_IN_LEGEND = 6;
const MOST_IN_TIP = 8;

/**
 * @param {SeriesView} view
 * @param {Context} context
 * @param {Surroundings} [surroundings]
 */
export function draw(view, context, surroundings = alone()) {
  return new Series(view, context, surroundings).element;
}

/** @param {number} runs */
export function legendRows(runs) {
  return runs > MOST_IN_LEGEND ? 0 : Math.ceil(runs / 2);
}

class Series {
  #view;
  #context;
  #settings;
  #memory;
  #plot;
  #refresh;
  #footer = box("chart-footer");
  /** @type {Line[]} */
  #lines = [];
  /** @type {Range} */
  #range = [0, 1];
  /** @type {Spot | null} */
  #spot = null;
  #comparisons = new Latest();
  /** Of the points last asked for; zero while the first request waits its turn. */
  #width = 0;

  /**
   * @param {SeriesView} view
   * @param {Context} context
   * @param {Surroundings} surroundings
   */
  constructor(view, context, { settings, memory }) {
    this.#view = view;
    this.#context = context;
    this.#settings = settings;
    this.#memory = memory;
    this.#plot = new Plot(context, `Line chart of ${view.title}`, {
      paint: (pen) => paintLines(pen, this.#plot, this.#lines, settings),
      hover: (at) => this.#point(at && this.#nearest(this.#lines, at.left, at.top)),
      pick: () => this.#pick(),
      key: (event) => this.#pressed(event),
      zoom: (x, y) => this.#zoom(x, y),
      resized: () => {
        this.#point(this.#spot);
        if (this.#width && this.#wantedWidth() > this.#width) this.#refresh();
      },
    });
    this.element = box("series x-fill", html`${this.#plot.element}${this.#footer}`);
    this.#refresh = keepFresh(context, () => this.#load());
    settings.addEventListener("change", this.#refresh, { signal: context.signal });
  }

  #wantedWidth() {
    return Math.ceil((this.#plot.element.clientWidth * devicePixelRatio) / 200) * 200;
  }

  async #load() {
    await null; // Until the element is in the page, and has a width.
    const { axis, smoothing, log, hidden } = this.#settings;
    if (this.#memory.zoom?.axis !== axis) this.#memory.zoom = undefined;
    const { zoom } = this.#memory;
    this.#width = this.#wantedWidth() || 400;
    const request = {
      width: this.#width,
      axis,
      smoothing,
      log,
      hidden: [...hidden],
      zoom: zoom?.x,
    };
    const chart = await this.#context.call(this.#view, "chart", request);
    const isPoint = !(chart.high - chart.low > Math.abs(chart.high) * 1e-14);
    const room = Math.max(1, Math.abs(chart.high) * 1e-12);
    this.#range = isPoint ? [chart.low - room, chart.high + room] : [chart.low, chart.high];
    this.#lines = chart.lines;
    const chosen = zoom && zoom.log === log ? zoom.y : null;
    const [low, high] = chosen ?? valueRange(this.#lines, this.#range);
    const y = new Scale(low, high, { log: chart.log, padded: !chosen });
    this.#plot.show({ x: this.#range, xKind: axis, y });
    this.#point(null);
    render(this.#legend(log && !chart.log), this.#footer);
  }

  /** @param {boolean} isLogRefused */
  #legend(isLogRefused) {
    const lines = this.#lines;
    const total = (/** @type {(line: Line) => number} */ part) =>
      lines.reduce((sum, line) => sum + part(line), 0);
    const points = total((line) => line.count);
    const notFinite = total((line) => line.notFiniteCount);
    const restarts = total((line) => line.restartCount);
    const notPositive = total((line) => line.notPositiveCount);
    const warnings = [
      notFinite && `▲ ${count(notFinite)} NaN or ∞`,
      notPositive && `${count(notPositive)} at or below 0 hidden`,
      isLogRefused && "Linear: nothing above 0",
    ];
    const entry = (/** @type {Line} */ { run, last }) =>
      html`<li title="Last value: ${exactLabel(last[0])}">${this.#settings.swatch(run)}${this.#runName(run)}
        <b>${numberLabel(last[0])}</b></li>`;
    const reset = html`<button class="x-link" @click=${() => this.#zoom(null, null)}>Reset zoom</button>`;
    return html`<ul class="series-legend ${lines.length > 1 && legendRows(lines.length) ? "series-several" : ""}">
        ${lines.length > MOST_IN_LEGEND ? html`<li>${plural(lines.length, "run")}</li>` : lines.map(entry)}
      </ul>
      ${warnings.map((text) => (text ? html`<span class="x-badge x-warning">${text}</span>` : nothing))}
      ${restarts ? html`<span class="x-badge">┆ ${plural(restarts, "restart")}</span>` : nothing}
      ${this.#memory.zoom ? reset : html`<span>${plural(points, "point")}</span>`}`;
  }

  /** @param {string} run */
  #runName(run) {
    return this.#settings.runs.length > 1 ? this.#settings.name(run) : nothing;
  }

  /**
   * Nearness is mostly sideways, but height counts enough to reach a spike.
   * @param {Line[]} lines
   * @param {number} left
   * @param {number} top
   * @returns {Spot | null}
   */
  #nearest(lines, left, top) {
    let [best, least] = [/** @type {Spot | null} */ (null), Number.POSITIVE_INFINITY];
    for (const line of lines) {
      for (const trace of [line.points, line.notFinite]) {
        trace.x.forEach((x, index) => {
          const across = Math.abs(this.#plot.left(x) - left);
          if (across >= least || x < this.#range[0] || x > this.#range[1]) return;
          const distance = across + Math.abs(topOf(this.#plot, trace.smoothed[index]) - top) / 8;
          if (distance < least) [best, least] = [{ line, trace, index }, distance];
        });
      }
    }
    return best;
  }

  /** @param {Spot} spot */
  #position({ line, trace, index }) {
    const [left, top] = [this.#plot.left(trace.x[index]), topOf(this.#plot, trace.smoothed[index])];
    return { left, top, variable: this.#settings.look(line.run).variable };
  }

  /**
   * Explain a spot, beside what the other runs logged at the same step.
   * @param {Spot | null} spot
   */
  #point(spot) {
    this.#spot = spot;
    const signal = this.#comparisons.next();
    if (!spot) return this.#plot.point([]);
    const step = spot.trace.step[spot.index];
    const lines = this.#lines.filter((line) => line !== spot.line);
    const drawn = lines.flatMap((line) => drawnAt(line, step) ?? []);
    this.#showTip(spot, drawn);

    // A line may have been drawn without its point at this step.
    const unsure = lines.filter((line) => isPartial(line) && !drawnAt(line, step));
    if (!unsure.length) return;
    const { axis, smoothing } = this.#settings;
    const request = { step, runs: unsure.map((line) => line.run), axis, smoothing };
    const asked = this.#context.call(this.#view, "at_step", request, { signal });
    const show = (/** @type {Trace[]} */ traces) => {
      const found = traces.map((trace, at) => ({ line: unsure[at], trace, index: 0 }));
      this.#showTip(spot, [...drawn, ...found.filter(({ trace }) => trace.x.length)]);
    };
    this.#context.busy(asked.then(show));
  }

  /**
   * @param {Spot} spot
   * @param {Spot[]} others The tip has room only for those nearest in height.
   */
  #showTip(spot, others) {
    const { top } = this.#position(spot);
    const distance = (/** @type {Spot} */ other) => Math.abs(this.#position(other).top - top);
    others.sort((a, b) => distance(a) - distance(b));
    const spots = [spot, ...others].slice(0, MOST_IN_TIP);
    const positions = spots
      .map((one) => this.#position(one))
      .filter(({ left }) => left >= 0 && left <= this.#plot.width);
    spots.sort((a, b) => this.#position(a).top - this.#position(b).top);
    this.#plot.point(positions, this.#explain(spot, spots));
  }

  /**
   * @param {Spot} chosen
   * @param {Spot[]} spots
   */
  #explain(chosen, spots) {
    const { smoothing } = this.#settings;
    const row = (/** @type {Spot} */ { line, trace, index }) =>
      html`<tr class=${line === chosen.line ? "chart-chosen" : ""}>
        <td>${this.#settings.swatch(line.run)}${this.#runName(line.run)}</td>
        <td>${count(trace.step[index])}</td>
        <td>${exactLabel(trace.y[index])}</td>
        ${smoothing ? html`<td>${numberLabel(trace.smoothed[index], 6)}</td>` : nothing}
      </tr>`;
    return html`<table>
        <tr><td></td><th>Step</th><th>Value</th>${smoothing ? html`<th>Smoothed</th>` : nothing}</tr>
        ${spots.map(row)}
      </table>
      <p>${momentLabel(chosen.trace.time[chosen.index])}</p>
      <p aria-hidden="true">Drag to zoom, click for its bytes</p>`;
  }

  #pick() {
    if (!this.#spot) return;
    const { line, trace, index } = this.#spot;
    const found = this.#context.call(this.#view, "place", {
      run: line.run,
      point: trace.point[index],
    });
    this.#context.busy(found.then(this.#context.select));
  }

  /**
   * @param {Range | null} x
   * @param {Range | null} y
   */
  #zoom(x, y) {
    const { axis, log } = this.#settings;
    this.#memory.zoom = x ? { x, y, axis, log } : undefined;
    this.#refresh();
  }

  /** @param {KeyboardEvent} event */
  #pressed(event) {
    const [low, high] = this.#range;
    const spot = this.#spot ?? this.#nearest(this.#lines, 0, 0);
    const centre = this.#spot ? this.#spot.trace.x[this.#spot.index] : (low + high) / 2;
    if (event.key === "+" || event.key === "=")
      this.#zoom([(low + centre) / 2, (high + centre) / 2], null);
    else if (event.key === "-") this.#zoom(null, null);
    else if (!spot) return false;
    else if (event.key === "ArrowUp" || event.key === "ArrowDown") {
      const next = this.#lines.indexOf(spot.line) + (event.key === "ArrowUp" ? -1 : 1);
      const { left, top } = this.#position(spot);
      const line = this.#lines.at(next % this.#lines.length) ?? spot.line;
      this.#point(this.#nearest([line], left, top) ?? spot);
    } else {
      const spots = spotsOf(spot.line, this.#range);
      const now = spots.findIndex((one) => one.trace === spot.trace && one.index === spot.index);
      const next = indexAfterKey(event, this.#spot ? now : -1, spots.length);
      if (next === null) return false;
      this.#point(spots[next]);
    }
    return true;
  }
}

/**
 * The last point that a line has drawn at a step; a restart may have superseded an earlier one.
 * @param {Line} line
 * @param {number} step
 * @returns {Spot | undefined}
 */
function drawnAt(line, step) {
  return [line.points, line.notFinite]
    .map((trace) => ({ line, trace, index: trace.step.lastIndexOf(step) }))
    .filter(({ index }) => index >= 0)
    .sort((a, b) => a.trace.point[a.index] - b.trace.point[b.index])
    .at(-1);
}

/** @param {Line} line */
function isPartial({ count, points, notFinite }) {
  return points.x.length + notFinite.x.length < count;
}

/**
 * A line's points within a range of x, in the order that they were written.
 * @param {Line} line
 * @param {Range} range
 * @returns {Spot[]}
 */
function spotsOf(line, [low, high]) {
  return [line.points, line.notFinite]
    .flatMap((trace) => Array.from(trace.x, (_, index) => ({ line, trace, index })))
    .filter(({ trace, index }) => trace.x[index] >= low && trace.x[index] <= high)
    .sort((a, b) => a.trace.point[a.index] - b.trace.point[b.index]);
}

/**
 * The lowest and highest value on the stretches of line that touch a range of x.
 * @param {Line[]} lines
 * @param {Range} range
 * @returns {Range}
 */
function valueRange(lines, [from, to]) {
  let [low, high] = [Number.POSITIVE_INFINITY, Number.NEGATIVE_INFINITY];
  for (const { x, y, smoothed } of lines.map((line) => line.points)) {
    const spans = (/** @type {number} */ i) => x[i] < from && x[i + 1] > to;
    x.forEach((at, i) => {
      if ((at < from || at > to) && !spans(i) && !spans(i - 1)) return;
      const shown = y[i] > 0 && smoothed[i] <= 0 ? y[i] : smoothed[i];
      [low, high] = [Math.min(low, y[i], shown), Math.max(high, y[i], shown)];
    });
  }
  return [low, high];
}
