// Forms are posted from here, so that a refusal loses nothing that was typed.

import { $, go, parse } from "./live.js";

// settleMilliseconds is how long a new form ignores taps. One that comes sooner was meant for the form before it.
const settleMilliseconds = 800;

const drafts = new Map(); // The text of each field, by its id.
const picks = new Map(); // The choice for each question, by the name of its radio buttons.

// complain shows a message until the reader closes it, or a form is taken.
function complain(message) {
  $("trouble").firstElementChild.textContent = message;
  $("trouble").hidden = !message;
}

$("trouble").lastElementChild.addEventListener("click", () => complain(""));

function unstored(typed) {
  return typed.length ? `\n${$("trouble").dataset.typed} ${typed.join(" / ")}` : "";
}

document.addEventListener("signedout", () => complain($("trouble").dataset.signedOut));

async function refusal(response) {
  const message = (await parse(response)).getElementById("message")?.textContent;
  return message ?? $("trouble").dataset[response.status === 403 ? "signedOut" : "unreached"];
}

// post sends a form, and reports whether the browser is leaving for another page.
async function post(form, body) {
  const fields = [...form.querySelectorAll("textarea[id]")];
  const response = await fetch(form.action, { method: "POST", body });
  if (response.ok && new URL(response.url).pathname !== location.pathname) {
    location.assign(response.url);
    return true;
  }
  if (response.ok || response.status === 409) for (const { id } of fields) drafts.delete(id);
  if (!response.ok) {
    const lost = response.status === 409 ? fields.map(({ value }) => value).filter(Boolean) : [];
    complain((await refusal(response)) + unstored(lost));
    return false;
  }
  complain("");
  const query = new URLSearchParams(location.search);
  query.delete("at");
  await go(query.size ? `?${query}` : "", true);
  if (form.matches(".question")) scrollTo(0, 0); // What comes next is at the top, and a round can be long.
  return false;
}

let posting = 0;

// A form is inert until the page shows what it did, so a second tap does nothing.
document.addEventListener("submit", async (event) => {
  const form = event.target;
  if (form.method !== "post" || "plain" in form.dataset) return;
  event.preventDefault();
  if (form.inert || (form.dataset.confirm && !confirm(form.dataset.confirm))) return;
  const body = new URLSearchParams(new FormData(form, event.submitter));
  form.inert = true;
  posting++;
  const leaving = await post(form, body).catch(() => complain($("trouble").dataset.unreached));
  posting--;
  form.inert = Boolean(leaving);
});

// A browser may bring a page back as it was left, with its form still inert.
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());

document.addEventListener("input", ({ target }) => {
  if (target.matches("textarea[id]")) drafts.set(target.id, target.value);
  const radio = target.matches(".words textarea") ? target.previousElementSibling : target;
  if (!radio.matches(".question [type=radio]")) return;
  radio.checked = true;
  picks.set(radio.name, radio.value);
});

document.addEventListener("updated", ({ detail }) => {
  for (const form of detail.added.filter((element) => element.matches("form.question"))) {
    form.inert = true;
    setTimeout(() => (form.inert = false), settleMilliseconds);
  }
  for (const radio of document.querySelectorAll(".question [type=radio]")) {
    if (picks.get(radio.name) === radio.value) radio.checked = true;
  }
  const { at, last } = document.querySelector("main").dataset;
  const lost = [];
  for (const [id, text] of drafts) {
    const field = $(id);
    if (field && !field.value) {
      field.value = text;
    } else if (!field && text && at === last && !posting) { // Its question was answered elsewhere.
      lost.push(($(`stands-${id}`)?.textContent ?? "") + unstored([text]));
      drafts.delete(id);
    }
  }
  if (lost.length) complain(lost.join("\n").trim());
});
