// The parts of a row, and the notes, that the page's sections share.
import {copyButton} from './controls.js';
import {element, shape} from './dom.js';
import {timeText} from './units.js';

/** @param {{site: string, class: string}} row */
export function nameOf(row) {
  return element('span', '', element('code', '', row.site), ' ', element('code', 'muted', row.class));
}

/** @typedef {{site?: string, class?: string, stack: string[]}} Trace innermost first */

/** @param {Trace} trace */
export function stackText(trace) {
  return [...(trace.class ? [trace.class] : []), ...trace.stack.map(frame => `\tat ${frame}`), ''].join('\n');
}

/**
 * A stack, and the controls below it.
 * @param {Trace} trace
 * @param {(frame: number) => boolean} isMarked
 * @param {(Node | string)[]} controls besides the one that copies it
 */
export function stackOf(trace, isMarked = () => false, ...controls) {
  const frames = trace.stack.map((frame, i) =>
    element('li', frame === trace.site ? 'site' : '', isMarked(i) ? element('mark', '', frame) : frame));
  return [element('ol', 'stack', ...frames),
    element('div', 'controls', copyButton('Copy stack', () => stackText(trace)), ...controls)];
}

/**
 * A path with arrows, which breaks between its links.
 * @param {string[]} links
 * @param {number} marked the index of the one that stands out
 * @param {string} className of that one
 */
export function linksOf(links, marked, className = '') {
  return links.flatMap((link, i) => {
    const words = i === marked ? element('strong', className, link) : link;
    return i > 0 ? [' ', element('span', 'link', element('span', 'muted', '→\u00a0'), words)] : [words];
  });
}

/** @param {Note} note */
export function noteOf({label, text, frames}) {
  return [`${label}: ${text}`, ...(frames.length ? stackOf({stack: frames}) : [])];
}

/** @param {Leak} leak */
export function growthText({growth, since_ms: sinceMs, unconfirmed}) {
  return growth + (sinceMs ? ` since ${timeText(sinceMs)}` : '') + (unconfirmed ? `; ${unconfirmed} unconfirmed` : '');
}

/**
 * Nothing for a sum of JVMs, which has no curve.
 * @param {Leak} leak
 */
export function sparkline(leak) {
  if (!leak.curve) {
    return '';
  }
  const {curve} = leak;
  const most = Math.max(1, ...curve);
  const points = curve.map((bytes, i) => `${140 * i / (curve.length - 1)},${38 - 36 * bytes / most}`).join(' ');
  return shape('svg', {class: `spark ${leak.verdict}`, viewBox: '0 0 140 40', 'aria-hidden': 'true'},
    shape('polygon', {points: `0,40 ${points} 140,40`, fill: 'currentcolor', stroke: 'none', opacity: 0.12}),
    shape('polyline', {points}));
}
