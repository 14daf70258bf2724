/** The open documents, in the form in which the page keeps them across Back and a reload. */

import { fromText } from "./intake.js";

/** @import { Request } from "./slot.js" */

/**
 * @typedef {object} Visit How the documents were being looked at.
 * @property {number} shown The index of the one in sight, or -1.
 * @property {boolean} coversPage The explorer was lying over some other page.
 * @property {string} pasted
 */

/** @typedef {Omit<Request, "files"> & { names: string[] }} Note */
/** @typedef {{ files: File[], note: Visit & { documents: Note[] } }} Kept */

/**
 * Null if nothing is open. The files of a sample or a link are left out, to be had again.
 * @param {Request[]} requests
 * @param {Visit} visit
 * @returns {Kept | null}
 */
export function pack(requests, visit) {
  if (!requests.length) return null;
  const blobs = requests.flatMap(({ files }) => files.map(({ blob }) => blob));
  const documents = requests.map(({ files, ...rest }) => {
    const own = files.filter(({ blob }) => blob instanceof File || rest.text !== undefined);
    return { ...rest, names: own.map(({ name }) => name) };
  });
  return { files: blobs.filter((blob) => blob instanceof File), note: { ...visit, documents } };
}

/**
 * @param {Kept} kept
 * @returns {Request[]}
 */
export function unpack({ files, note }) {
  let taken = 0;
  return note.documents.map(({ names, ...rest }) => ({
    ...rest,
    files:
      rest.text === undefined
        ? names.map((name) => ({ name, blob: files[taken++] }))
        : fromText(names[0], rest.text),
  }));
}
