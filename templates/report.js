// @ts-check
"use strict";
(() => {
  /** Up to this many matches, their phases are opened to show them. */
  const MOST_OPENED = 150;

  /** @type {(id: string) => HTMLInputElement} */
  const field = (id) => /** @type {HTMLInputElement} */ (document.getElementById(id));
  /** @type {(root: ParentNode, selector: string) => HTMLDetailsElement[]} */
  const all = (root, selector) => Array.from(root.querySelectorAll(selector));

  const form = field("filters");
  if (!form) return;
  const [search, standing, roadmap, phase] = ["search", "standing", "roadmap", "phase"].map(field);
  const roadmaps = all(document, ".roadmap").map((element) => ({
    element,
    wasOpen: element.open,
    phases: all(element, ".phase").map((element) => ({
      element,
      wasOpen: element.open,
      criteria: all(element, ".c").map((element) => ({ element, text: "" })),
    })),
  }));

  /** @type {(criterion: {element: HTMLElement, text: string}, words: string[]) => boolean} */
  const matches = (criterion, words) => {
    const states = criterion.element.classList;
    const isWaivedAndMet = standing.value === "met" && states.contains("waived");
    if (standing.value && !states.contains(standing.value) && !isWaivedAndMet) return false;
    if (words.length) criterion.text ||= (criterion.element.textContent ?? "").toLowerCase();
    return words.every((word) => criterion.text.includes(word));
  };

  /** @type {() => void} */
  const filter = () => {
    const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
    const isFiltered = Boolean(words.length || standing.value || roadmap.value || phase.value);
    let shown = 0;
    for (const section of roadmaps) {
      // A frozen roadmap is in no total, so a state alone does not bring it up.
      const isLeftOut = section.element.classList.contains("frozen") && standing.value && !words.length && !phase.value;
      const isWanted = roadmap.value ? roadmap.value === section.element.id : !isLeftOut;
      const before = shown;
      for (const group of section.phases) {
        const isIn = isWanted && (!phase.value || phase.value === group.element.id);
        const found = group.criteria.filter((each) => !(each.element.hidden = !(isIn && matches(each, words)))).length;
        shown += found;
        group.element.hidden = isFiltered && !found;
        group.element.open = isFiltered ? shown <= MOST_OPENED : group.wasOpen;
      }
      section.element.hidden = isFiltered && shown === before;
      section.element.open = isFiltered ? before <= MOST_OPENED : section.wasOpen;
    }
    field("shown").value = isFiltered ? `${shown} ${shown === 1 ? "match" : "matches"}` : "";
  };

  /** Opens everything around the link's target, and lifts a filter that hides it. @type {(hash: string) => void} */
  const reveal = (hash) => {
    const target = document.getElementById(hash.slice(1));
    if (!target) return;
    if (target.closest("[hidden]")) {
      for (const input of [search, standing, roadmap, phase]) input.value = "";
      filter();
    }
    for (let outer = target.closest("details"); outer; outer = outer.parentElement?.closest("details") ?? null) outer.open = true;
    target.scrollIntoView();
  };

  form.hidden = false;
  form.addEventListener("input", filter);
  form.addEventListener("submit", (event) => event.preventDefault());
  document.addEventListener("click", (event) => {
    const link = /** @type {Element} */ (event.target).closest("a[href^='#']");
    const wanted = link?.getAttribute("data-standing");
    if (wanted) {
      standing.value = wanted;
      filter();
    }
    if (link) reveal(link.getAttribute("href") ?? "");
  });
  document.addEventListener("keydown", (event) => {
    if (event.key === "/" && event.target !== search) {
      event.preventDefault();
      search.focus();
    }
  });
  addEventListener("hashchange", () => reveal(location.hash));
  reveal(location.hash);
})();
