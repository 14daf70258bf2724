// Runs in a page before its own scripts. It times what happens there by the page's own clock,
// and overhears the parser's worker. Every time that it returns is in seconds.

(() => {
  const PATIENCE_MS = 1_200_000;
  const now = () => performance.now() / 1000;
  const root = () => document.getElementById("explorer");
  const state = () => root()?.dataset.state;
  const named = (selector, text) =>
    [...document.querySelectorAll(selector)].find((one) => one.textContent.trim() === text);

  /** Resolves at the first change to the page that makes `holds` true. */
  function until(holds) {
    return new Promise((resolve, reject) => {
      const end = (settle, value) => {
        observer.disconnect();
        clearTimeout(timer);
        settle(value);
      };
      const check = () => {
        const found = holds();
        if (found) end(resolve, found);
        else if (state() === "failed" || document.body?.matches(".alert"))
          end(reject, new Error(document.querySelector(".x-failure, #message-text")?.textContent));
      };
      const observer = new MutationObserver(check);
      const timer = setTimeout(() => end(reject, new Error(`Never: ${holds}`)), PATIENCE_MS);
      const attributeFilter = ["data-state", "aria-busy"];
      observer.observe(document, { subtree: true, childList: true, attributeFilter });
      check();
    });
  }

  /** The time at which the next frame has been laid out and painted. */
  function painted() {
    return new Promise((resolve) => requestAnimationFrame(() => setTimeout(() => resolve(now()))));
  }

  function chosen() {
    const once = { capture: true, once: true };
    return new Promise((resolve) => addEventListener("change", () => resolve(now()), once));
  }

  // The worker

  let parser;
  let tree;
  let lastId = 0;
  let requests = new Map();

  window.Worker = class extends Worker {
    constructor(...given) {
      super(...given);
      // Before the page's own listener, whose work is no part of the worker's time.
      this.addEventListener("message", (event) => this === parser && overhear(event));
    }

    postMessage(message, ...rest) {
      if (message?.kind === "start" && message.manifestUrl) parser = this;
      if (this === parser && !["cancel", "release"].includes(message.kind)) {
        const name = message.kind === "call" ? JSON.parse(message.json)[1] : message.kind;
        requests.set(message.id, { name, start: now(), end: null });
      }
      super.postMessage(message, ...rest);
    }
  };

  function overhear({ data }) {
    const request = requests.get(data.id);
    if (!request || data.kind === "progress") return;
    request.end = now();
    if (request.name === "open" && data.json) tree = JSON.parse(data.json).tree.handle;
    request.answer?.(data);
  }

  /** The page numbers its requests upwards, and ignores replies to any others. */
  async function ask(question) {
    const id = --lastId;
    parser.postMessage({ ...question, id });
    const reply = await new Promise((answer) => Object.assign(requests.get(id), { answer }));
    if (reply.kind === "error") throw new Error(`${reply.message}\n${reply.detail}`);
    return JSON.parse(reply.json);
  }

  const analysis = () => [...requests.values()].find(({ name }) => name === "analyse");
  const cancelButton = () => document.querySelector(".shell-header .x-progress button");

  window.probe = {
    stats: () => ask({ kind: "stats" }),
    requests: () => [...requests.values()].map(({ name, start, end }) => [name, start, end]),

    /** From the start of navigation. */
    firstView: until(() => state() === "ready").then(painted, () => null),

    /** Time the next file chosen, pressing `tab` as soon as it is there. */
    watch(tab, selector) {
      requests = new Map();
      const start = chosen();
      const since = async (end) => (await end) - (await start);
      const opening = start.then(() => until(() => state() === "opening"));
      const ready = opening.then(() => until(() => state() === "ready"));
      const pressed = ready.then(() => tab && named("[role=tab]", tab).click());
      const drawn = () => until(() => document.querySelector(selector)).then(painted);
      // The explorer stays busy until the frame that shows the last of its work is painted.
      const settled = () => until(() => root().ariaBusy === "false").then(now);
      this.marks = {
        first_view: since(ready.then(painted)),
        drawn: selector && since(ready.then(drawn)),
        settled: since(pressed.then(settled)),
      };
    },

    /** Press a button that saves a file, and give the time until the download begins. */
    async save(label) {
      const start = now();
      named("button", label).click();
      await new Promise((resolve) => {
        const { click } = HTMLAnchorElement.prototype;
        HTMLAnchorElement.prototype.click = function () {
          resolve(click.call(this));
        };
      });
      return now() - start;
    },

    /** Netron takes the file's name for its title once the graph is drawn. */
    watchNetron(name) {
      const start = chosen();
      const end = start.then(() => until(() => document.title === name)).then(painted);
      this.marks = { drawn: end.then(async (time) => time - (await start)) };
    },

    /** Scroll and select in the tree while the analysis lasts, and give the time of each answer. */
    async questionTree(pauseMs) {
      await until(cancelButton);
      const waits = [];
      const call = async (action, args) => {
        const start = now();
        const result = await ask({ kind: "call", json: JSON.stringify([tree, action, args]) });
        if (analysis().end === null) waits.push(now() - start);
        return result;
      };
      for (let turn = 0, total = 1; analysis().end === null; turn++) {
        const index = Math.floor(((turn * 0.618) % 1) * total);
        const page = await call("rows", { start: index, count: 50 });
        if (!page.rows.length) throw new Error(`The tree has no row ${index}.`);
        total = page.total;
        await call("select", { index });
        await new Promise((resolve) => setTimeout(resolve, pauseMs));
      }
      return waits;
    },

    /** Press Cancel some way into the analysis, and give the time until the page says it stopped. */
    async cancel(afterMs) {
      await until(cancelButton);
      await new Promise((resolve) => setTimeout(resolve, afterMs));
      const start = now();
      cancelButton().click();
      await until(() => named(".x-badge", "Partly read"));
      return (await painted()) - start;
    },
  };
})();
