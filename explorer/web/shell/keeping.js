/** The user's own files, in the form in which the page keeps them across Back and a reload. */

import { fromText } from "./intake.js";

/** @import { Origin, Position } from "./address.js" */
/** @import { NamedFile } from "./intake.js" */

/**
 * @typedef {object} Visit How the files were being looked at.
 * @property {Origin} origin
 * @property {string[]} [page]
 * @property {Position} [position]
 * @property {boolean} coversPage The explorer was lying over some other page.
 * @property {string} pasted
 */

/** @typedef {{ files: File[], note: Visit & { names: string[] } }} Kept */

/**
 * Null for a sample or a link's bytes, which are in the address already.
 * @param {NamedFile[]} given
 * @param {Visit} visit
 * @returns {Kept | null}
 */
export function pack(given, visit) {
  if (!given.length || visit.origin.sample !== undefined || visit.origin.hex !== undefined)
    return null;
  const files = given.flatMap(({ blob }) => (blob instanceof File ? [blob] : []));
  const pasted = files.length ? "" : visit.pasted;
  return { files, note: { ...visit, pasted, names: given.map(({ name }) => name) } };
}

/**
 * @param {Kept} kept
 * @returns {NamedFile[]}
 */
export function unpack({ files, note }) {
  if (!files.length) return fromText(note.pasted);
  return files.map((blob, index) => ({ name: note.names[index], blob }));
}
