// The table of the JVMs in a merged report, each with its own verdict.
import {fold} from './controls.js';
import {byId, element} from './dom.js';
import {showGrid} from './grid.js';
import {digest} from './state.js';
import {timeText} from './units.js';

/** @param {Part} part */
function partDetails({target, jvm, sentence, outside}) {
  const title = element('span', '', element('code', '', target), ' ', element('span', 'muted', jvm.name));
  return fold(digest(target), title, () => [
    element('p', 'muted', `pid ${jvm.pid} · Java ${jvm.java_version} · ${timeText(jvm.time_ms)}`),
    element('p', '', sentence), element('p', '', outside || '')]);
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
  showGrid(byId('parts'), PART_COLUMNS.map(([title, className]) => ({title, text: className === 'text'})),
    parts.map(part => PART_COLUMNS.map(([, , cell]) => cell(part))), `Show all ${parts.length}`);
  byId('parts').hidden = false;
}
