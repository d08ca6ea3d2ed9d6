// Building elements. A string is always a text node, and never markup.

/** `h("td.wrong", { title }, "text", child)`. A child that is null or false is left out. */
function h(selector, properties, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = Object.assign(document.createElement(tag), properties);
  element.classList.add(...classes);
  return fill(element, children);
}

function fill(element, ...children) {
  element.replaceChildren();
  for (const child of children.flat(Infinity)) {
    if (child !== null && child !== undefined && child !== false) element.append(child);
  }
  return element;
}

/** A button that is shown as on or off. */
function toggle(selector, isOn, onclick, ...children) {
  const button = h(`button${selector}`, { onclick }, children);
  button.setAttribute("aria-pressed", isOn);
  return button;
}

const byId = (id) => document.getElementById(id);
const NUMBERS = new Intl.NumberFormat("en");
const number = (value) => NUMBERS.format(value);
const capital = (text) => text[0].toUpperCase() + text.slice(1);
