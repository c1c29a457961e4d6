// The status page and the Mermaid graph in headless Chromium.
// ROADMAP names the binary, and CHROMIUM the browser if it is not `chromium` on the PATH.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { after, before, test } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const beside = (path) => fileURLToPath(new URL(path, import.meta.url));
const folder = mkdtempSync(join(tmpdir(), "roadmap-page-"));
const address = pathToFileURL(join(folder, "status.html")).href;
const roadmap = (...words) =>
  execFileSync(process.env.ROADMAP ?? beside("../../target/debug/roadmap"), words, { cwd: folder, encoding: "utf8" });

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
`;

let browser;

before(async () => {
  writeFileSync(join(folder, "roadmap.md"), SPEC);
  writeFileSync(join(folder, "test_store.py"), "def test_ec_store_1_keeps():\n    assert keep()\n");
  roadmap("report", "-o", "status.html");
  const onPath = process.env.PATH.split(delimiter).map((each) => join(each, "chromium")).find(existsSync);
  browser = await chromium.launch({ executablePath: process.env.CHROMIUM ?? onPath, args: ["--disable-quic"] });
});

after(async () => {
  await browser?.close();
  rmSync(folder, { recursive: true });
});

const shown = (page) => page.locator(".c:visible").evaluateAll((all) => all.map((each) => each.id));

test("EC-PAGE-7: search, a filter and a graph node work, quietly and offline", async () => {
  const page = await browser.newPage({ offline: true });
  const complaints = [];
  page.on("console", (message) => complaints.push(message.text()));
  page.on("pageerror", (error) => complaints.push(error.message));
  page.on("request", (request) => request.url() === address || complaints.push(request.url()));
  await page.goto(address);
  assert.deepEqual(await shown(page), ["EC-SYNC-1", "EC-SYNC-2"]);

  await page.keyboard.type("/store_1_keeps");
  assert.deepEqual(await shown(page), ["EC-STORE-1"]);
  await page.fill("#search", "");
  await page.selectOption("#standing", "unproven");
  assert.deepEqual(await shown(page), ["EC-SYNC-1"]);
  assert.equal(await page.textContent("#shown"), "1 match");

  await page.click(".graph a:has-text('STORE')");
  assert.deepEqual(await shown(page), ["EC-STORE-1", "EC-SYNC-1", "EC-SYNC-2"]);
  assert.deepEqual(complaints, []);
});

test("EC-PAGE-8: the page can be read on a phone without JavaScript", async () => {
  const page = await browser.newPage({ offline: true, javaScriptEnabled: false, viewport: { width: 390, height: 800 } });
  await page.goto(address);
  assert.equal(await page.textContent("#verdict"), "Not ready");
  await page.click("#p0 > summary");
  await page.click("#EC-STORE-1 > summary");
  assert.ok(await page.getByText("test_ec_store_1_keeps").isVisible());
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 390);
});

test("EC-GRAPH-7: Mermaid draws awkward titles as written", async () => {
  const page = await browser.newPage({ offline: true });
  await page.addScriptTag({ path: beside("node_modules/mermaid/dist/mermaid.min.js") });
  const drawn = await page.evaluate(async (source) => {
    document.body.innerHTML = (await mermaid.render("graph", source)).svg;
    return [...document.querySelectorAll(".node")].map((node) => node.textContent);
  }, roadmap("graph", "--format", "mermaid"));
  assert.equal(drawn.length, 2);
  assert.ok(drawn[0].includes(AWKWARD), drawn[0]);
});
