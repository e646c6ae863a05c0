// Bytes over time: stacked layers, a line for their whole, and marks.
import {byId, element, shape, swatch} from './dom.js';
import {follow, listOf, toggle} from './state.js';
import {hideTooltip, showTooltip} from './tooltip.js';
import {estimateText, sizeText, timeText} from './units.js';

const MARGIN = {left: 60, right: 8, top: 10, bottom: 24};
const HIDDEN = 'chart.hide';
const DAY_S = 86400;
const TIME_STEPS_S = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 10800, 21600, 43200, DAY_S,
  2 * DAY_S, 7 * DAY_S, 14 * DAY_S];

/**
 * Round times, no more than `most`.
 * @param {number} from
 * @param {number} to
 * @param {number} most
 */
function timeTicks(from, to, most) {
  const seconds = TIME_STEPS_S.find(step => step * 1000 * most >= to - from) || (to - from) / 1000;
  const step = seconds * 1000, zone = new Date(from).getTimezoneOffset() * 60e3;
  const [start, end] = seconds >= DAY_S ? [5, 10] : to - from > DAY_S * 1000 ? [5, 16] : [11, seconds < 60 ? 19 : 16];
  const first = Math.ceil((from - zone) / step) * step + zone;
  return Array.from({length: Math.floor((to - first) / step) + 1}, (_, i) => first + i * step)
    .map(ms => ({ms, text: timeText(ms).slice(start, end)}));
}

/** @param {{id: string}} part */
function isShown({id}) {
  return !listOf(HIDDEN).includes(id);
}

/**
 * @typedef {object} Drawing
 * @property {string} id of the drawing
 * @property {string} legend the id of that
 * @property {{time_ms: number, line: number, confirmed?: boolean, remark: string}[]} points
 * @property {{id: string, name: string}} line
 * @property {{id: string, colour: string, name: () => Node | string, bytes: number[], errors?: number[]}[]} layers
 */

class Chart {
  /** @param {Drawing} drawing */
  constructor({id, legend, points, line, layers}) {
    this.points = points;
    this.svg = byId(id);
    this.legend = byId(legend);
    this.layers = layers;
    this.used = line;
    this.cursor = shape('path', {class: 'cursor'});
    this.from = points[0].time_ms;
    this.to = points[points.length - 1].time_ms;
    this.width = this.height = 0;
    this.layers.forEach(layer => this.addToLegend(layer, swatch(layer.colour), layer.name()));
    this.addToLegend(line, element('span', 'swatch line'), line.name);
    this.svg.onpointermove = event => this.point(event);
    this.svg.onpointerleave = hideTooltip;
  }

  /**
   * @param {{id: string}} part
   * @param {(Node | string)[]} label
   */
  addToLegend(part, ...label) {
    const button = element('button', '', ...label);
    button.onclick = () => toggle(HIDDEN, part.id);
    follow([HIDDEN], () => button.setAttribute('aria-pressed', String(isShown(part))));
    this.legend.append(button);
  }

  /** @param {number} ms */
  x(ms) {
    return MARGIN.left + (this.width - MARGIN.left - MARGIN.right) * (ms - this.from) / (this.to - this.from);
  }

  /**
   * Draws the axes for values up to `most`, and returns the vertical scale.
   * @param {number} most
   */
  drawAxes(most) {
    const step = 2 ** Math.ceil(Math.log2(Math.max(most, 1024) / 6)), steps = Math.max(1, Math.ceil(most / step));
    const y = (/** @type {number} */ bytes) =>
      MARGIN.top + (this.height - MARGIN.top - MARGIN.bottom) * (1 - bytes / (steps * step));
    for (let i = 0; i <= steps; i++) {
      this.svg.append(shape('path', {class: 'grid', d: `M${MARGIN.left},${y(i * step)}H${this.x(this.to)}`}),
        shape('text', {x: MARGIN.left - 8, y: y(i * step) + 4, 'text-anchor': 'end'}, sizeText(i * step)));
    }
    for (const {ms, text} of timeTicks(this.from, this.to, Math.max(2, this.width / 130))) {
      const anchor = this.x(ms) > this.width - 36 ? 'end' : 'middle';
      this.svg.append(shape('path', {class: 'grid', d: `M${this.x(ms)},${y(0)}v5`}),
        shape('text', {x: this.x(ms), y: this.height - 4, 'text-anchor': anchor}, text));
    }
    return y;
  }

  draw() {
    ({width: this.width, height: this.height} = this.svg.getBoundingClientRect());
    this.svg.replaceChildren();
    const layers = this.layers.filter(isShown);
    const edges = [this.points.map(() => 0)];
    layers.forEach((layer, below) => edges.push(layer.bytes.map((bytes, i) => edges[below][i] + bytes)));
    const top = edges[layers.length];
    const used = isShown(this.used) ? this.points.map(point => point.line) : [];
    const y = this.drawAxes(Math.max(...top, ...used));
    const line = (/** @type {number[]} */ values) =>
      values.map((bytes, i) => `${this.x(this.points[i].time_ms)},${y(bytes)}`);
    layers.forEach((layer, i) => this.svg.append(shape('polygon',
      {points: [...line(edges[i + 1]), ...line(edges[i]).reverse()].join(' '), fill: `var(${layer.colour})`})));
    this.svg.append(shape('polyline', {class: 'used', points: line(used).join(' ')}), this.cursor);
    const confirmed = [...this.points.keys()].filter(i => this.points[i].confirmed);
    const r = confirmed.length > this.width / 16 ? 1.5 : 3;
    this.svg.append(...confirmed.map(i =>
      shape('circle', {class: 'confirmed', cx: this.x(this.points[i].time_ms), cy: y(top[i]), r})));
  }

  /** @param {PointerEvent} event */
  point(event) {
    const x = event.clientX - this.svg.getBoundingClientRect().left;
    const distances = this.points.map(point => Math.abs(this.x(point.time_ms) - x));
    const at = distances.indexOf(Math.min(...distances)), point = this.points[at];
    this.cursor.setAttribute('d', `M${this.x(point.time_ms)},${MARGIN.top}V${this.height - MARGIN.bottom}`);
    const layers = this.layers.filter(layer => isShown(layer) && layer.bytes[at] > 0).reverse();
    showTooltip(event, [
      element('strong', '', timeText(point.time_ms)),
      point.remark,
      ...layers.map(({colour, bytes, errors, name}) => element('span', '', swatch(colour),
        `${errors ? estimateText(bytes[at], errors[at]) : sizeText(bytes[at])} `, name())),
    ], this.svg, () => this.cursor.removeAttribute('d'));
  }
}

/** @param {{time_ms: number}[]} points */
export function canBeDrawn(points) {
  return points.length > 1 && points[0].time_ms < points[points.length - 1].time_ms;
}

/** @param {Drawing} drawing */
export function showChart(drawing) {
  const chart = new Chart(drawing);
  follow([HIDDEN], () => chart.draw());
  addEventListener('resize', () => chart.draw());
}
