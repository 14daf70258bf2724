// Keeps the visitor's open files with the page's entry in the tab's history, so that they are
// there again after Back or a reload. Only references are kept: no file is copied or stored.
//
// They are kept in two ways. `history.state` holds files across a reload, and in Firefox across
// Back too. After Back, Chromium has lost that state, but fills in the page's inputs again.
import { element } from "./page.js";

/** @typedef {{ files: File[], note: object }} Kept The note is anything that JSON can hold. */

/** The state is written again at every step through a file, which more would make slow. */
const MOST_FILES = 5000;

const filesInput = Object.assign(element("input", ""), {
  type: "file",
  name: "kept-files",
  multiple: true,
});
const noteInput = Object.assign(element("input", ""), { name: "kept-note" });
document.head.append(filesInput, noteInput);

/** @param {Kept | null} wanted Null forgets what was kept. */
export function keep(wanted) {
  const kept = wanted && wanted.files.length <= MOST_FILES ? wanted : null;
  const list = new DataTransfer();
  for (const file of kept?.files ?? []) list.items.add(file);
  filesInput.files = list.files;
  noteInput.value = kept ? JSON.stringify({ count: kept.files.length, note: kept.note }) : "";
  try {
    history.replaceState(kept, "");
  } catch {
    // Browsers refuse when a held key asks too often. The next change catches up.
  }
}

/** @returns {Promise<Kept | null>} What an earlier visit to this history entry kept. */
export async function recall() {
  if (history.state?.files) return history.state;
  const [visit] = /** @type {PerformanceNavigationTiming[]} */ (
    performance.getEntriesByType("navigation")
  );
  if (visit?.type !== "back_forward") return null;
  // Inputs are filled in only once the page has loaded.
  await new Promise((resolve) => addEventListener("pageshow", () => setTimeout(resolve)));
  if (!noteInput.value) return null;
  const { count, note } = JSON.parse(noteInput.value);
  const files = [...(filesInput.files ?? [])];
  return files.length === count ? { files, note } : null;
}
