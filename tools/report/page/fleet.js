// The table of the JVMs in a merged report, each with its own verdict.
import {byId, element} from './dom.js';
import {timeText} from './units.js';

const FIRST_PARTS = 10;

/** @param {Part} part */
function partDetails({target, jvm, sentence, outside}) {
  return element('details', '',
    element('summary', '', element('code', '', target), ' ', element('span', 'muted', jvm.name)),
    element('p', 'muted', `pid ${jvm.pid} · Java ${jvm.java_version} · ${timeText(jvm.time_ms)}`),
    element('p', '', sentence), element('p', '', outside || ''));
}

/** @type {[title: string, className: string, cell: (part: Part) => Node | string][]} */
const PART_COLUMNS = [
  ['JVM', 'text', partDetails],
  ['State', 'text', ({jvm}) => jvm.state],
  ['Verdict', 'text', ({verdict}) => element('span', verdict.replace(' ', '-'), verdict)],
  ['Rate', '', part => part.rate],
  ['Full in', '', part => part.full_in],
  ['Live', '', part => part.live],
  ['Heap in use', '', part => part.heap],
];

/** @param {Part[]} parts */
export function showParts(parts) {
  const rows = parts.map(part =>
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
