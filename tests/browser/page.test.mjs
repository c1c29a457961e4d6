// The status page and the Mermaid graph in a headless browser.
import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { pathToFileURL } from "node:url";
import { beside, launch, repository, scratch, serve } from "./support.mjs";

const AWKWARD = 'end "a" <b> [c] {d} #e; --> %% ü';
const SPEC = `# Notes app

### Phase 1 — ${AWKWARD} (STORE)

**Exit criteria**
- [x] EC-STORE-1 — Records are kept <img src="x" onerror="console.error('ran')">.

### Phase 2 — Offline sync (SYNC)

**Exit criteria**
- [x] EC-SYNC-1 — Uploads are retried, in \`${"a_very_long_name_".repeat(8)}\`.
- [ ] EC-SYNC-2 — Conflicts are refused.

**Depends on**: STORE

### Phase 3 — ${"WWW 同期の競合 ".repeat(6)} (WWWWWWWWWWWWWWWWWWWWWWWW)

**Exit criteria**
- [ ] The list is drawn.

**Depends on**: SYNC
`;
const OLDER = "# Importer\n\n### Phase 1 — Legacy files (IMPORT)\n\n**Exit criteria**\n- [x] EC-IMPORT-1 — Archives are read.\n";
const SOURCE = "def send(job):\n    queue.append(job)\n    return wake_the_sender()\n";
const TESTS = "def test_ec_store_1_keeps():\n    assert keep()\n\ndef test_uploads_are_retried():\n    assert upload(retried=True)\n";

let browser, server, origin, notes;

before(async () => {
  ({ server, origin } = await serve());
  notes = repository("notes");
  notes.commit({
    "specs/v1.md": OLDER,
    "specs/v2.md": SPEC,
    "docs/queue.md": "Jobs are queued at `app.py:2-3`.\n",
    "app.py": SOURCE,
    "test_store.py": TESTS,
    "roadmap.yaml": `links: "${origin}/forge/{commit}/{path}#L{line}"\n`,
  });
  notes.commit({ "app.py": `import queue\n\n\n${SOURCE}` });
  notes.roadmap("report", "-o", "../notes.html");

  const many = repository("many");
  const specs = {};
  for (let number = 1; number <= 14; number++) {
    const criteria = Array.from({ length: (number * 5) % 14 + 1 }, (_, each) => `- [ ] EC-S${number}-${each + 1} — Keeps </noscript> \`box\`es of kind${number}x.\n`);
    specs[`specs/s${number}.md`] = `# Spec ${number}\n\n## Acceptance criteria\n\n${criteria.join("")}- [ ] EC-ALL-1 — Shared.\n`;
  }
  many.commit(specs);
  many.roadmap("report", "-o", "../many.html");
  browser = await launch();
});

after(async () => {
  await browser?.close();
  server?.close();
  rmSync(scratch, { recursive: true });
});

async function open(address, options = {}) {
  const page = await browser.newPage({ viewport: { width: 1280, height: 600 }, ...options });
  page.setDefaultTimeout(10_000);
  await page.goto(address.includes("://") ? address : `${origin}/${address}`);
  return page;
}

const ids = (page, selector) => page.evaluate((css) => [...document.querySelectorAll(css)].filter((each) => each.checkVisibility()).map((each) => each.id), selector);
const shown = (page) => ids(page, ".c");
const tail = (page) => page.evaluate(() => location.search + location.hash);
const isInView = (page, selector) => page.locator(selector).first().evaluate((each) => {
  const { left, top } = each.getBoundingClientRect();
  return each.contains(document.elementFromPoint(left + 20, top + 10));
});
const back = (page) => page.evaluate(() => new Promise((done) => {
  addEventListener("popstate", () => done(), { once: true });
  history.back();
}));

test("EC-PAGE-7: search, a filter and a graph node work in a file, quietly and with no request", async () => {
  const address = pathToFileURL(join(scratch, "notes.html")).href;
  const page = await browser.newPage();
  const complaints = [];
  page.on("console", (message) => complaints.push(message.text()));
  page.on("pageerror", (error) => complaints.push(error.message));
  page.on("request", (request) => [address, "data:,"].includes(request.url()) || complaints.push(request.url()));
  await page.goto(address);
  assert.deepEqual(await shown(page), ["EC-SYNC-1", "EC-SYNC-2"]);

  await page.keyboard.type("/store_1_keeps");
  assert.deepEqual(await shown(page), ["EC-STORE-1"]);
  await page.fill("#search", "");
  await page.selectOption("#standing", "ticked");
  assert.deepEqual(await shown(page), ["EC-SYNC-1", "EC-IMPORT-1"]);
  assert.equal(await page.textContent("#shown"), "2 criteria");

  await page.click("#clear");
  await page.click(".graph a:has-text('STORE')");
  assert.deepEqual(await shown(page), ["EC-STORE-1", "EC-SYNC-1", "EC-SYNC-2"]);
  assert.deepEqual(complaints, []);
});

test("EC-PAGE-8: the page can be read on a phone without JavaScript", async () => {
  const phone = { javaScriptEnabled: false, viewport: { width: 390, height: 800 } };
  const page = await open("notes.html", phone);
  assert.equal(await page.textContent("#verdict"), "Not ready");
  await page.click("[id='phase-specs-v2.md-STORE'] > summary");
  await page.click("#EC-STORE-1 > summary");
  assert.ok(await page.getByText("test_ec_store_1_keeps").first().isVisible());
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), await page.evaluate(() => document.documentElement.clientWidth));

  const many = await open("many.html", phone);
  await many.click("[id='roadmap-specs-s3.md'] > summary");
  assert.ok(await many.isVisible("#EC-S3-1"));
});

test("EC-STATUS-7: filters live in the address, through a reload and Back", async () => {
  const page = await open("notes.html?token=kept");
  await page.click("#search");
  await page.keyboard.type("are re");
  await page.selectOption("#standing", "open");
  assert.equal(await tail(page), "?token=kept&q=are+re&state=open");
  assert.deepEqual(await shown(page), ["EC-SYNC-2"]);

  await page.reload();
  assert.equal(await page.inputValue("#search"), "are re");
  assert.deepEqual(await shown(page), ["EC-SYNC-2"]);
  assert.deepEqual(await shown(await open(`notes.html${await tail(page)}`)), ["EC-SYNC-2"]);

  await back(page);
  assert.equal(await page.inputValue("#standing"), "");
  assert.equal((await shown(page)).length, 4);
  await back(page);
  assert.equal(await tail(page), "?token=kept");
  assert.deepEqual(await shown(page), ["EC-SYNC-1", "EC-SYNC-2"]);
});

test("EC-STATUS-8: Back returns to the place, from a link in the page and from the forge", async () => {
  const page = await open("notes.html#EC-STORE-1");
  assert.ok(await isInView(page, "#EC-STORE-1"));
  await page.evaluate(() => scrollBy(0, -40));
  const where = async () => [await page.evaluate(() => Math.round(scrollY)), await ids(page, "details[open]")];
  const before = await where();

  // Playwright would scroll before a real click.
  await page.dispatchEvent("nav a[href='#citations']", "click");
  assert.notDeepEqual(await where(), before);
  await back(page);
  assert.deepEqual(await where(), before);

  await page.dispatchEvent("#EC-STORE-1 a:text('test_ec_store_1_keeps')", "click");
  await page.waitForURL(`${origin}/forge/${notes.git("rev-parse", "HEAD").trim()}/test_store.py#L1`);
  await page.evaluate(() => history.back());
  await page.waitForSelector("body.scripted");
  assert.deepEqual(await where(), before);
});

test("EC-STATUS-9: search finds phases, roadmaps and references, and no label", async () => {
  const page = await open("notes.html");
  const search = async (words) => {
    await page.fill("#search", words);
    return page.textContent("#shown");
  };
  for (const words of ["v2.md#offline", "SYNC: Offline", "offline"]) assert.equal(await search(words), "1 phase, 2 criteria");
  assert.ok(await isInView(page, "#EC-SYNC-1"));
  assert.equal(await search("importer"), "1 roadmap, 1 criterion");
  for (const words of ["queue.md", "app.py:5-6"]) assert.equal(await search(words), "1 reference");
  assert.ok(await isInView(page, ".refs li"));

  await search("conflicts");
  await page.keyboard.press("Enter");
  assert.equal(await tail(page), "?q=conflicts#EC-SYNC-2");
  assert.ok(await page.isVisible("#EC-SYNC-2 dl"));

  for (const label of ["ticked", "proof", "link", "cites"]) assert.equal(await search(label), "Nothing matches.");
  await page.click("#clear");
  assert.equal(await tail(page), "");
  assert.deepEqual(await shown(page), ["EC-SYNC-1", "EC-SYNC-2"]);
});

test("EC-STATUS-9: the phase menu follows the chosen roadmap", async () => {
  const page = await open("notes.html?phase=phase-specs-v2.md-SYNC");
  assert.deepEqual(await shown(page), ["EC-SYNC-1", "EC-SYNC-2"]);
  await page.selectOption("#roadmap", { label: "specs/v1.md" });
  assert.deepEqual(await page.locator("#phase option").allTextContents(), ["Any phase", "IMPORT"]);
  assert.deepEqual(await shown(page), ["EC-IMPORT-1"]);
});

test("EC-STATUS-1: a step leads to just what it counts, and Back returns the focus to it", async () => {
  const page = await open("notes.html");
  const follow = async (action) => {
    await page.focus(`.steps a:has-text('${action}')`);
    await page.keyboard.press("Enter");
    const seen = [await page.textContent("#shown"), ...(await shown(page))];
    await back(page);
    assert.ok((await page.evaluate(() => document.activeElement.textContent)).startsWith(action));
    return seen;
  };
  assert.deepEqual(await follow("Repair 1"), ["1 reference"]);
  assert.deepEqual(await follow("Review the tests suggested for 1"), ["1 criterion", "EC-SYNC-1"]);
  assert.deepEqual(await follow("Prove or waive 1"), ["1 criterion", "EC-IMPORT-1"]);
});

test("EC-STATUS-10: the link and a suggestion's command can be copied", async () => {
  const page = await open("notes.html?state=ticked#EC-SYNC-1");
  await page.evaluate(() => {
    window.copied = [];
    navigator.clipboard.writeText = async (text) => window.copied.push(text);
  });
  await page.click("#copy-link");
  await page.locator("#EC-SYNC-1 .command button").first().click();
  await page.click("#EC-SYNC-1 .share");
  assert.deepEqual(await page.evaluate(() => window.copied), [
    `${origin}/notes.html?state=ticked#EC-SYNC-1`,
    "roadmap link EC-SYNC-1 test_store.py:4",
    `${origin}/notes.html#EC-SYNC-1`,
  ]);
});

test("EC-STATUS-11: many roadmaps open as a list that sorts, and each can still be reached", async () => {
  const page = await open("many.html");
  const first = async () => (await ids(page, ".roadmap")).slice(0, 2).join(" ").replaceAll("roadmap-specs-", "");
  assert.deepEqual(await shown(page), []);
  assert.equal(await first(), "s14.md s13.md");
  await page.click("[data-sort=name]");
  assert.equal(await first(), "s1.md s2.md");
  await page.click("[data-sort=total]");
  assert.equal(await first(), "s11.md s8.md");
  await page.click("[data-sort=total]");
  assert.equal(await first(), "s14.md s3.md");
  await page.reload();
  assert.equal(await first(), "s14.md s3.md");

  assert.ok(await isInView(await open("many.html#EC-S2-3"), "#EC-S2-3"));
  assert.deepEqual(await shown(await open("many.html?q=kind3x+boxes+%3C/noscript%3E")), ["EC-S3-1", "EC-S3-2"]);
  assert.equal(await (await open("many.html#EC-ALL-1")).textContent("#shown"), "14 criteria");
});

test("EC-STATUS-12: titles stay inside their nodes, and a graph that does not fit says so", async () => {
  const page = await open("notes.html");
  const outside = await page.locator(".node").evaluateAll((nodes) => nodes.flatMap((node) => {
    const { width } = node.querySelector("rect").getBBox();
    return [...node.querySelectorAll("text")].filter((text) => text.getBBox().x + text.getBBox().width > width).map((text) => text.textContent);
  }));
  assert.deepEqual(outside, []);
  assert.equal(await page.locator(".graph").count(), 1);
  assert.ok(!(await page.isVisible(".hint")));
  await page.setViewportSize({ width: 390, height: 800 });
  await page.waitForSelector(".hint");
});

test("EC-STATUS-13: the first Tab skips to the roadmaps, and axe finds no serious fault", async () => {
  const page = await open("notes.html");
  await page.keyboard.press("Tab");
  await page.keyboard.press("Enter");
  assert.equal(await page.evaluate(() => document.activeElement.id), "criteria");

  for (const name of ["notes.html", "many.html?q=kind3x"]) {
    for (const [colorScheme, width] of [["light", 1440], ["dark", 390]]) {
      const page = await open(name, { colorScheme, viewport: { width, height: 800 } });
      await page.addScriptTag({ path: beside("node_modules/axe-core/axe.min.js") });
      const faults = await page.evaluate(async () => {
        for (const fold of document.querySelectorAll("details")) fold.open = true;
        const { violations } = await axe.run();
        const serious = violations.filter((each) => ["serious", "critical"].includes(each.impact));
        return serious.map((each) => `${each.id}: ${each.nodes[0].html} ${each.nodes[0].failureSummary}`);
      });
      assert.deepEqual(faults, [], `${name}, ${colorScheme}`);
    }
  }
});

test("EC-GRAPH-7: Mermaid draws awkward titles as written", async () => {
  const page = await open("blank");
  await page.addScriptTag({ path: beside("node_modules/mermaid/dist/mermaid.min.js") });
  const drawn = await page.evaluate(async (source) => {
    document.body.innerHTML = (await mermaid.render("graph", source)).svg;
    return [...document.querySelectorAll(".node")].map((node) => node.textContent);
  }, notes.roadmap("graph", "--format", "mermaid", "specs/v2.md"));
  assert.equal(drawn.length, 3);
  assert.ok(drawn[0].includes(AWKWARD), drawn[0]);
});
