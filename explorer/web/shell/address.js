/**
 * The explorer page's address, after the `#`: what is open (`sample`, `hex`, `url` or `open`, then
 * `item`, `layers` and `as`), and where the user is in it (`tab`, `file`, `at`).
 */

/** @import { Place } from "../payloads/remote.js" */
/** @typedef {{ item?: string, layers?: string, as?: string }} Choices */
/**
 * @typedef {object} Named The files that an address stands for.
 * @property {string} [sample]
 * @property {string} [hex]
 * @property {string} [name] Of the file that `hex` spells.
 * @property {string} [with] A second such file.
 * @property {string} [url] One of the site's own files, or a folder of them.
 * @property {string} [open] Which of the paths that `wirebook open` was given, from 1.
 * @property {string} [against] Another of those, to compare it with.
 */
/** @typedef {Named & Choices} Origin */
/** @typedef {{ tab: string | null, file: string | null, place: Place | null }} Position */

/** @returns {{ origin: Origin, position: Position }} */
export function readAddress() {
  const values = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  const { sample, hex, name, url, open, against, item, layers, as, tab, file, at } = values;
  const range = /^(\d+)-(\d+)$/.exec(at ?? "");
  const place = range && file ? { file, start: Number(range[1]), end: Number(range[2]) } : null;
  return {
    origin: { sample, hex, name, with: values.with, url, open, against, item, layers, as },
    position: { tab: tab ?? null, file: file ?? null, place },
  };
}

/**
 * What tells apart the files that addresses stand for; undefined if the user chose the files.
 * @param {Origin} origin
 */
export function addressed({ sample, hex, url, open }) {
  const ways = [sample, hex, url, open];
  return ways.some((way) => way !== undefined) ? ways : undefined;
}

/**
 * @param {Origin} origin
 * @param {Position} [position]
 */
export function writeAddress(origin, position) {
  const { tab, file, place } = position ?? {};
  const values = { ...origin, tab, file, at: place && `${place.start}-${place.end}` };
  const pairs = /** @type {string[][]} */ (Object.entries(values).filter(([, value]) => value));
  const address = new URL(location.href);
  address.hash = new URLSearchParams(pairs).toString();
  // To the browser even this is a navigation, and takes it several milliseconds.
  if (address.href === location.href) return;
  try {
    history.replaceState(history.state, "", address);
  } catch {
    // Browsers refuse when a held key asks too often. The next change catches up.
  }
}
