// @ts-check
"use strict";
// The page's search, filters and history. The address holds the filters and the anchor, so it can
// be shared. `history.state` holds what is open and how far the reader has scrolled, for Back.
(() => {
  /** Up to this many results, their sections are opened to show them. */
  const MOST_OPENED = 150;
  const FILTERS = ["q", "state", "roadmap", "phase"];
  const CONTROLS = "a, button, summary, input, select";

  /** @typedef { {words: string[], state: string, roadmap: string, phase: string} } Filter */
  /** @typedef { {open: string[], scroll: number, focus: [id: string, place: number]} } View */

  /** @type {(selector: string, root?: ParentNode) => HTMLElement[]} */
  const all = (selector, root = document) => Array.from(root.querySelectorAll(selector));
  /** @type {(selector: string, root?: ParentNode) => HTMLDetailsElement[]} */
  const folds = (selector, root = document) => Array.from(root.querySelectorAll(selector));
  /** @type {(id: string) => HTMLElement | null} */
  const byId = (id) => document.getElementById(id);
  /** @type {(name: string) => HTMLInputElement | null} */
  const field = (name) => document.querySelector(`#filters [name="${name}"]`);
  /** @type {(name: string) => string} */
  const parameter = (name) => new URLSearchParams(location.search).get(name) ?? "";

  // A template may have left the form out.
  const form = byId("filters");
  const roadmaps = folds(".roadmap");
  const phaseMenus = all("#phase optgroup");
  const openAtFirst = new Set(folds("details[open]"));

  // Unpacking

  const graphWatcher = new ResizeObserver((entries) => {
    for (const { target } of entries) target.classList.toggle("wide", target.scrollWidth > target.clientWidth + 1);
  });

  /** With many roadmaps, each one's body is text in a `noscript` until it is needed. @type {(roadmap: Element) => void} */
  const unpack = (roadmap) => {
    const packed = roadmap.querySelector(":scope > noscript");
    if (!packed) return;
    packed.insertAdjacentHTML("afterend", packed.textContent ?? "");
    packed.remove();
    for (const fold of folds("details[open]", roadmap)) openAtFirst.add(fold);
    for (const graph of all(".graph", roadmap)) graphWatcher.observe(graph);
  };

  /** @type {(id: string) => HTMLElement | null} */
  const find = (id) => {
    if (!id) return null;
    if (!byId(id)) {
      const holder = roadmaps.find((each) => each.querySelector(":scope > noscript")?.textContent?.includes(` id="${id}"`));
      if (holder) unpack(holder);
    }
    return byId(id);
  };

  /** The browser's own search sees only what is unpacked. @type {(next: number) => void} */
  const unpackInSpareTime = (next) => {
    if (next >= roadmaps.length) return;
    unpack(roadmaps[next]);
    setTimeout(() => unpackInSpareTime(next + 1), 10);
  };

  // Filtering

  /** @type {WeakMap<Element, string>} */
  const texts = new WeakMap();

  /** The project's words in an element, without the page's own labels. @type {(element: Element | null) => string} */
  const textOf = (element) => {
    if (!element) return "";
    let text = texts.get(element);
    if (text === undefined) {
      text = all(".text", element).map((each) => each.textContent).join(" ").toLowerCase();
      texts.set(element, text);
    }
    return text;
  };

  /** The words that are not in an element's text. @type {(words: string[], element: Element | null) => string[]} */
  const missing = (words, element) => words.filter((word) => !textOf(element).includes(word));

  /** Whether a packed roadmap can hold all the words. It saves unpacking those that cannot. @type {(roadmap: Element, words: string[]) => boolean} */
  const mayHold = (roadmap, words) => {
    const packed = roadmap.querySelector(":scope > noscript");
    if (!packed) return true;
    // Markup may stand between the runs of letters in a word, and signs may be escaped.
    const runs = words.flatMap((word) => word.match(/[a-z0-9]+/g) ?? []);
    const source = (packed.textContent ?? "").replace(/<\/?(code|em|strong)>/g, "").toLowerCase();
    return runs.every((run) => source.includes(run));
  };

  /** @type {(criterion: HTMLElement, state: string) => boolean} */
  const hasState = (criterion, state) => {
    if (state === "met") return criterion.matches(".met, .waived");
    if (["unproven", "suggested", "unsuggested"].includes(state)) return criterion.classList.contains(state);
    return !state || criterion.dataset.mark === state;
  };

  /** Hides what does not match, and returns what does. A word in a heading counts for all beneath it. @type {(roadmap: HTMLDetailsElement, filter: Filter) => HTMLElement[]} */
  const filterRoadmap = (roadmap, { words, state, roadmap: chosen, phase: chosenPhase }) => {
    // A closed roadmap is in no total, so a state alone does not bring it up.
    const isLeftOut = roadmap.matches(".frozen") && state && !words.length && !chosenPhase;
    const inPhases = missing(words, roadmap.firstElementChild);
    if ((chosen ? chosen !== roadmap.id : isLeftOut) || !mayHold(roadmap, inPhases)) return [];
    unpack(roadmap);

    /** @type {HTMLElement[]} */
    const found = [];
    if (words.length && !inPhases.length && !state && !chosenPhase) found.push(roadmap);
    for (const phase of folds(".phase", roadmap)) {
      const before = found.length;
      const inCriteria = missing(inPhases, phase.firstElementChild);
      if (!chosenPhase || chosenPhase === phase.id) {
        const criteria = all(".c", phase);
        const isNamed = inPhases.length > 0 || !criteria.length;
        if (isNamed && !inCriteria.length && !state) found.push(phase);
        for (const criterion of criteria) {
          criterion.hidden = !hasState(criterion, state) || missing(inCriteria, criterion).length > 0;
          if (!criterion.hidden) found.push(criterion);
        }
      }
      phase.hidden = found.length === before;
    }
    return found;
  };

  /** @type {(list: HTMLDetailsElement, filter: Filter) => HTMLElement[]} */
  const filterReferences = (list, { words, state, roadmap, phase }) => {
    if ((state && state !== "fixable") || phase || (roadmap && roadmap !== list.dataset.roadmap)) return [];
    const inReferences = missing(words, list.firstElementChild);
    const references = all("li", list);
    for (const reference of references) {
      const isLeftOut = state !== "" && !reference.matches(".fixable");
      reference.hidden = isLeftOut || missing(inReferences, reference).length > 0;
    }
    return references.filter((reference) => !reference.hidden);
  };

  /** @type {(results: HTMLElement[]) => string} */
  const countInWords = (results) => {
    const kinds = [[".roadmap", "roadmap", "roadmaps"], [".phase", "phase", "phases"], [".c", "criterion", "criteria"], ["li", "reference", "references"]];
    const counts = [];
    for (const [selector, one, several] of kinds) {
      const count = results.filter((each) => each.matches(selector)).length;
      if (count) counts.push(`${count} ${count === 1 ? one : several}`);
    }
    return counts.join(", ") || "Nothing matches.";
  };

  /** @type {(message: string) => void} */
  const say = (message) => {
    const output = byId("shown");
    if (output) output.textContent = message;
  };

  /** @type {HTMLElement[]} */
  let results = [];

  /** @type {() => boolean} */
  const isFiltered = () => FILTERS.some((name) => parameter(name).trim());

  /** @type {() => void} */
  const applyFilters = () => {
    const isOn = isFiltered();
    document.body.classList.toggle("filtered", isOn);
    byId("clear")?.toggleAttribute("hidden", !isOn);
    results = [];
    if (!isOn) {
      for (const element of all("#criteria [hidden], #citations [hidden]")) element.hidden = false;
      for (const fold of folds(".roadmap, .phase, .stale")) fold.open = openAtFirst.has(fold);
      return say("");
    }
    // `v2.md#SYNC` and `SYNC: Offline` are each two words.
    const words = parameter("q").toLowerCase().split(/[:,]?\s+|#/).filter(Boolean);
    const filter = { words, state: parameter("state"), roadmap: parameter("roadmap"), phase: parameter("phase") };
    for (const section of folds(".roadmap, .stale")) {
      const found = section.matches(".stale") ? filterReferences(section, filter) : filterRoadmap(section, filter);
      section.hidden = !found.length;
      section.open = found.length > 0 && results.length < MOST_OPENED;
      for (const phase of folds(".phase", section)) phase.open = section.open;
      results = results.concat(found);
    }
    say(countInWords(results));
  };

  /** Names run upwards and numbers downwards; a leading `-` turns that round. @type {() => void} */
  const applySort = () => {
    const sort = parameter("sort");
    const key = sort.replace(/^-/, "");
    const direction = (key === "name" ? 1 : -1) * (sort === key ? 1 : -1);
    const { compare } = new Intl.Collator("en", { numeric: true });
    const sorted = [...roadmaps].sort((a, b) => direction * compare(a.dataset[key] ?? "", b.dataset[key] ?? ""));
    const now = folds(".roadmap");
    if (sorted.some((each, place) => each !== now[place])) byId("criteria")?.append(...sorted);
    for (const button of all("[data-sort]")) {
      button.setAttribute("aria-pressed", String(button.dataset.sort === key));
      button.classList.toggle("upwards", direction === 1);
    }
  };

  /** Makes the form and the page agree with the address. @type {() => void} */
  const applyAddress = () => {
    const chosen = parameter("roadmap");
    for (const menu of phaseMenus) menu.remove();
    byId("phase")?.append(...phaseMenus.filter((menu) => !chosen || menu.dataset.roadmap === chosen));
    for (const name of FILTERS) {
      const input = field(name);
      if (input && input.value !== parameter(name)) input.value = parameter(name);
    }
    applySort();
    applyFilters();
  };

  // History

  /** @type {() => void} */
  const rememberView = () => {
    const focused = /** @type {HTMLElement} */ (document.activeElement);
    const holder = focused.parentElement?.closest("[id]") ?? document.body;
    /** @type {View} */
    const view = { open: folds("details[open]").map((each) => each.id), scroll: scrollY, focus: [holder.id, all(CONTROLS, holder).indexOf(focused)] };
    history.replaceState(view, "");
  };

  /** @type {(view: View) => void} */
  const restoreView = (view) => {
    const open = new Set(view.open);
    for (const roadmap of roadmaps) if (open.has(roadmap.id)) unpack(roadmap);
    for (const fold of folds("details")) fold.open = open.has(fold.id);
    const [id, place] = view.focus;
    all(CONTROLS, byId(id) ?? document.body)[place]?.focus({ preventScroll: true });
    scrollTo(0, view.scroll);
  };

  /** The address with these parameters changed. Any that the host needs are kept. @type {(changes: Record<string, string>, hash?: string) => URL} */
  const addressWith = (changes, hash = "") => {
    const address = new URL(location.href);
    for (const [name, value] of Object.entries(changes)) {
      if (value) address.searchParams.set(name, value);
      else address.searchParams.delete(name);
    }
    address.hash = hash;
    return address;
  };

  const NO_FILTERS = Object.fromEntries(FILTERS.map((name) => [name, ""]));
  /** The keystrokes of one search are one step back. */
  let isTyping = false;

  /** @type {(address: URL) => void} */
  const go = (address) => {
    const hasOtherFilters = address.search !== location.search;
    rememberView();
    if (address.href !== location.href) history.pushState(null, "", address);
    isTyping = false;
    if (hasOtherFilters) applyAddress();
  };

  /** @type {(target: HTMLElement) => void} */
  const reveal = (target) => {
    unpack(target);
    for (let fold = target.closest("details"); fold; fold = fold.parentElement?.closest("details") ?? null) fold.open = true;
    target.scrollIntoView();
    const focus = target.matches("details") ? all("summary", target)[0] : target;
    if (focus === target) target.tabIndex = -1;
    focus.focus({ preventScroll: true });
  };

  /** @type {() => void} */
  const showResults = () => {
    // A sticky form is always in view, so the results below it are what to scroll to.
    const isSticky = form && getComputedStyle(form).position === "sticky";
    (isSticky ? byId("criteria") : form)?.scrollIntoView();
  };

  /** @type {() => string} */
  const anchor = () => new URLSearchParams(`id=${location.hash.slice(1)}`).get("id") ?? "";

  /** Shows what the address points at, and lifts a filter that hides it. @type {() => void} */
  const followAnchor = () => {
    const id = anchor();
    const target = find(id);
    if (id && !target) {
      // An ID that another document has come to share is no anchor any more, and a search finds both.
      history.replaceState(null, "", addressWith({ ...NO_FILTERS, q: id }));
      applyAddress();
    }
    if (!target || target.id === "criteria") {
      if (isFiltered()) showResults();
      else if (target) reveal(target);
      return;
    }
    const isSectionHidden = target.matches("section") && !target.offsetParent;
    if (target.closest("[hidden]") || isSectionHidden || (isFiltered() && target.closest("#findings"))) {
      history.replaceState(null, "", addressWith(NO_FILTERS, location.hash));
      applyAddress();
    }
    reveal(target);
  };

  /** @type {() => void} */
  const arrive = () => {
    isTyping = false;
    applyAddress();
    if (history.state?.open) restoreView(history.state);
    else followAnchor();
  };

  // Events

  /** @type {(control: HTMLElement, text: string) => Promise<void>} */
  const copy = async (control, text) => {
    try {
      await navigator.clipboard.writeText(text);
    } catch {
      // A page that is served without HTTPS has no clipboard.
      prompt("Copy this", text);
      return;
    }
    control.classList.add("copied");
    setTimeout(() => control.classList.remove("copied"), 1500);
  };

  /** @type {(link: HTMLElement, href: string) => void} */
  const followLink = (link, href) => {
    const { searchParams, hash } = new URL(href, location.href);
    const filters = href.startsWith("?") ? { ...NO_FILTERS, ...Object.fromEntries(searchParams) } : {};
    const address = addressWith(link.matches(".share") ? NO_FILTERS : filters, hash);
    if (link.matches(".share")) copy(link, address.href);
    go(address);
    followAnchor();
  };

  document.addEventListener("click", (event) => {
    const control = /** @type {Element} */ (event.target).closest("a, button, summary");
    if (!control || event.ctrlKey || event.metaKey || event.shiftKey) return;
    const element = /** @type {HTMLElement} */ (control);
    const href = element.getAttribute("href") ?? "";
    const sort = element.dataset.sort;
    if (/^[#?]/.test(href)) {
      event.preventDefault();
      followLink(element, href);
    } else if (href) {
      rememberView();
    } else if (element.matches(".roadmap > summary") && element.parentElement) {
      unpack(element.parentElement);
    } else if (element.matches(".command button")) {
      copy(element, element.previousElementSibling?.textContent ?? "");
    } else if (element.id === "copy-link") {
      copy(element, location.href);
    } else if (sort) {
      go(addressWith({ sort: parameter("sort") === sort ? `-${sort}` : sort }));
    }
  });

  form?.addEventListener("input", (event) => {
    const { name, value } = /** @type {HTMLInputElement} */ (event.target);
    const address = addressWith(name === "roadmap" ? { roadmap: value, phase: "" } : { [name]: value });
    if (name === "q" && isTyping) {
      history.replaceState(null, "", address);
      applyAddress();
    } else {
      go(address);
    }
    isTyping = name === "q";
    showResults();
  });

  form?.addEventListener("submit", (event) => {
    event.preventDefault();
    const [first] = results;
    if (!first) return;
    go(addressWith({}, first.closest("[id]")?.id));
    reveal(first);
  });

  form?.addEventListener("reset", (event) => {
    event.preventDefault();
    go(addressWith(NO_FILTERS));
    field("q")?.focus();
  });

  document.addEventListener("keydown", (event) => {
    const search = field("q");
    if (event.key === "/" && search && event.target !== search) {
      event.preventDefault();
      search.focus();
    }
  });

  // Browsers limit how often the history may be written, so this waits for a pause.
  let pause = 0;
  /** @type {() => void} */
  const rememberViewSoon = () => {
    clearTimeout(pause);
    pause = setTimeout(rememberView, 150);
  };
  addEventListener("scroll", rememberViewSoon);
  addEventListener("toggle", rememberViewSoon, { capture: true });
  addEventListener("popstate", arrive);

  history.scrollRestoration = "manual";
  document.body.classList.add("scripted");
  if (form) form.hidden = false;
  for (const graph of all(".graph")) graphWatcher.observe(graph);
  arrive();
  setTimeout(() => unpackInSpareTime(0), 200);
})();
