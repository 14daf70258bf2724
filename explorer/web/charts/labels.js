/** Names, numbers and times, short enough for an axis or a tooltip. */

const PREFIXES = ["", "k", "M", "G", "T"];
const SECONDS_IN_FEBRUARY = 28 * 86_400;
const DAY = new Intl.DateTimeFormat(undefined, { day: "numeric", month: "short" });
const MONTH = new Intl.DateTimeFormat(undefined, { month: "short", year: "numeric" });
const NATURAL_ORDER = new Intl.Collator("en", { numeric: true });
const MOMENT = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "medium" });

/** Orders `layer_2` before `layer_10`. */
export const compareNames = NATURAL_ORDER.compare;

/**
 * @param {number} value
 * @param {number} [digits]
 */
export function numberLabel(value, digits = 5) {
  if (!Number.isFinite(value)) return String(value).replace("Infinity", "∞");
  const rounded = Number(value.toPrecision(digits));
  const size = Math.abs(rounded);
  const isExtreme = size >= 1e7 || (size > 0 && size < 1e-4);
  return isExtreme ? rounded.toExponential().replace("e+", "e") : String(rounded);
}

/**
 * Labels for an axis's round values: `20k`, `1.5M`, `0.25`, `1e-6`.
 * @param {number[]} ticks
 */
export function tickLabels(ticks) {
  return ticks.map((tick) => {
    const power = Math.floor(Math.log10(Math.abs(tick)) / 3);
    if (!(power > 0 && power < PREFIXES.length)) return numberLabel(tick, 12);
    const short = `${numberLabel(tick / 1000 ** power, 12)}${PREFIXES[power]}`;
    // From millions up, a prefix is easier to read even if it takes one more character.
    const slack = power > 1 ? 1 : 0;
    return short.length <= String(tick).length + slack ? short : String(tick);
  });
}

/**
 * Times of day, with the date in place of midnight.
 * @param {number[]} ticks Seconds since 1970.
 */
export function clockLabels(ticks) {
  const stride = ticks[1] - ticks[0];
  return ticks.map((tick) => {
    const date = new Date(tick * 1000);
    const time = date.toTimeString().slice(0, 8);
    if (stride < 1) return `${time.slice(3)}.${String(date.getMilliseconds()).padStart(3, "0")}`;
    if (time !== "00:00:00") return stride < 60 ? time : time.slice(0, 5);
    return (stride < SECONDS_IN_FEBRUARY ? DAY : MONTH).format(date);
  });
}

/**
 * The largest unit that a length of time has at least two of.
 * @param {number} seconds
 * @returns {[number, string]}
 */
export function timeUnit(seconds) {
  if (seconds >= 172_800) return [86_400, "d"];
  if (seconds >= 7200) return [3600, "h"];
  return seconds >= 120 ? [60, "min"] : [1, "s"];
}

/**
 * In the reader's own time zone.
 * @param {number} seconds Since 1970.
 */
export function momentLabel(seconds) {
  const date = new Date(seconds * 1000);
  return Number.isNaN(date.getTime()) ? "" : MOMENT.format(date);
}
