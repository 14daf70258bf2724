// Every page reads without this. It adds search, dropping files and a few conveniences.
import { forwardToDefinitions } from "./forward.js";
import { acceptDrops, fillExplorerPage, reopenOverPage } from "./launch.js";
import { element } from "./page.js";
import { keepSearchWorking } from "./republished.js";
import { enableSearch } from "./search.js";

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
forwardToDefinitions();
enableSearch();
keepSearchWorking();
trackContents();
addCopyButtons();
shieldPageFromMenu();
const showOwnLink = () => keepInView(document.querySelector(".site-nav [aria-current]"));
document.querySelector(".site-nav")?.addEventListener("toggle", showOwnLink);
showOwnLink();
