// Keeping most of a large folder's files from the worker until the first view is drawn.
//
// To pass a file on, the browser first asks the disk for its size, and the page stands still
// meanwhile. The parser needs only the names of shards and runs, but for the first few.

/** @import { NamedFile, OfferedFile } from "./protocol.js" */

/** The message with which the parser refuses a request that needs such a file. */
export const WITHHELD = "withheld";
/** Passing on no more files than this takes no time that would be noticed. */
export const FEW_FILES = 64;
const FIRST_OF_A_KIND = 2;

/**
 * Every name, but of those that differ only in their folders and numbers, only the first files.
 * @param {NamedFile[]} files
 * @returns {OfferedFile[]}
 */
export function sparingly(files) {
  if (files.length <= FEW_FILES) return files;
  /** @type {Map<string, number>} */
  const counts = new Map();
  const given = new Set();
  for (const name of files.map((file) => file.name).sort()) {
    const kind = name.slice(name.lastIndexOf("/") + 1).replace(/\d+/g, "#");
    const earlier = counts.get(kind) ?? 0;
    counts.set(kind, earlier + 1);
    if (earlier < FIRST_OF_A_KIND) given.add(name);
  }
  return files.map(({ name, blob }) => ({ name, blob: given.has(name) ? blob : undefined }));
}
