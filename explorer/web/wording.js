/** Numbers as people read them, to match what the parser writes. */

const GROUPED = new Intl.NumberFormat("en");
const UNITS = ["kB", "MB", "GB", "TB"];

/** @param {number | string} number Digits in a string are formatted exactly, however many. */
export function count(number) {
  return GROUPED.format(/** @type {number | Intl.StringNumericLiteral} */ (number));
}

/**
 * @param {number} number
 * @param {string} noun
 */
export function plural(number, noun) {
  return `${count(number)} ${noun}${number === 1 ? "" : "s"}`;
}

/** @param {number} bytes */
export function sizeText(bytes) {
  if (bytes < 1000) return plural(bytes, "byte");
  const power = Math.min(Math.floor(Math.log10(bytes / 0.9995) / 3), UNITS.length);
  return `${Number((bytes / 1000 ** power).toPrecision(3))} ${UNITS[power - 1]}`;
}

/** Each byte's two hex digits. */
export const HEX = Array.from({ length: 256 }, (_, byte) =>
  byte.toString(16).toUpperCase().padStart(2, "0"),
);

/** @param {Uint8Array} bytes */
export function hexText(bytes) {
  return Array.from(bytes, (byte) => HEX[byte]).join(" ");
}

/**
 * A whole number as typed: `1,024`, `1_024` or `0x400`. Null if it is not one.
 * @param {string} text
 */
export function parseWhole(text) {
  const digits = text.replace(/[\s,_]/g, "");
  return /^(\d+|0x[\da-f]+)$/i.test(digits) ? Number(digits) : null;
}
