// Takes a reader to the definition that the address names, when this page does not hold it.
// That is all that `ref/` is for; other pages lose definitions as the schemas change.
import { absolute, element, fetchJson, site } from "./page.js";
import { refreshAddresses } from "./republished.js";

/** Unlike the anchors of headings, these have a package or start with a capital. */
const FULL_NAME = /^(?:\w+(?:\.\w+)+|[A-Z]\w*)$/;

/**
 * The address of a definition, by its full name or by another name that it has or had.
 * @param {string} name
 * @returns {Promise<string | undefined>}
 */
async function addressOf(name) {
  /** @type {Map<string, string[]>} A definition's page, then its members' names. */
  const places = new Map(Object.entries(await fetchJson(site.names)));
  const dot = name.lastIndexOf(".");
  const owner = places.get(name.slice(0, Math.max(dot, 0)));
  const place = places.get(name) ?? (owner?.includes(name.slice(dot + 1), 1) ? owner : null);
  if (place) return `${place[0]}#${name}`;
  return new Map(Object.entries(await fetchJson(site.aliases))).get(name);
}

/** @param {string} text Shown at the top of the page. Nothing takes the last one away. */
function say(text) {
  let status = document.querySelector(".site-ref-status");
  if (!status && text) {
    status = element("blockquote", "site-ref-status callout warning");
    status.setAttribute("role", "status");
    document.querySelector("article")?.prepend(status);
  }
  if (text) status?.replaceChildren(text);
  else status?.remove();
}

/** @param {string} cameFrom A page that is not to be gone back to. */
async function forward(cameFrom) {
  const name = location.hash.slice(1).replace(/^\./, "");
  /** @type {HTMLAnchorElement | null} */
  const successor = document.querySelector(".site-successor");
  const isFinder = document.body.matches(".site-redirect") && !successor;
  if (isFinder && !name) {
    say("Put a definition's full name after the # in this address to go to it.");
  } else if (isFinder || (FULL_NAME.test(name) && !document.getElementById(name))) {
    if (isFinder) say(`Looking for ${name}…`);
    const address = await addressOf(name).catch(async (error) =>
      (await refreshAddresses()) ? addressOf(name) : Promise.reject(error),
    );
    const target = address && absolute(encodeURI(address));
    if (!target) say(`Nothing in these schemas is named ${name}. Try the search box.`);
    // Two pages that were cached from different builds could each point to the other.
    else if (!isFinder && target === `${cameFrom}#${name}`)
      say(`${name} has moved. Reload the page.`);
    else location.replace(target);
  } else if (successor) {
    location.replace(successor.href);
  } else {
    say("");
  }
}

export function forwardToDefinitions() {
  if (document.body.matches(".site-explorer, .site-source")) return;
  const failed = () => say("The list of definitions did not load. Reload the page to try again.");
  forward(document.referrer).catch(failed);
  window.addEventListener("hashchange", () => forward("").catch(failed));
}
