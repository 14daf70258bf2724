// Every page reads without this. It adds search, dropping files and a few conveniences.
import { acceptDrops, fillExplorerPage, reopenOverPage } from "./launch.js";
import { absolute, element, fetchJson, site } from "./page.js";
import { keepSearchWorking } from "./republished.js";
import { enableSearch } from "./search.js";

/** `ref/#full.name` goes to that definition, wherever it is placed. */
async function followReference() {
  const status = /** @type {HTMLElement} */ (document.querySelector(".site-ref-status"));
  const name = location.hash.slice(1).replace(/^\./, "");
  if (!name) {
    status.textContent = "Put a definition's full name after the # in this address to go to it.";
    return;
  }
  status.textContent = `Looking for ${name}…`;
  try {
    /** @type {Map<string, string[]>} */
    const places = new Map(Object.entries(await fetchJson(site.names)));
    const dot = name.lastIndexOf(".");
    const owner = places.get(name.slice(0, Math.max(dot, 0)));
    const place = places.get(name) ?? (owner?.includes(name.slice(dot + 1), 1) ? owner : null);
    if (place) location.replace(`${absolute(encodeURI(place[0]))}#${name}`);
    else status.textContent = `Nothing in these schemas is named ${name}. Try the search box.`;
  } catch {
    status.textContent = "The list of definitions did not load. Reload the page to try again.";
  }
}

/** A method with a page of its own is also found at its anchor on its service's page. */
function followMovedMethod() {
  if (!location.hash || document.getElementById(location.hash.slice(1))) return;
  /** @type {NodeListOf<HTMLAnchorElement>} */
  const links = document.querySelectorAll(".methods td:first-child a");
  const moved = [...links].find((link) => link.hash === location.hash);
  if (moved) location.replace(moved.href);
}

/** Marks, in the page's contents, the section being read. */
function trackContents() {
  const links = [...document.querySelectorAll(".site-contents a")];
  const targets = links.map((link) =>
    document.getElementById(link.getAttribute("href")?.slice(1) ?? ""),
  );
  /** @type {Element | undefined} */
  let current;
  const update = () => {
    const next = targets.findIndex((target) => (target?.getBoundingClientRect().top ?? 0) > 140);
    const link = links.at(next === -1 ? -1 : Math.max(next - 1, 0));
    if (link === current) return;
    current?.removeAttribute("aria-current");
    link?.setAttribute("aria-current", "location");
    keepInView(link);
    current = link;
  };
  window.addEventListener("scroll", update, { passive: true });
  update();
}

/** @param {Element | null | undefined} link A link in one of the two side lists. */
function keepInView(link) {
  const list = link?.closest("nav");
  if (!link || !list) return;
  const below = link.getBoundingClientRect().top - list.getBoundingClientRect().top;
  if (below < 0 || below > list.clientHeight - 60) list.scrollTop += below - list.clientHeight / 2;
}

/** A press beside the open menu closes it, and must not also follow a link that lies beneath. */
function shieldPageFromMenu() {
  const menu = document.querySelector(".site-nav");
  let isClosing = false;
  /** @param {Event} event */
  const pressed = ({ target }) => {
    const isOnPage = target instanceof Element && !target.closest(".site-nav, .site-header");
    isClosing = isOnPage && Boolean(menu?.matches(":popover-open"));
  };
  /** @param {Event} event */
  const clicked = (event) => {
    if (isClosing) event.preventDefault();
    isClosing = false;
  };
  window.addEventListener("pointerdown", pressed, { capture: true });
  window.addEventListener("click", clicked, { capture: true });
}

function addCopyButtons() {
  if (!navigator.clipboard) return;
  for (const block of document.querySelectorAll(":not(td, .site-copyable) > pre.code")) {
    const button = element("button", "", "Copy");
    const holder = element("div", "site-copyable");
    block.replaceWith(holder);
    holder.append(block, button);
    button.addEventListener("click", async () => {
      const shown = block.textContent ?? "";
      const hasPrompts = block.querySelector(".gp") !== null;
      const text = hasPrompts ? shown.replace(/^\$ /gm, "") : shown;
      button.textContent = await navigator.clipboard.writeText(text).then(
        () => "Copied",
        () => "Not allowed",
      );
      setTimeout(() => button.replaceChildren("Copy"), 1500);
    });
  }
}

if (document.body.matches(".site-explorer")) {
  fillExplorerPage();
} else {
  acceptDrops();
  reopenOverPage();
}
if (document.body.matches(".site-redirect")) {
  followReference();
  window.addEventListener("hashchange", followReference);
}
followMovedMethod();
enableSearch();
keepSearchWorking();
trackContents();
addCopyButtons();
shieldPageFromMenu();
const showOwnLink = () => keepInView(document.querySelector(".site-nav [aria-current]"));
document.querySelector(".site-nav")?.addEventListener("toggle", showOwnLink);
showOwnLink();
