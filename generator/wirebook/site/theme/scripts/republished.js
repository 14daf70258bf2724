// Keeps a page working when the site has been published again since the page was loaded. The
// addresses of assets carry digests, so those that the page was given may be gone.
import { absolute, site } from "./page.js";

/** A page that has been open for so long may be left open for days. */
const STAYING_MS = 15_000;

/** Takes up the addresses that the site has now, and says whether any has changed. */
export async function refreshAddresses() {
  const before = JSON.stringify(site);
  try {
    // Every page has them, and every site has this page.
    const response = await fetch(absolute("explorer/"), { cache: "no-cache" });
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    Object.assign(site, JSON.parse(page.getElementById("site_data-json")?.textContent ?? "{}"));
  } catch {
    // Without a connection, the old addresses are the ones that the browser may have kept.
  }
  return JSON.stringify(site) !== before;
}

/** When the search box says that its index did not load, it is tried again at its new address. */
export function keepSearchWorking() {
  // This script lies among the theme's, and cannot be had from a theme that has replaced it.
  setTimeout(() => import("./search-index.js").catch(() => {}), STAYING_MS);
  const input = document.querySelector(".site-search input");
  const status = document.querySelector(".site-search [role=status]");
  if (!input || !status) return;
  const retry = async () => {
    const hasFailed = status.textContent?.includes("did not load");
    if (hasFailed && (await refreshAddresses())) input.dispatchEvent(new Event("input"));
  };
  new MutationObserver(retry).observe(status, { childList: true });
}
