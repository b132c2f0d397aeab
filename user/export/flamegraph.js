// SPDX-License-Identifier: MIT
// Zoom and search for a flame graph. Names are only ever handled as text nodes.
"use strict";

const byId = (id) => document.getElementById(id);
const LEAST_LABEL_PX = 24;

// In pre-order. A frame covers [start, start + weight) of the first frame's weight.
const frames = Array.from(byId("frames").children, (element) => ({
  element,
  name: element.querySelector("text").textContent,
  start: Number(element.dataset.start),
  weight: Number(element.dataset.weight),
  y: Number(element.getAttribute("y")),
}));
const root = frames[0];
let focus = root;

function zoom(target) {
  const end = target.start + target.weight;
  const pixels = document.documentElement.getBoundingClientRect().width;
  focus = target;
  for (const frame of frames) {
    const from = Math.max(frame.start, target.start);
    const share = (Math.min(frame.start + frame.weight, end) - from) / target.weight;
    frame.element.classList.toggle("hidden", !(share > 0));
    if (!(share > 0)) continue;
    frame.element.classList.toggle("caller", frame.y < target.y);
    frame.element.classList.toggle("narrow", share * pixels < LEAST_LABEL_PX);
    frame.element.setAttribute("x", `${(100 * (from - target.start)) / target.weight}%`);
    frame.element.setAttribute("width", `${100 * share}%`);
  }
  byId("reset").classList.toggle("hidden", target === root);
}

// Text such as "<lambda" or "operator[" is meant literally, whether or not it is a valid pattern.
function matcher(query) {
  const literally = (name) => name.toLowerCase().includes(query.toLowerCase());
  try {
    const pattern = new RegExp(query, "i");
    return (name) => literally(name) || pattern.test(name);
  } catch {
    return literally;
  }
}

function search(query) {
  const matches = matcher(query);
  let matched = 0;
  let countedUntil = 0;
  for (const frame of frames) {
    const hit = query !== "" && frame !== root && matches(frame.name);
    frame.element.classList.toggle("match", hit);
    if (hit && frame.start >= countedUntil) {
      matched += frame.weight;
      countedUntil = frame.start + frame.weight;
    }
  }
  byId("matched").textContent =
    query && `${((100 * matched) / (root.weight || 1)).toFixed(2)}% matched`;
}

function reset() {
  byId("search").value = "";
  search("");
  if (root.weight) zoom(root);
}

for (const frame of frames) {
  frame.element.addEventListener("click", () => frame.weight && zoom(frame));
  frame.element.addEventListener("mouseenter", () => {
    byId("details").textContent = frame.element.querySelector("title").textContent;
  });
}
byId("reset").addEventListener("click", () => zoom(root));
byId("search").addEventListener("input", (event) => search(event.target.value));
addEventListener("resize", () => focus.weight && zoom(focus));
addEventListener("keydown", (event) => {
  if (event.key === "Escape") reset();
  if (event.key === "/" && event.target !== byId("search")) {
    event.preventDefault();
    byId("search").focus();
  }
});
byId("controls").classList.remove("hidden");
reset();
