// Forms are posted from here, so that a refusal loses nothing that was typed.

import { $, go, parse } from "./live.js";

// settleMilliseconds is how long a new form ignores taps. One that comes sooner was meant for the form before it.
const settleMilliseconds = 800;

const drafts = new Map(); // The text of each field, by its id.

// complain shows a message until the reader closes it, or a form is taken.
function complain(message) {
  $("trouble").firstElementChild.textContent = message;
  $("trouble").hidden = !message;
}

$("trouble").lastElementChild.addEventListener("click", () => complain(""));

function unstored(typed) {
  return typed.length ? `\n${$("trouble").dataset.typed} ${typed.join(" / ")}` : "";
}

document.addEventListener("submit", async (event) => {
  const form = event.target;
  if (form.method !== "post" || "plain" in form.dataset) return;
  event.preventDefault();
  if (form.inert || (form.dataset.confirm && !confirm(form.dataset.confirm))) return;
  const body = new URLSearchParams(new FormData(form, event.submitter));
  const fields = [...form.querySelectorAll("textarea[id]")];
  for (const { id } of fields) drafts.delete(id);
  form.inert = true;
  try {
    const response = await fetch(form.action, { method: "POST", body });
    if (response.ok && new URL(response.url).pathname !== location.pathname) {
      location.assign(response.url);
      return; // The form stays inert until the next page has come.
    }
    if (response.ok) {
      complain("");
      go("", true);
    } else {
      const message = (await parse(response)).getElementById("message")?.textContent ?? response.statusText;
      const lost = response.status === 409 ? fields.map(({ value }) => value).filter(Boolean) : [];
      complain(message + unstored(lost));
    }
  } catch (error) {
    complain(error.message);
  }
  form.inert = false;
});

// A browser may bring a page back as it was left, with its form still inert.
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());

document.addEventListener("input", ({ target }) => {
  if (!target.matches("textarea[id]")) return;
  drafts.set(target.id, target.value);
  if (target.parentElement.matches(".words")) target.previousElementSibling.checked = true;
});

document.addEventListener("updated", ({ detail }) => {
  for (const form of detail.added.filter((element) => element.matches("form.question"))) {
    form.inert = true;
    setTimeout(() => (form.inert = false), settleMilliseconds);
  }
  const { at, last } = document.querySelector("main").dataset;
  for (const [id, text] of drafts) {
    const field = $(id);
    if (field && !field.value) {
      field.value = text;
    } else if (!field && text && at === last) { // Its question was answered elsewhere.
      complain(unstored([text]).trim());
      drafts.delete(id);
    }
  }
});
