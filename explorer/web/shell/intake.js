/** Turns whatever the user hands over into named files. Nothing here reads their contents. */

import { addressed } from "./address.js";

/** @import { Sample } from "../main.js" */
/** @import { Request } from "./slot.js" */
/** @typedef {import("../runtime/protocol.js").NamedFile} NamedFile */

/**
 * @param {Iterable<File>} files From an input; those of a folder keep their paths.
 * @returns {NamedFile[]}
 */
export function fromList(files) {
  return [...files].map((file) => ({ name: file.webkitRelativePath || file.name, blob: file }));
}

/**
 * The parser takes names as relative to what was opened, so a lone folder's own name is set apart.
 * @param {NamedFile[]} files
 * @returns {{ folder: string, files: NamedFile[] }}
 */
export function withinFolder(files) {
  const folder = files[0]?.name.match(/^[^/]+\//)?.[0] ?? "";
  if (!files.every(({ name }) => name.startsWith(folder))) return { folder: "", files };
  return {
    folder,
    files: files.map(({ name, blob }) => ({ name: name.slice(folder.length), blob })),
  };
}

/**
 * A drop's files and folders, which can only be had while its event lasts.
 * @param {DataTransfer} transfer
 */
export function entriesOf(transfer) {
  return [...transfer.items].map((item) => item.webkitGetAsEntry() ?? item.getAsFile());
}

/**
 * @param {(FileSystemEntry | File | null)[]} entries
 * @returns {Promise<NamedFile[]>}
 */
export async function fromEntries(entries) {
  const found = await Promise.all(entries.map(filesIn));
  return found.flat();
}

/**
 * @param {FileSystemEntry | File | null} entry
 * @returns {Promise<NamedFile[]>}
 */
async function filesIn(entry) {
  if (!entry) return [];
  if (entry instanceof File) return fromList([entry]);
  if (entry.isDirectory)
    return fromEntries(await childrenOf(/** @type {FileSystemDirectoryEntry} */ (entry)));
  const name = entry.fullPath.replace(/^\//, "");
  return new Promise((resolve, reject) =>
    /** @type {FileSystemFileEntry} */ (entry).file(
      (blob) => resolve([{ name, blob }]),
      (error) => reject(new Error(`Could not read ${name}. ${error.message}`)),
    ),
  );
}

/** @param {FileSystemDirectoryEntry} folder */
async function childrenOf(folder) {
  const reader = folder.createReader();
  const children = [];
  for (;;) {
    // Each call gives only the next batch.
    /** @type {FileSystemEntry[]} */
    const batch = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    if (!batch.length) return children;
    children.push(...batch);
  }
}

/**
 * @param {string} name
 * @param {string} text
 * @returns {NamedFile[]}
 */
export function fromText(name, text) {
  return [{ name, blob: new Blob([text]) }];
}

/**
 * Whether both are the same sample, link, text or unchanged files, however they are read.
 * @param {Request} one
 * @param {Request} other
 */
export function isSameInput(one, other) {
  /** @param {Request} request */
  const identity = ({ files, text, origin }) =>
    JSON.stringify([
      addressed(origin) ??
        files.map(({ name, blob }) => [name, blob.size, blob instanceof File && blob.lastModified]),
      text,
    ]);
  // The browser must ask the disk for each size.
  const haveFiles = one.files.length && other.files.length;
  if (haveFiles && one.files.length !== other.files.length) return false;
  return identity(one) === identity(other);
}

/**
 * The file in a link, and any companion, which is written `NAME:HEX`.
 * @param {import("./address.js").Origin} origin
 * @returns {NamedFile[]}
 */
export function fromLink({ hex = "", name = "Example", with: companion }) {
  const [otherName, otherHex = ""] = companion?.split(":") ?? [];
  return [fromHex(name, hex), ...(otherName ? [fromHex(otherName, otherHex)] : [])];
}

/**
 * @param {string} name
 * @param {string} hex
 */
function fromHex(name, hex) {
  const digits = hex.replace(/\s/g, "");
  if (!/^([\da-f]{2})*$/i.test(digits))
    throw new Error("The bytes in this link are not pairs of hex digits.");
  const bytes = Uint8Array.from(digits.match(/../g) ?? [], (pair) => Number.parseInt(pair, 16));
  return { name, blob: new Blob([bytes]) };
}

/**
 * @param {Sample | undefined} sample
 * @returns {Promise<NamedFile[]>}
 */
export async function fromSample(sample) {
  if (!sample) throw new Error("This site has no sample of that name.");
  return Promise.all(
    sample.files.map(async ({ name, url }) => {
      const response = await fetch(url).catch(() => null);
      if (!response?.ok)
        throw new Error(`Could not load the sample ${name}. Check the connection.`);
      return { name, blob: await response.blob() };
    }),
  );
}
