// The one tooltip. It goes as soon as what it describes is scrolled away from under it.
import {byId, element} from './dom.js';

/** @type {{anchor: Element, top: number, gone: () => void} | undefined} */
let shown;

/**
 * Shows it beside a point of the window, and inside the window.
 * @param {{x: number, y: number}} at
 * @param {(Node | string)[]} lines
 * @param {Element} anchor scrolls with what the lines describe
 * @param {() => void} gone is called when it is hidden
 */
export function showTooltip({x, y}, lines, anchor, gone) {
  const tip = byId('tooltip');
  tip.replaceChildren(...lines.map(line => element('div', '', line)));
  tip.hidden = false;
  const {clientWidth, clientHeight} = document.documentElement;
  const fitsBelow = y + 16 + tip.offsetHeight < clientHeight;
  tip.style.left = `${Math.max(8, Math.min(x + 12, clientWidth - tip.offsetWidth - 8))}px`;
  tip.style.top = `${Math.max(8, fitsBelow ? y + 16 : y - 16 - tip.offsetHeight)}px`;
  shown = {anchor, top: anchor.getBoundingClientRect().top, gone};
}

export function hideTooltip() {
  const last = shown;
  shown = undefined;
  byId('tooltip').hidden = true;
  last?.gone();
}

// A key scrolls first and then shows the tooltip, but the scroll's event comes last.
addEventListener('scroll', () => {
  if (shown && shown.anchor.getBoundingClientRect().top !== shown.top) {
    hideTooltip();
  }
}, {capture: true});
