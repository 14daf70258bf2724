// The search box. The index and the library that searches it load on first focus.

import { element } from "./page.js";
import { refreshAddresses } from "./republished.js";

/** @typedef {import("./search-index.js").Result} Result */

const MOST_SHOWN = 30;

export function enableSearch() {
  const box = document.querySelector(".site-search");
  const input = box?.querySelector("input");
  const panel = /** @type {HTMLElement | null} */ (document.querySelector(".site-search-panel"));
  if (!box || !input || !panel) return;
  const [list, status] = panel.children;
  /** @type {Promise<(query: string) => Result[]> | null} */
  let index = null;
  let chosen = 0;

  const prepare = () => {
    const load = () => import("./search-index.js").then((module) => module.loadIndex());
    index ??= load().catch(async (error) =>
      (await refreshAddresses()) ? load() : Promise.reject(error),
    );
    return index.catch(() => {
      index = null;
    });
  };

  /** @param {boolean} open */
  const show = (open) => {
    panel.hidden = !open;
    input.setAttribute("aria-expanded", String(open));
    if (!open) input.removeAttribute("aria-activedescendant");
  };

  /** @param {number} position */
  const choose = (position) => {
    list.children[chosen]?.setAttribute("aria-selected", "false");
    chosen = (position + list.children.length) % list.children.length || 0;
    const option = list.children[chosen];
    option?.setAttribute("aria-selected", "true");
    if (option) reveal(option, list);
    if (option) input.setAttribute("aria-activedescendant", option.id);
    else input.removeAttribute("aria-activedescendant");
  };

  const update = async () => {
    const query = input.value.trim();
    show(query !== "");
    if (!list.children.length) status.textContent = "Searching…";
    const search = await prepare();
    if (query !== input.value.trim()) return;
    const results = query && search ? search(query) : [];
    list.replaceChildren(...results.slice(0, MOST_SHOWN).map(option));
    status.textContent = search ? tally(results.length, query) : "The search index did not load.";
    choose(0);
  };

  input.addEventListener("focus", update);
  input.addEventListener("input", update);
  input.addEventListener("keydown", async (event) => {
    if (event.isComposing) return;
    if (event.key === "ArrowDown" || event.key === "ArrowUp") {
      event.preventDefault();
      choose(chosen + (event.key === "ArrowDown" ? 1 : -1));
    } else if (event.key === "Enter") {
      await prepare();
      /** @type {HTMLElement | undefined} */ (list.children[chosen])?.click();
    } else if (event.key === "Escape") {
      input.blur();
    }
  });
  input.addEventListener("blur", () => show(false));
  // Focus stays in the box while a result is pressed, or the list would close before the click.
  panel.addEventListener("mousedown", (event) => event.preventDefault());
  list.addEventListener("click", () => input.blur());
  window.addEventListener("keydown", (event) => {
    const typing =
      event.target instanceof Element && event.target.closest("input, textarea, select");
    if (event.key !== "/" || typing || event.defaultPrevented || event.ctrlKey || event.metaKey)
      return;
    event.preventDefault();
    input.focus();
    input.select();
  });
  if (document.activeElement === input) update();
}

/**
 * Like `scrollIntoView`, which would move the page behind as well.
 * @param {Element} option
 * @param {Element} list
 */
function reveal(option, list) {
  const [inner, outer] = [option.getBoundingClientRect(), list.getBoundingClientRect()];
  list.scrollTop += Math.min(0, inner.top - outer.top) + Math.max(0, inner.bottom - outer.bottom);
}

/**
 * @param {number} count
 * @param {string} query
 */
function tally(count, query) {
  if (count === 0) return `Nothing matches “${query}”.`;
  if (count > MOST_SHOWN) return `The best ${MOST_SHOWN} of ${count.toLocaleString("en")} results`;
  return count === 1 ? "1 result" : `${count} results`;
}

/**
 * @param {Result} result
 * @param {number} position
 */
function option(result, position) {
  const link = element(
    "a",
    "",
    element("span", "title", ...marked(result.title, result.terms)),
    element("span", "scope", result.scope),
    element("span", "kind", result.kind),
    element("span", "text", ...marked(excerpt(result.text, result.terms), result.terms)),
  );
  Object.assign(link, { id: `site_result-${position}`, href: result.href, tabIndex: -1 });
  link.setAttribute("role", "option");
  link.setAttribute("aria-selected", "false");
  return link;
}

/**
 * @param {string} text
 * @param {string[]} terms Letters and digits only.
 */
function marked(text, terms) {
  const longestFirst = terms.toSorted((first, second) => second.length - first.length);
  const pieces = text.split(new RegExp(`(${longestFirst.join("|")})`, "i"));
  return pieces.map((piece, position) => (position % 2 ? element("mark", "", piece) : piece));
}

/**
 * @param {string} text
 * @param {string[]} terms Letters and digits only.
 */
function excerpt(text, terms) {
  const found = text.search(new RegExp(terms.join("|"), "i"));
  const start = found < 60 ? 0 : text.indexOf(" ", found - 30) + 1;
  return (start ? "…" : "") + text.slice(start, start + 200);
}
