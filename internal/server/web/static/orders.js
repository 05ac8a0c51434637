// Conveniences for the forms that order items, which work without them.
"use strict";

const orders = document.getElementById("orders");
if (orders) {
  const whole = orders.matches(".whole");
  const picksOf = (parent) => [...parent.querySelectorAll("[name=pick]")];
  const count = () => {
    for (const all of orders.querySelectorAll(".all")) {
      const picks = picksOf(all.closest("table"));
      all.parentElement.hidden = false;
      all.checked = picks.every((pick) => pick.checked);
      all.indeterminate = !all.checked && picks.some((pick) => pick.checked);
    }
    if (!whole) document.getElementById("selected").textContent = `${picksOf(orders).filter((pick) => pick.checked).length} selected`;
  };
  count();

  // The server adds the order up, so that there is one way of doing it.
  let asked = 0;
  const addUp = async (turn) => {
    if (turn !== asked) return;
    const sum = await fetch("/supplier/total", { method: "POST", body: new URLSearchParams(new FormData(orders)) })
      .then((reply) => reply.json())
      .catch(() => ({ total: "The total is not known", minimum: "", rows: {} }));
    if (turn !== asked) return;
    document.getElementById("total").textContent = sum.total;
    Object.assign(document.getElementById("minimum"), { textContent: sum.minimum, className: sum.short ? "again" : "" });
    for (const pick of picksOf(orders)) {
      for (const part of ["value", "packs"]) pick.closest("tr").querySelector("." + part).textContent = sum.rows[pick.value]?.[part] ?? "";
    }
  };

  orders.addEventListener("input", ({ target }) => {
    if (target.matches(".all")) picksOf(target.closest("table")).forEach((pick) => (pick.checked = target.checked));
    if (whole && target.matches(".quantity")) picksOf(target.closest("tr"))[0].checked = !/^\s*0?\s*$/.test(target.value);
    count();
    if (whole && target.closest("table")) setTimeout(addUp, 200, ++asked);
  });

  // Enter does what the field belongs to. In a supplier's order, which is recorded whole, it goes to the next field.
  orders.addEventListener("keydown", (event) => {
    const field = event.target;
    if (event.key !== "Enter" || !field.matches("input")) return;
    event.preventDefault();
    if (field.matches(".pick input")) orders.elements.due?.focus();
    else if (!whole || field.name === "add") field.closest(".act, .fields").querySelector("button").click();
    else {
      const fields = [...orders.querySelectorAll(".quantity, .selection input, #record")];
      fields[fields.indexOf(field) + 1].focus();
    }
  });

  // As a button of this form, Undo keeps what has been typed in it. It joins only when pressed, or Enter could press it.
  document.getElementById("undo")?.addEventListener("click", ({ target }) => target.setAttribute("form", "orders"));
}

const printNow = document.getElementById("print-now");
if (printNow) {
  printNow.hidden = false;
  printNow.addEventListener("click", () => print());
}
