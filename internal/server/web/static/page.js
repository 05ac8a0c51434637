// Conveniences only: every view and action works without this file.
"use strict";

const here = new URL(location);
if (here.searchParams.has("notice")) {
  here.searchParams.delete("notice");
  history.replaceState(null, "", here);
}

// A second press would replace the first one's notice with "already taken".
addEventListener("submit", (event) => {
  const form = event.target;
  if (form.method !== "post") return;
  if (form.ariaBusy) return event.preventDefault();
  form.ariaBusy = "true";
  if (event.submitter?.dataset.busy) event.submitter.textContent = event.submitter.dataset.busy;
});
addEventListener("pageshow", (event) => event.persisted && location.reload());

addEventListener("keydown", (event) => {
  const search = document.querySelector("[type=search]");
  if (event.key === "/" && search && !event.target.matches("input, select")) {
    event.preventDefault();
    search.focus();
  }
});

const orders = document.getElementById("orders");
if (orders) {
  const all = document.getElementById("all");
  const picks = [...orders.querySelectorAll("[name=pick]")];
  const count = () => {
    const ticked = picks.filter((pick) => pick.checked).length;
    all.checked = ticked === picks.length;
    all.indeterminate = ticked > 0 && !all.checked;
    document.getElementById("selected").textContent = `${ticked} selected`;
  };
  all.hidden = false;
  count();

  orders.addEventListener("input", ({ target }) => {
    if (target === all) picks.forEach((pick) => (pick.checked = all.checked));
    count();
  });

  // Enter does what the field belongs to: it takes its row, or goes on to the selection's fields.
  orders.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || !event.target.matches("input")) return;
    event.preventDefault();
    if (event.target.matches(".pick input")) orders.elements.due.focus();
    else event.target.closest(".act, .fields").querySelector("button").click();
  });
}
