/** Painting runs as lines, with their restarts and NaNs. */

/** @import { Line } from "../payloads/charts.js" */
/** @import { Plot } from "./plot.js" */
/** @import { Settings } from "./settings.js" */

const RAW_OPACITY = 0.25;
const SUPERSEDED_OPACITY = 0.45;
const PIXELS_PER_DOT = 14;
/** Pixels of rise and fall to each pixel across. */
const NOISY = 12;

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {Plot} plot
 * @param {Line[]} lines
 * @param {Settings} settings
 */
export function paintLines(pen, plot, lines, settings) {
  const dress = (/** @type {Line} */ line) => {
    const { variable, dash } = settings.look(line.run);
    pen.strokeStyle = pen.fillStyle = plot.colour(variable);
    pen.setLineDash(dash);
  };
  for (const line of settings.smoothing ? lines : []) {
    dress(line);
    paintTrace(pen, plot, line, line.points.y, RAW_OPACITY);
  }
  for (const line of lines) {
    dress(line);
    paintTrace(pen, plot, line, line.points.smoothed, 1);
  }
  for (const line of lines) {
    dress(line);
    paintMarks(pen, plot, line);
  }
}

/**
 * NaN and +∞ sit on the top edge, and −∞ on the bottom one.
 * @param {Plot} plot
 * @param {number} value
 */
export function topOf(plot, value) {
  if (Number.isFinite(value)) return plot.top(value);
  return value < 0 ? plot.height - 3 : 3;
}

/**
 * The line breaks at each restart, and is fainter where a later stretch covers the same steps.
 * @param {CanvasRenderingContext2D} pen
 * @param {Plot} plot
 * @param {Line} line
 * @param {Float64Array} values
 * @param {number} opacity
 */
function paintTrace(pen, plot, line, values, opacity) {
  const { x, step, restarts } = line.points;
  const inSight = x.filter((at) => plot.left(at) >= 0 && plot.left(at) <= plot.width).length;
  const isSparse = inSight * PIXELS_PER_DOT < plot.width;
  // A line that is mostly noise is far quicker to draw as a solid hairline, and blurs less.
  const rise = (/** @type {number} */ i) => Math.abs(plot.top(values[i]) - plot.top(values[i - 1]));
  let travel = 0;
  for (let i = 1; i < values.length; i += 1) travel += Math.min(rise(i), plot.height);
  const isNoisy = !isSparse && travel > NOISY * plot.width;
  pen.lineWidth = isNoisy ? 1 / devicePixelRatio : 1.6;
  if (isNoisy) pen.setLineDash([]);

  /** @type {(first: number, end: number, strength: number) => void} */
  const stroke = (first, end, strength) => {
    pen.globalAlpha = opacity * strength;
    pen.beginPath();
    for (let i = first; i < end; i += 1) pen.lineTo(plot.left(x[i]), plot.top(values[i]));
    pen.stroke();
    if (!isSparse && end - first > 1) return;
    pen.beginPath();
    for (let i = first; i < end; i += 1) {
      pen.moveTo(plot.left(x[i]), plot.top(values[i]));
      pen.arc(plot.left(x[i]), plot.top(values[i]), x.length > 1 ? 2.2 : 3.5, 0, 2 * Math.PI);
    }
    pen.fill();
  };

  // The stretches between restarts, from the last to the first.
  let resumed = Number.POSITIVE_INFINITY;
  for (let end = x.length; end > 0; ) {
    const first = restarts.indexOf(restarts[end - 1]);
    let kept = end;
    while (line.restarts.length && kept > first && step[kept - 1] >= resumed) kept -= 1;
    if (kept < end) stroke(Math.max(first, kept - 1), end, SUPERSEDED_OPACITY);
    stroke(first, kept, 1);
    resumed = Math.min(resumed, step[first]);
    end = first;
  }
  pen.globalAlpha = 1;
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {Plot} plot
 * @param {Line} line
 */
function paintMarks(pen, plot, { restarts, notFinite }) {
  pen.lineWidth = 1;
  pen.setLineDash([3, 3]);
  pen.beginPath();
  for (const x of restarts) {
    pen.moveTo(plot.left(x), 0);
    pen.lineTo(plot.left(x), plot.height);
  }
  pen.stroke();
  pen.beginPath();
  notFinite.x.forEach((x, i) => {
    const [left, top] = [plot.left(x), topOf(plot, notFinite.y[i])];
    pen.moveTo(left, top - 5);
    pen.lineTo(left + 5, top + 4);
    pen.lineTo(left - 5, top + 4);
  });
  pen.fill();
}
