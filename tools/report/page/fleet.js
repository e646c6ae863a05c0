// The table of the JVMs in a merged report, each with its own verdict.
import {byId, element} from './dom.js';
import {rateText} from './rows.js';
import {bytesText, durationText, sizeText, timeText} from './units.js';

const FIRST_PARTS = 10;

/** @param {Part} part */
function partVerdict({verdict}) {
  return verdict.answer === 'growing' ? 'growing' : verdict.settled ? 'no growth' : 'unknown';
}

/** @param {Part} part */
function partDetails({target, jvm, verdict}) {
  return element('details', '',
    element('summary', '', element('code', '', target), ' ', element('span', 'muted', jvm.name)),
    element('p', 'muted', `pid ${jvm.pid} · Java ${jvm.java_version} · ${timeText(jvm.time_ms)}`),
    element('p', '', verdict.sentence), element('p', '', verdict.outside_heap?.advice || ''));
}

/** @type {[title: string, className: string, cell: (part: Part) => Node | string][]} */
const PART_COLUMNS = [
  ['JVM', 'text', partDetails],
  ['State', 'text', ({jvm}) => jvm.state],
  ['Verdict', 'text', part => element('span', partVerdict(part).replace(' ', '-'), partVerdict(part))],
  ['Rate', '', ({verdict}) => verdict.answer === 'growing' ? rateText(verdict.growth) : '–'],
  ['Full in', '', ({verdict}) => verdict.full_in_ms === null ? '–' : durationText(verdict.full_in_ms)],
  ['Live', '', ({totals}) => totals.collections > 0 ? bytesText(totals, 'live') : '–'],
  ['Heap in use', '', ({totals}) => `${sizeText(totals.heap_used_bytes)} of ${sizeText(totals.heap_max_bytes)}`],
];

/** @param {Part[]} parts */
export function showParts(parts) {
  const rank = (/** @type {Part} */ part) => ['growing', 'unknown', 'no growth'].indexOf(partVerdict(part));
  const left = (/** @type {Part} */ part) => part.verdict.full_in_ms ?? Number.MAX_SAFE_INTEGER;
  const rows = [...parts].sort((a, b) => rank(a) - rank(b) || left(a) - left(b)).map(part =>
    element('tr', 'row', ...PART_COLUMNS.map(([, className, cell]) => element('td', className, cell(part)))));
  const headings = PART_COLUMNS.map(([title, className]) => element('th', className, title));
  const body = element('tbody', '', ...rows.slice(0, FIRST_PARTS));
  const more = element('button', 'more', `Show all ${rows.length}`);
  more.hidden = rows.length <= FIRST_PARTS;
  more.onclick = () => {
    body.replaceChildren(...rows);
    more.hidden = true;
  };
  const table = element('table', '', element('thead', '', element('tr', '', ...headings)), body);
  byId('parts').append(element('div', 'scroller', table), element('div', 'controls', more));
  byId('parts').hidden = false;
}
