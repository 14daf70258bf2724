/**
 * The frame of a chart. uPlot gives the axes, the cursor and dragging; the content is painted by
 * the caller, because runs share no x values and a restarted line doubles back on itself.
 */

import { box } from "../dom.js";
import { render } from "../vendor/lit-html.js";
import uPlot from "../vendor/uplot.js";
import { axesOf } from "./axes.js";

/** @import { Context } from "../context.js" */
/** @import { Scale } from "./scale.js" */

/**
 * @typedef {object} Frame
 * @property {[number, number]} x
 * @property {"number" | "step" | "relative" | "clock"} xKind
 * @property {Scale} y
 * @property {number[]} [yTicks] In place of round values.
 */

/**
 * @typedef {object} Handlers
 * @property {(pen: CanvasRenderingContext2D) => void} paint In CSS pixels of the plotting area.
 * @property {(at: { left: number, top: number } | null) => void} hover
 * @property {() => void} pick A click or Enter.
 * @property {(event: KeyboardEvent) => boolean} key Whether it was used.
 * @property {(x: [number, number] | null, y: [number, number] | null) => void} [zoom]
 * @property {() => void} resized
 */

const LATEST_DATE = 1e11;
const SHORTEST_DRAG = 6;
const THINNEST_BOX = 24;
const SHORTEST_WITH_TIP_INSIDE = 260;
const TIP_GAP = 14;

export class Plot {
  element = box("chart-plot");
  #tip = box("chart-tip");
  #dots = box("chart-dots");
  #handlers;
  /** @type {uPlot | null} */
  #plot = null;
  /** @type {Frame | null} */
  #frame = null;
  #width = 0;
  #height = 0;

  /**
   * @param {Context} context
   * @param {string} label
   * @param {Handlers} handlers
   */
  constructor(context, label, handlers) {
    const { element } = this;
    this.#handlers = handlers;
    Object.assign(element, { tabIndex: 0, role: "application" });
    element.ariaLabel = `${label}. Arrow keys move along it, and Enter selects the bytes.`;
    Object.assign(this.#tip, { hidden: true, role: "status" });
    element.append(this.#tip);
    element.addEventListener("keydown", (event) => this.#pressed(event));
    element.addEventListener("blur", () => {
      if (!element.matches(":hover")) handlers.hover(null);
    });
    const observer = new ResizeObserver(() => this.#resized());
    observer.observe(element);
    context.on("theme", () => this.#draw());
    context.signal.addEventListener("abort", () => {
      observer.disconnect();
      this.#plot?.destroy();
      this.#plot = this.#frame = null;
    });
  }

  /** Of the plotting area, in CSS pixels, as is `height`. */
  get width() {
    return this.#width;
  }

  get height() {
    return this.#height;
  }

  /** @param {Frame} frame */
  show(frame) {
    if (frame.xKind !== this.#frame?.xKind) {
      this.#plot?.destroy();
      this.#plot = null;
    }
    this.#frame = frame;
    this.#draw();
  }

  /** @param {number} x */
  left(x) {
    const [low, high] = this.#frame?.x ?? [0, 1];
    return bounded((x - low) / (high - low)) * this.#width;
  }

  /** @param {number} y */
  top(y) {
    return (1 - bounded(this.#frame?.y.share(y) ?? 0)) * this.#height;
  }

  /** @param {string} variable One of the theme's. */
  colour(variable) {
    return getComputedStyle(this.element).getPropertyValue(variable).trim();
  }

  /**
   * Mark some spots and explain them; or, with none, stop.
   * @param {{ left: number, top: number, variable: string }[]} spots
   * @param {unknown} [content]
   */
  point(spots, content) {
    this.#dots.replaceChildren(
      ...spots.map(({ left, top, variable }) => {
        const dot = box("chart-dot");
        dot.style.cssText = `left: ${left}px; top: ${top}px; background: var(${variable})`;
        return dot;
      }),
    );
    this.#tip.hidden = !spots.length;
    if (!spots.length) return;
    render(content, this.#tip);
    this.#placeTip(spots[0].left + (this.#plot?.over.offsetLeft ?? 0));
  }

  /**
   * Beside the spot in a large chart. It would hide much of a small one, so it goes under or over.
   * @param {number} anchor
   */
  #placeTip(anchor) {
    const { offsetWidth: width, offsetHeight: height, style } = this.#tip;
    const area = this.element.getBoundingClientRect();
    if (area.height >= SHORTEST_WITH_TIP_INSIDE && area.width > 2 * (width + TIP_GAP)) {
      const isAfter = anchor + TIP_GAP + width <= area.width;
      style.translate = `${isAfter ? anchor + TIP_GAP : anchor - TIP_GAP - width}px ${TIP_GAP}px`;
    } else {
      const left = Math.max(0, Math.min(anchor - width / 2, area.width - width));
      style.translate = `${left}px ${area.bottom + height <= innerHeight ? area.height : -height}px`;
    }
  }

  #resized() {
    this.#draw();
    if (this.element.clientWidth) this.#handlers.resized();
  }

  #draw() {
    const size = { width: this.element.clientWidth, height: this.element.clientHeight };
    const frame = this.#frame;
    if (!frame || !size.width || !size.height) return;
    this.#plot ??= this.#create(size, frame);
    const plot = this.#plot;
    plot.batch(() => {
      plot.setSize(size);
      plot.setScale("x", { min: frame.x[0], max: frame.x[1] });
    });
  }

  /**
   * @param {{ width: number, height: number }} size
   * @param {Frame} frame
   */
  #create(size, frame) {
    const { x, xKind } = frame;
    const zooms = Boolean(this.#handlers.zoom);
    const isClock = xKind === "clock" && x[0] >= 0 && x[1] < LATEST_DATE;
    /** @type {uPlot.Options} */
    const options = {
      ...size,
      padding: [10, 16, 0, 0],
      tzDate: (seconds) => uPlot.tzDate(new Date(seconds * 1000), "Etc/UTC"),
      legend: { show: false },
      series: [{}, { paths: () => null, points: { show: false } }],
      scales: { x: { time: isClock, range: () => this.#frame?.x ?? x }, y: { range: [0, 1] } },
      axes: axesOf(this, () => this.#frame ?? frame, isClock),
      cursor: {
        x: false,
        y: false,
        points: { show: false },
        drag: { x: zooms, y: zooms, setScale: false, uni: THINNEST_BOX, dist: SHORTEST_DRAG },
        bind: { dblclick: () => null },
      },
      hooks: { draw: [(plot) => this.#paint(plot)], setSelect: [(plot) => this.#dragged(plot)] },
    };
    const plot = new uPlot(options, [x, [0, 1]], this.element);
    plot.over.append(this.#dots);
    const hover = (/** @type {MouseEvent} */ { offsetX, offsetY }) =>
      this.#handlers.hover({ left: offsetX, top: offsetY });
    plot.over.addEventListener("pointermove", hover);
    plot.over.addEventListener("pointerleave", () => this.#handlers.hover(null));
    plot.over.addEventListener("dblclick", () => this.#handlers.zoom?.(null, null));
    plot.over.addEventListener("click", (event) => {
      // A click's position is rounded, so it could lie nearer to another point than the tip's.
      if (this.#tip.hidden) hover(event);
      if (event.detail < 2) this.#handlers.pick();
    });
    return plot;
  }

  /** @param {uPlot} plot */
  #paint({ ctx, bbox }) {
    const ratio = uPlot.pxRatio;
    [this.#width, this.#height] = [bbox.width / ratio, bbox.height / ratio];
    ctx.save();
    ctx.translate(bbox.left, bbox.top);
    ctx.scale(ratio, ratio);
    ctx.beginPath();
    ctx.rect(-4, -4, this.#width + 8, this.#height + 8);
    ctx.clip();
    ctx.lineJoin = "round";
    this.#handlers.paint(ctx);
    ctx.restore();
  }

  /** @param {uPlot} plot */
  #dragged(plot) {
    const { left, top, width, height } = plot.select;
    const y = this.#frame?.y;
    if (!y || !width || !height) return;
    plot.setSelect({ left: 0, top: 0, width: 0, height: 0 }, false);
    const value = (/** @type {number} */ pixel) => y.value(1 - pixel / this.#height);
    this.#handlers.zoom?.(
      [plot.posToVal(left, "x"), plot.posToVal(left + width, "x")],
      height < this.#height - 1 ? [value(top + height), value(top)] : null,
    );
  }

  /** @param {KeyboardEvent} event */
  #pressed(event) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.key === "Enter") this.#handlers.pick();
    else if (!this.#handlers.key(event)) return;
    event.preventDefault();
  }
}

/**
 * A canvas drops a line whose far end is too far away.
 * @param {number} share
 */
function bounded(share) {
  return Math.max(-1e4, Math.min(share, 1e4));
}

/**
 * Where an arrow, Home or End moves among `count` things, or null for any other key.
 * @param {KeyboardEvent} event
 * @param {number} index Negative before the first move.
 * @param {number} count
 */
export function indexAfterKey({ key, shiftKey }, index, count) {
  const stride = shiftKey ? Math.ceil(count / 20) : 1;
  /** @type {Record<string, number | undefined>} */
  const targets = { ArrowLeft: index - stride, ArrowRight: index + stride, Home: 0, End: count };
  const target = targets[key];
  return target === undefined ? null : Math.max(0, Math.min(target, count - 1));
}
