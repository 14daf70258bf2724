/** Dropping and pasting files onto the explorer. */

/**
 * @param {HTMLElement} explorer Has `data-dropping` while files are held over the page.
 * @param {HTMLElement} area
 * @param {(transfer: DataTransfer) => void} open
 */
export function acceptDrops(explorer, area, open) {
  let depth = 0;
  /** @type {(type: "dragenter" | "dragleave" | "dragover" | "drop", act: (transfer: DataTransfer) => void) => void} */
  const on = (type, act) =>
    area.addEventListener(type, (event) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      act(event.dataTransfer);
      explorer.toggleAttribute("data-dropping", depth > 0);
    });

  // Moving between children enters one before it leaves the other.
  on("dragenter", () => (depth += 1));
  on("dragleave", () => (depth = Math.max(0, depth - 1)));
  on("dragover", (transfer) => (transfer.dropEffect = "copy"));
  on("drop", (transfer) => {
    depth = 0;
    open(transfer);
  });
}

/**
 * Only on the welcome screen, so that a stray paste does not take the user from a document.
 * @param {HTMLElement} explorer
 * @param {(transfer: DataTransfer) => void} open
 */
export function acceptPastes(explorer, open) {
  document.addEventListener("paste", ({ target, clipboardData }) => {
    const typing = target instanceof Element && target.closest("input, textarea");
    const waiting = explorer.querySelector(".welcome")?.checkVisibility();
    if (waiting && !typing && clipboardData) open(clipboardData);
  });
}
