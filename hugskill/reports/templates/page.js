const search = document.getElementById("search");
const entries = [...document.querySelectorAll("#entries > details")];
let texts;

function filter() {
  texts ??= entries.map((entry) => entry.textContent.toLowerCase());
  const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
  entries.forEach((entry, at) => (entry.hidden = !words.every((word) => texts[at].includes(word))));
  const shown = entries.filter((entry) => !entry.hidden).length;
  document.getElementById("found").textContent = words.length ? `${shown} of ${entries.length}` : "";
}

function reveal() {
  const target = document.getElementById(decodeURIComponent(location.hash.slice(1)));
  if (target?.tagName !== "DETAILS") return;
  target.hidden = false;
  target.open = true;
  target.scrollIntoView();
}

search?.addEventListener("input", filter);
addEventListener("hashchange", reveal);
reveal();
