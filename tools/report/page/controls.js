// The controls that stand for a setting, and the button that copies text.
import {byId, element, inputById} from './dom.js';
import {change, follow, listOf, oneOf, textOf, toggle} from './state.js';

const COPIED_MS = 2000;

/**
 * Makes the buttons `PREFIX-VALUE` a choice for the setting `PREFIX.view`. The first is the default.
 * @param {string} prefix
 * @param {string[]} values
 * @param {Record<string, string>} [also] what else a click sets
 */
export function choice(prefix, values, also) {
  const key = `${prefix}.view`;
  for (const value of values) {
    const button = byId(`${prefix}-${value}`);
    button.onclick = () => change({...also, [key]: value});
    follow([key], () => button.setAttribute('aria-pressed', String(oneOf(key, values) === value)));
  }
}

/**
 * Returns the way to read it.
 * @param {string} key with a dash for its dot, the id of the box
 * @param {boolean} usual
 * @param {Record<string, string>} also what else a click sets
 */
export function checkbox(key, usual, also) {
  const box = inputById(key.replace('.', '-'));
  const isOn = () => oneOf(key, usual ? ['on', 'off'] : ['off', 'on']) === 'on';
  box.onchange = () => change({...also, [key]: box.checked === usual ? '' : box.checked ? 'on' : 'off'});
  follow([key], () => {
    box.checked = isOn();
  });
  return isOn;
}

/**
 * @param {HTMLInputElement} input
 * @param {string} key
 * @param {Record<string, string>} also what else typing sets
 */
export function searchBox(input, key, also) {
  input.oninput = () => change({...also, [key]: input.value});
  follow([key], () => {
    if (input.value !== textOf(key)) {
      input.value = textOf(key);
    }
  });
}

/**
 * Its content is made when it is first opened.
 * @param {string} id a digest
 * @param {Node | string} title
 * @param {() => Node[]} content
 */
export function fold(id, title, content) {
  const summary = element('summary', typeof title === 'string' ? 'muted' : '', title);
  const details = element('details', '', summary);
  summary.onclick = event => {
    event.preventDefault();
    toggle('open', id);
  };
  follow(['open'], () => {
    details.open = listOf('open').includes(id);
    if (details.open && details.children.length === 1) {
      details.append(...content());
    }
  });
  return details;
}

/**
 * @param {string} title
 * @param {() => string} text
 */
export function copyButton(title, text) {
  const button = element('button', 'copy', title);
  button.setAttribute('aria-live', 'polite');
  button.onclick = () => {
    // navigator.clipboard is missing where the page is served by plain HTTP, as from many CI servers.
    const source = element('textarea', 'unseen', text());
    source.readOnly = true;
    document.body.append(source);
    source.select();
    button.textContent = document.execCommand('copy') ? 'Copied' : 'The browser refused to copy';
    source.remove();
    button.focus({preventScroll: true});
    setTimeout(() => button.replaceChildren(title), COPIED_MS);
  };
  return button;
}
