// Making elements. A string always becomes a text node, so stored text can never become markup.

export const byId = (id) => document.getElementById(id);

export function make(name, ...children) {
  const [tag, ...classes] = name.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  element.append(...children.flat().filter(Boolean));
  return element;
}

export function button(name, onclick, ...children) {
  return Object.assign(make(name, ...children), { onclick });
}

export function part(fraction) {
  const element = make("span");
  element.style.setProperty("--part", `${100 * fraction}%`);
  return element;
}

export const empty = (title, advice) => make("div.empty", make("strong", title), advice);

export function press(group, value) {
  for (const each of group.children) each.ariaPressed = each.value === value;
}

let hiding;

export function toast(text, { failed = false, undo } = {}) {
  const box = byId("toast");
  box.replaceChildren(text, ...(undo ? [button("button", undo, "Undo")] : []));
  box.classList.toggle("failed", failed);
  box.hidden = false;
  clearTimeout(hiding);
  hiding = setTimeout(() => (box.hidden = true), failed || undo ? 10000 : 4000);
}
