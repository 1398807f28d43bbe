const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const fold = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
const filter = document.getElementById("filter");

// Read without the commands, whose own words would match everywhere, but with the ids in them.
const searchable = (entry) =>
  fold(all(".text, .about, .badge, .command, code, h4, b", entry).map((part) =>
    part.matches(".command") ? part.textContent.split(" ").pop() : part.textContent).join("\n"));

let sections;
filter.addEventListener("input", () => {
  sections ??= all("section").map((section) => ({
    section,
    total: section.querySelector(".count").textContent,
    entries: all(".entry", section).map((entry) => ({ entry, text: searchable(entry), open: entry.open })),
  }));
  const words = fold(filter.value).split(/\s+/).filter(Boolean);
  const filtering = words.length > 0;
  for (const { section, total, entries } of sections) {
    for (const { entry, text, open } of entries) {
      entry.hidden = !words.every((word) => text.includes(word));
      entry.open = filtering ? !entry.hidden : open;
    }
    const found = entries.filter(({ entry }) => !entry.hidden).length;
    // A section that was cut short stays, since what it left out may match.
    section.hidden = filtering && !found && !section.querySelector(".left-out");
    section.querySelector(".count").textContent = filtering ? `${found} of ${total}` : total;
  }
  document.getElementById("overview").hidden = filtering;
  document.getElementById("no-match").hidden = !filtering || all(".entry:not([hidden])").length > 0;
});

document.getElementById("theme").addEventListener("click", () => {
  const root = document.documentElement;
  const dark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.dataset.theme = dark ? "light" : "dark";
});

document.addEventListener("click", async ({ target }) => {
  if (!target.matches(".command")) return;
  try {
    await navigator.clipboard.writeText(target.textContent);
    target.classList.add("copied");
    setTimeout(() => target.classList.remove("copied"), 1200);
  } catch {
    getSelection().selectAllChildren(target);
  }
});

document.addEventListener("keydown", (event) => {
  if (event.key === "/" && document.activeElement !== filter) {
    event.preventDefault();
    filter.focus();
  }
});
