/** Names, numbers and times, short enough for an axis or a tooltip. */

const PREFIXES = ["", "k", "M", "G", "T"];
const SECONDS_IN_FEBRUARY = 28 * 86_400;
const EXACT_DIGITS = 15;
const SINGLE_DIGITS = [6, 7, 8, 9];
const DAY = new Intl.DateTimeFormat("en", { day: "numeric", month: "short", timeZone: "UTC" });
const MONTH = new Intl.DateTimeFormat("en", { month: "short", year: "numeric", timeZone: "UTC" });
const NATURAL_ORDER = new Intl.Collator("en", { numeric: true });

/** Orders `layer_2` before `layer_10`. */
export const compareNames = NATURAL_ORDER.compare;

/**
 * Rounded, but never so that a fraction reads as a whole number or loses a digit before its point.
 * @param {number} value
 * @param {number} [digits]
 * @returns {string}
 */
export function numberLabel(value, digits = 5) {
  const rounded = Number(value.toPrecision(digits));
  const needsMore = Number.isInteger(rounded) && Math.abs(value) < 10 ** EXACT_DIGITS;
  return needsMore && digits < EXACT_DIGITS ? numberLabel(value, digits + 1) : spelt(rounded);
}

/**
 * A logged value with every digit that it has, as a float32 if it is one: 0.1, not 0.10000000149.
 * @param {number} value
 */
export function exactLabel(value) {
  if (Number.isSafeInteger(value)) return spelt(value);
  const shorter = SINGLE_DIGITS.map((digits) => Number(value.toPrecision(digits)));
  return spelt(shorter.find((candidate) => Math.fround(candidate) === value) ?? value);
}

/**
 * Labels with as many digits as it takes to tell the values apart.
 * @param {number[]} values
 * @param {number} digits
 * @returns {string[]}
 */
export function distinctLabels(values, digits) {
  const labels = values.map((value) => numberLabel(value, digits));
  const areAlike = new Set(labels).size < new Set(values).size;
  return areAlike ? distinctLabels(values, digits + 1) : labels;
}

/** @param {number} value */
function spelt(value) {
  if (!Number.isFinite(value)) return String(value).replace("Infinity", "∞");
  const size = Math.abs(value);
  const isExtreme = size >= 10 ** EXACT_DIGITS || (size > 0 && size < 1e-4);
  return isExtreme ? value.toExponential().replace("e+", "e") : String(value);
}

/**
 * Labels for an axis's round values: `20k`, `1.5M`, `0.25`, `1e-6`.
 * @param {number[]} ticks
 */
export function tickLabels(ticks) {
  const tickText = (/** @type {number} */ tick) => spelt(Number(tick.toPrecision(12)));
  return ticks.map((tick) => {
    const power = Math.floor(Math.log10(Math.abs(tick)) / 3);
    if (!(power > 0 && power < PREFIXES.length)) return tickText(tick);
    const short = `${tickText(tick / 1000 ** power)}${PREFIXES[power]}`;
    // From millions up, a prefix is easier to read even if it takes one more character.
    const slack = power > 1 ? 1 : 0;
    return short.length <= String(tick).length + slack ? short : String(tick);
  });
}

/**
 * Times of day in UTC, with the date in place of midnight.
 * @param {number[]} ticks Seconds since 1970.
 */
export function clockLabels(ticks) {
  const stride = ticks[1] - ticks[0];
  return ticks.map((tick) => {
    const date = new Date(tick * 1000);
    const time = date.toISOString().slice(11, 19);
    if (stride < 1) return `${time.slice(3)}.${String(date.getUTCMilliseconds()).padStart(3, "0")}`;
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
 * `2024-03-01 12:00:00 UTC`, as the tables have it.
 * @param {number} seconds Since 1970.
 */
export function momentLabel(seconds) {
  const date = new Date(seconds * 1000);
  if (Number.isNaN(date.getTime())) return "";
  return date
    .toISOString()
    .replace("T", " ")
    .replace(/\.\d+Z$/, " UTC");
}
