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

/** Search's script lies among the theme's, and cannot be had from a theme that has replaced it. */
export function keepSearchWorking() {
  setTimeout(() => import("./search-index.js").catch(() => {}), STAYING_MS);
}
