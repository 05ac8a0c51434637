// A form does not send a file's modification time. Without this script, the page asks when the stock was counted.
"use strict";

for (const form of document.querySelectorAll("form.upload")) {
  const describe = (input) => {
    const file = input.files[0];
    form.elements[`${input.name}.saved`].value = file?.lastModified ?? "";
    input.setCustomValidity(file?.size > form.dataset.limit ? `A file may be at most ${form.dataset.limit / 2 ** 30} GiB.` : "");
  };
  const inputs = [...form.querySelectorAll("[type=file]")];
  inputs.forEach((input) => input.addEventListener("change", () => describe(input)));
  form.addEventListener("submit", () => inputs.forEach(describe)); // a reload can keep a chosen file
}

const zone = document.querySelector("input[name$='.time_zone']");
if (zone) zone.value = Intl.DateTimeFormat().resolvedOptions().timeZone;
