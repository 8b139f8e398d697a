// Every page works without this. It spares reloads, and adds keys and the reader's own time zone.
"use strict";

const UNDO = { up: "clear", down: "clear", read: "unread" };
const MARK_KEYS = { "+": "up", "=": "up", "-": "down", m: "read" };
const STATUS_MILLISECONDS = 1500;

function press(button, isOn) {
  button.setAttribute("aria-pressed", isOn);
  button.value = isOn ? UNDO[button.dataset.action] : button.dataset.action;
}

async function mark(form, button) {
  const body = new URLSearchParams({ mark: button.value });
  const isOn = button.value === button.dataset.action;
  const answer = await fetch(form.action, { method: "POST", body, redirect: "manual" });
  // The login has ended or the story has gone, which the page itself explains best.
  if (answer.type !== "opaqueredirect") return location.reload();
  for (const other of form.elements) {
    if (UNDO[other.dataset.action] === UNDO[button.dataset.action]) press(other, false);
  }
  press(button, isOn);
}

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (form.matches(".marks")) {
    event.preventDefault();
    mark(form, event.submitter);
  } else if (form.dataset.confirm && !confirm(form.dataset.confirm)) {
    event.preventDefault();
  } else if ("slow" in form.dataset) {
    form.ariaBusy = "true";
  }
});

// Going back shows a page as it was left, so the story that was just opened is marked here.
document.addEventListener("click", (event) => {
  const card = event.target.closest(".card > .headline a")?.closest(".card");
  if (card) press(card.querySelector("[data-action=read]"), true);
});
addEventListener("pageshow", () => {
  for (const form of document.forms) form.ariaBusy = null;
});

function step(by) {
  const links = [...document.querySelectorAll(".card :is(h2, h3) a, .wire h3 a")];
  const here = document.activeElement.closest(".card, .wire li");
  const next = links[links.findIndex((link) => here?.contains(link)) + by];
  next?.focus({ preventScroll: true });
  next?.scrollIntoView({ block: "center" });
}

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.target.matches("input, textarea, select")) return;
  if (event.key === "j" || event.key === "k") {
    step(event.key === "j" ? 1 : -1);
  } else if (event.key === "/") {
    event.preventDefault();
    document.querySelector("[type=search]")?.focus();
  } else if (event.key in MARK_KEYS) {
    const card = event.target.closest(".card") ?? document.querySelector(".feature .card");
    card?.querySelector(`[data-action=${MARK_KEYS[event.key]}]`)?.click();
  }
});
document.querySelector(".keys")?.removeAttribute("hidden");

const moments = new Intl.DateTimeFormat(undefined, { dateStyle: "full", timeStyle: "long" });
for (const time of document.querySelectorAll("time")) {
  time.title = moments.format(new Date(time.dateTime));
}

async function watch(note) {
  const answer = await fetch(note.dataset.status);
  if (!answer.ok) return;
  const status = await answer.json();
  const left = status[note.dataset.count];
  if (document.querySelector("[data-awaits-stories]") && (status.has_stories || status.is_failing)) {
    location.reload();
  } else if (!left && status.is_current) {
    for (const child of note.children) child.hidden = !child.hidden;
  } else {
    if (left) note.querySelector("b").textContent = left.toLocaleString("en");
    setTimeout(watch, STATUS_MILLISECONDS, note);
  }
}
const note = document.querySelector(".working");
if (note) setTimeout(watch, STATUS_MILLISECONDS, note);
