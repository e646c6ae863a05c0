// Builds elements. Strings only ever become text nodes, so a name from a JVM can't turn into markup.

/** @typedef {Node | string} Content */

/** @param {string} id */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {string} id */
export function inputById(id) {
  return /** @type {HTMLInputElement} */ (byId(id));
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {Content[]} children
 */
export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {Content[]} children
 */
export function shape(tag, attributes, ...children) {
  const made = document.createElementNS('http://www.w3.org/2000/svg', tag);
  for (const [name, value] of Object.entries(attributes)) {
    made.setAttribute(name, String(value));
  }
  made.append(...children);
  return made;
}

/** @param {string} colour the name of a CSS variable */
export function swatch(colour) {
  const made = element('span', 'swatch');
  made.style.background = `var(${colour})`;
  return made;
}

/**
 * Makes the buttons `PREFIX-VALUE` a choice of one, and chooses the first.
 * @template {string} Value
 * @param {string} prefix
 * @param {Value[]} values
 * @param {(value: Value) => void} chosen
 */
export function choice(prefix, values, chosen) {
  for (const value of values) {
    byId(`${prefix}-${value}`).onclick = () => {
      values.forEach(other => byId(`${prefix}-${other}`).setAttribute('aria-pressed', String(other === value)));
      chosen(value);
    };
  }
  byId(`${prefix}-${values[0]}`).click();
}

/**
 * Shows the tooltip beside a point of the window, and inside the window.
 * @param {number} x
 * @param {number} y
 * @param {Content[]} lines
 */
export function showTooltip(x, y, lines) {
  const tip = byId('tooltip');
  tip.replaceChildren(...lines.map(line => element('div', '', line)));
  tip.hidden = false;
  const {clientWidth, clientHeight} = document.documentElement;
  const fitsBelow = y + 16 + tip.offsetHeight < clientHeight;
  tip.style.left = `${Math.max(8, Math.min(x + 12, clientWidth - tip.offsetWidth - 8))}px`;
  tip.style.top = `${Math.max(8, fitsBelow ? y + 16 : y - 16 - tip.offsetHeight)}px`;
}

export function hideTooltip() {
  byId('tooltip').hidden = true;
}
