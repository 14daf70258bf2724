/**
 * A plot's axes. They choose their own ticks, and uPlot's y merely runs from 0 to 1, because left to
 * itself it draws no axis for the 1e30 of a diverged loss.
 */

import { clockLabels, tickLabels, timeUnit } from "./labels.js";
import { roundValues } from "./scale.js";

/** @import { Frame, Plot } from "./plot.js" */

const CHARACTER_WIDTH = 6.4;
const X_SPACING = 80;
const Y_SPACING = 40;

/**
 * @param {Plot} plot
 * @param {() => Frame} frame
 * @param {boolean} isClock Whether x is a date, whose ticks uPlot does choose.
 * @returns {uPlot.Axis[]}
 */
export function axesOf(plot, frame, isClock) {
  const style = {
    font: `11px ${plot.colour("--font")}`,
    stroke: () => plot.colour("--text-muted"),
    grid: { stroke: () => plot.colour("--chart-grid"), width: 1 },
    ticks: { show: false },
  };
  /** @type {uPlot.Axis} */
  const x = isClock ? { values: (_, ticks) => clockLabels(ticks) } : numbersAcross(frame);
  return [
    { ...style, size: 24, space: X_SPACING, ...x },
    { ...style, gap: 6, ...valuesUp(plot, frame) },
  ];
}

/**
 * @param {() => Frame} frame
 * @returns {uPlot.Axis}
 */
function numbersAcross(frame) {
  /** @type {() => [number, string]} */
  const unit = () => (frame().xKind === "relative" ? timeUnit(frame().x[1]) : [1, ""]);
  return {
    // Never used, but uPlot hides an axis unless one of these is wide enough for it.
    incrs: [1, 1e8, 1e16, 1e32],
    splits: ({ width }, _, low, high) => {
      const [size] = unit();
      const finest = frame().xKind === "step" ? 1 : 0;
      const ticksEvery = (/** @type {number} */ pixels) =>
        roundValues(low / size, high / size, Math.max(2, width / pixels), finest);
      const needed = 1.8 * widthOf(tickLabels(ticksEvery(X_SPACING)));
      return ticksEvery(Math.max(X_SPACING, needed)).map((tick) => tick * size);
    },
    values: (_, ticks) => {
      const [size, name] = unit();
      return tickLabels(ticks.map((tick) => tick / size)).map((text) => `${text} ${name}`.trim());
    },
  };
}

/**
 * @param {Plot} plot
 * @param {() => Frame} frame
 * @returns {uPlot.Axis}
 */
function valuesUp(plot, frame) {
  const ticks = () => frame().yTicks ?? frame().y.ticks(plot.element.clientHeight / Y_SPACING);
  return {
    splits: () => ticks().map((tick) => frame().y.share(tick)),
    values: () => tickLabels(ticks()),
    size: (_, labels) => 16 + widthOf(labels ?? []),
  };
}

/** @param {string[]} labels */
function widthOf(labels) {
  return CHARACTER_WIDTH * Math.max(4, ...labels.map((label) => label.length));
}
