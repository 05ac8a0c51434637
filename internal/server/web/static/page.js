// Conveniences only: every view and action works without this file.
"use strict";

const here = new URL(location);
if (here.searchParams.has("notice")) {
  here.searchParams.delete("notice");
  history.replaceState(null, "", here);
}

// An action reloads the page. Its place is kept by row, since the rows above may come and go.
const rowsOf = () => [...document.querySelectorAll("main :is(.list tbody tr, .cause)")];
const controlsOf = (parent) => [...parent.querySelectorAll("a, button, input:not([type=hidden])")];
const kindOf = (control) => [control.localName, control.type, control.id, control.className, control.getAttribute("formaction")].join();

function keepPlace(control) {
  const rows = rowsOf();
  const own = rows.findIndex((row) => row.contains(control));
  const index = own >= 0 ? own : rows.findIndex((row) => row.getBoundingClientRect().top >= 0);
  const top = (rows[index] ?? document.querySelector("h1")).getBoundingClientRect().top;
  sessionStorage.place = JSON.stringify({ path: location.pathname, index, top, scrolled: scrollY > 0, inRow: own >= 0, kind: kindOf(control) });
}

function returnToPlace({ path, index, top, scrolled, inRow, kind }) {
  if (path !== location.pathname) return;
  const row = index < 0 ? undefined : (rowsOf()[index] ?? rowsOf().at(-1));
  if (scrolled) scrollBy(0, (row ?? document.querySelector("h1")).getBoundingClientRect().top - top);
  const same = controlsOf((inRow && row) || document.querySelector("main")).find((control) => kindOf(control) === kind && control.checkVisibility());
  // Where that control has gone, focus goes to one that changes nothing if it is pressed again.
  (same ?? (row && controlsOf(row)[0]))?.focus({ preventScroll: true });
  if (same?.closest(".find")) rowsOf().at(-1)?.scrollIntoView({ block: "nearest" });
}

if (sessionStorage.place) returnToPlace(JSON.parse(sessionStorage.place));
sessionStorage.removeItem("place");
document.querySelector(".sure input:not(:checked)")?.focus();

const dismiss = document.getElementById("dismiss");
if (dismiss) {
  dismiss.hidden = false;
  dismiss.addEventListener("click", () => dismiss.parentElement.remove());
}

// A second press would replace the first one's notice with "already ordered".
addEventListener("submit", (event) => {
  const form = event.target;
  if (form.method !== "post" || event.submitter?.hasAttribute("data-stays")) return;
  if (form.ariaBusy) return event.preventDefault();
  form.ariaBusy = "true";
  keepPlace(form.contains(document.activeElement) ? document.activeElement : (event.submitter ?? form));
  if (event.submitter?.dataset.busy) event.submitter.textContent = event.submitter.dataset.busy;
});
addEventListener("pageshow", (event) => event.persisted && location.reload());

addEventListener("keydown", (event) => {
  const search = document.querySelector("[type=search]");
  if (event.key === "/" && search && !event.target.matches("input, select, textarea")) {
    event.preventDefault();
    search.focus();
  }
});
