// The parts of a row that the verdict and the tables share.
import {element, shape} from './dom.js';
import {changeText, sizeText, timeText} from './units.js';

/** @param {{site: string, class: string}} row */
export function keyOf(row) {
  return `${row.site}\n${row.class}`;
}

/** @param {{site: string, class: string}} row */
export function nameOf(row) {
  return element('span', '', element('code', '', row.site), ' ', element('code', 'muted', row.class));
}

/** @param {Row} row */
export function stackOf(row) {
  return element('ol', 'stack', ...row.stack.map(frame => element('li', frame === row.site ? 'site' : '', frame)));
}

/** @param {Record<string, any>} leak */
export function rateText(leak) {
  return `${changeText(leak.bytes_per_hour, leak.bytes_per_hour_error)}/h`;
}

/** @param {Row} leak */
export function growthText(leak) {
  if (leak.jvms) {
    return `${rateText(leak)} in the ${leak.jvms === 1 ? 'JVM' : `${leak.jvms} JVMs`} where it grows`;
  }
  const unconfirmed = leak.unconfirmed_bytes > 0 ? `; ${sizeText(leak.unconfirmed_bytes)} unconfirmed` : '';
  const doubt = leak.verdict === 'unknown' ? 'apparently ' : '';
  return `${doubt}${rateText(leak)} since ${timeText(leak.since_ms)}${unconfirmed}`;
}

/**
 * Nothing for a sum of JVMs, which has no curve.
 * @param {Row} leak
 */
export function sparkline(leak) {
  if (!leak.curve) {
    return '';
  }
  const curve = /** @type {number[]} */ (leak.curve);
  const most = Math.max(1, ...curve);
  const points = curve.map((bytes, i) => `${140 * i / (curve.length - 1)},${38 - 36 * bytes / most}`).join(' ');
  return shape('svg', {class: `spark ${leak.verdict}`, viewBox: '0 0 140 40', 'aria-hidden': 'true'},
    shape('polygon', {points: `0,40 ${points} 140,40`, fill: 'currentcolor', stroke: 'none', opacity: 0.12}),
    shape('polyline', {points}));
}
