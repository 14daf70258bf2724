/** A distribution over steps: ridges from the earliest at the back, or bands between percentiles. */

import { distinctLabels, momentLabel, numberLabel } from "../charts/labels.js";
import { indexAfterKey, Plot } from "../charts/plot.js";
import { keepFresh } from "../charts/refresh.js";
import { Scale } from "../charts/scale.js";
import { alone } from "../charts/settings.js";
import { box } from "../dom.js";
import { html, render } from "../vendor/lit-html.js";
import { count, plural } from "../wording.js";

/** @import { Surroundings } from "../charts/settings.js" */
/** @import { Context } from "../context.js" */
/** @import { HistogramsChart, HistogramsView, Slice } from "../payloads/charts.js" */

const MEDIAN = 4;
const MAXIMUM = 8;
const RIDGE_SHARE = 0.4;

/**
 * @param {HistogramsView} view
 * @param {Context} context
 * @param {Surroundings} [surroundings]
 */
export function draw(view, context, surroundings = alone()) {
  return new Histograms(view, context, surroundings).element;
}

class Histograms {
  #settings;
  #run;
  #plot;
  #footer = box("chart-footer");
  /** @type {HistogramsChart} */
  #chart = { count: 0, edges: new Float64Array(), slices: [] };
  #chosen = -1;

  /**
   * @param {HistogramsView} view
   * @param {Context} context
   * @param {Surroundings} surroundings
   */
  constructor(view, context, { settings }) {
    this.#settings = settings;
    this.#run = view.run;
    this.#plot = new Plot(context, `Histograms of ${view.title}`, {
      paint: (pen) => (this.#hasBands ? this.#paintBands(pen) : this.#paintRidges(pen)),
      hover: (at) => this.#choose(at ? this.#nearest(at) : -1, at?.left),
      resized: () => this.#choose(this.#chosen),
      key: (event) => {
        const next = indexAfterKey(event, this.#chosen, this.#chart.slices.length);
        if (next !== null) this.#choose(next);
        return next !== null;
      },
      pick: () => {
        const point = this.#chart.slices[this.#chosen]?.point;
        if (point !== undefined)
          context.busy(context.call(view, "place", { point }).then(context.select));
      },
    });
    this.element = box("histograms x-fill", html`${this.#plot.element}${this.#footer}`);
    keepFresh(context, async () => {
      this.#chart = await context.call(view, "chart");
      this.#show();
    });
    settings.addEventListener("change", () => this.#show(), { signal: context.signal });
  }

  /** The lowest and highest step. */
  get #steps() {
    const steps = this.#chart.slices.map((slice) => slice.step);
    return steps.length ? [Math.min(...steps), Math.max(...steps)] : [0, 0];
  }

  get #hasBands() {
    return this.#settings.bands && this.#steps[0] < this.#steps[1];
  }

  #show() {
    const { edges, slices, count: all } = this.#chart;
    if (!all) return;
    const [first, last] = this.#steps;
    const [low, high] = [edges[0], edges[edges.length - 1]];
    if (this.#hasBands) {
      this.#plot.show({
        x: [first, last],
        xKind: "step",
        y: new Scale(low, high, { padded: true }),
      });
    } else {
      // Steps run down the page, below enough room for the first ridge.
      const headroom = ((last - first) * RIDGE_SHARE) / (1 - RIDGE_SHARE) || 1;
      const y = new Scale(first - headroom, last, { falling: true });
      const yTicks =
        first < last ? y.ticks(6).filter((step) => step >= first && step % 1 === 0) : [first];
      this.#plot.show({ x: [low, high], xKind: "number", y, yTicks });
    }
    const shown = slices.length < all ? `${count(slices.length)} of ` : "";
    const axes = this.#hasBands ? "Percentiles by step" : "Values across, steps down";
    render(
      html`<span class="x-spacer">${axes}</span>${shown}${plural(all, "histogram")}`,
      this.#footer,
    );
  }

  /**
   * The corners of a ridge's outline, one for each bin.
   * @param {Slice} slice
   */
  #ridge({ step, counts }) {
    const { edges, slices } = this.#chart;
    const tallest = Math.max(...slices.map((slice) => Math.max(...slice.counts)));
    const room = this.#plot.top(this.#steps[0]) - 2;
    return Array.from(counts, (amount, bin) => ({
      left: this.#plot.left((edges[bin] + edges[bin + 1]) / 2),
      top: this.#plot.top(step) - (room * amount) / tallest,
    }));
  }

  /** @param {CanvasRenderingContext2D} pen */
  #paintRidges(pen) {
    const { slices } = this.#chart;
    const colour = this.#plot.colour(this.#settings.look(this.#run).variable);
    const paper = this.#plot.colour("--bg");
    const chosen = slices[this.#chosen];
    const backToFront = slices.toSorted((a, b) => a.step - b.step);
    backToFront.forEach((slice, depth) => {
      const outline = this.#outline(slice);
      [pen.fillStyle, pen.globalAlpha] = [paper, 1];
      pen.fill(outline);
      [pen.fillStyle, pen.globalAlpha] = [colour, 0.18 + (0.5 * (depth + 1)) / slices.length];
      pen.fill(outline);
      [pen.strokeStyle, pen.lineWidth, pen.globalAlpha] = [colour, 1, 1];
      pen.stroke(outline);
    });
    if (!chosen) return;
    [pen.strokeStyle, pen.lineWidth] = [this.#plot.colour("--text"), 1.6];
    pen.stroke(this.#outline(chosen));
  }

  /**
   * A ridge, as far as it has values.
   * @param {Slice} slice
   */
  #outline(slice) {
    const [base, corners] = [this.#plot.top(slice.step), this.#ridge(slice)];
    const first = slice.counts.findIndex((amount) => amount > 0);
    const end = slice.counts.findLastIndex((amount) => amount > 0) + 1;
    const path = new Path2D();
    path.moveTo(this.#plot.left(this.#chart.edges[first]), base);
    for (const { left, top } of corners.slice(first, end)) path.lineTo(left, top);
    path.lineTo(this.#plot.left(this.#chart.edges[end]), base);
    return path;
  }

  /** @param {CanvasRenderingContext2D} pen */
  #paintBands(pen) {
    const plot = this.#plot;
    const slices = this.#chart.slices.toSorted((a, b) => a.step - b.step);
    /** @type {(along: Slice[], rank: number) => void} */
    const follow = (along, rank) => {
      for (const { step, percentiles } of along)
        pen.lineTo(plot.left(step), plot.top(percentiles[rank]));
    };
    pen.fillStyle = pen.strokeStyle = plot.colour(this.#settings.look(this.#run).variable);
    pen.globalAlpha = 0.2;
    for (let rank = 0; rank < MEDIAN; rank += 1) {
      pen.beginPath();
      follow(slices, rank);
      follow(slices.toReversed(), MAXIMUM - rank);
      pen.fill();
    }
    [pen.globalAlpha, pen.lineWidth] = [1, 1.6];
    pen.beginPath();
    follow(slices, MEDIAN);
    pen.stroke();
  }

  /** @param {{ left: number, top: number }} at */
  #nearest({ left, top }) {
    const distances = this.#chart.slices.map(({ step }) =>
      Math.abs(this.#hasBands ? this.#plot.left(step) - left : this.#plot.top(step) - top),
    );
    return distances.lastIndexOf(Math.min(...distances));
  }

  /**
   * @param {number} index
   * @param {number} [left] Which bin to explain; by default, the tallest.
   */
  #choose(index, left) {
    if (index !== this.#chosen) {
      this.#chosen = index;
      this.#show();
    }
    const slice = this.#chart.slices[index];
    if (!slice) return this.#plot.point([]);
    const { step, counts, percentiles, total, time } = slice;
    const shown = [percentiles[MAXIMUM], percentiles[MEDIAN], percentiles[0]];
    const [maximum, median, minimum] = distinctLabels(shown, 4);
    const figures = [
      ["Step", count(step)],
      ["Maximum", maximum],
      ["Median", median],
      ["Minimum", minimum],
      ["Values", count(total)],
    ];
    let spot = { left: this.#plot.left(step), top: this.#plot.top(percentiles[MEDIAN]) };
    if (!this.#hasBands) {
      const under = Math.floor(((left ?? 0) / this.#plot.width) * counts.length);
      const bin =
        left === undefined
          ? counts.indexOf(Math.max(...counts))
          : Math.max(0, Math.min(under, counts.length - 1));
      const [from, to] = this.#chart.edges.slice(bin);
      figures.push([
        distinctLabels([from, to], 3).join(" to "),
        `≈ ${numberLabel(Number(counts[bin].toPrecision(3)))}`,
      ]);
      spot = this.#ridge(slice)[bin];
    }
    const rows = figures.map(([name, value]) => html`<tr><th>${name}</th><td>${value}</td></tr>`);
    const content = html`<table>${rows}</table><p>${momentLabel(Number(time))}</p>`;
    this.#plot.point([{ ...spot, variable: "--text" }], content);
  }
}
