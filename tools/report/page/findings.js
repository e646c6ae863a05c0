// What the page opens with: each finding with its size, holder and callers, or the largest changes of two subjects.
import {copyButton, fold} from './controls.js';
import {element} from './dom.js';
import {linksOf, nameOf, stackOf, stackText} from './rows.js';
import {digest} from './state.js';
import {countText} from './units.js';

/** @typedef {import('./flame.js').Flame} Flame */

const FIRST_FINDINGS = 5, FIRST_CALLERS = 3;

/** @param {Finding} finding */
function verbOf({verb}) {
  return verb[0].toUpperCase() + verb.slice(1);
}

/**
 * For a ticket or a chat, where nothing else of the page is.
 * @param {Finding} finding
 */
function findingText(finding) {
  const {title, size, holder, site, stack} = finding;
  return `${title}\nSize: ${size}\n${holder.length ? `Held by: ${holder.join(' -> ')}\n` : ''}` +
    (finding.advice ? `Note: ${finding.advice}\n` : '') +
    (site ? `${verbOf(finding)}: ${stackText({class: finding.class, stack})}` : '');
}

/**
 * @param {string} title
 * @param {(Node | string)[]} content
 */
function fact(title, content) {
  return content.length ? [element('dt', 'muted', title), element('dd', '', ...content)] : [];
}

/**
 * @param {Finding} finding
 * @param {Flame} [flame]
 */
function findingCard(finding, flame) {
  const {state, title, size, holder, site, stack, callers} = finding;
  const code = (/** @type {(Node | string)[]} */ ...content) => element('code', '', ...content);
  const maker = stack.length && stack[0] !== site ? [' in ', code(stack[0])] : [];
  const facts = element('dl', '', ...fact('Size', [size]),
    ...fact('Held by', holder.length ? [code(...linksOf(holder, finding.held_at))] : []),
    ...fact(verbOf(finding), finding.class ? [code(finding.class), ...maker] : []),
    ...fact('Called by', callers.slice(0, FIRST_CALLERS).map(caller => element('div', '', code(caller)))),
    ...fact('Note', finding.advice ? [finding.advice] : []));
  const whole = () => fold(digest(title, ...holder), `Whole stack, ${countText(stack.length, 'frame')}`,
    () => stackOf(finding));
  return element('article', 'finding', element('h3', state, title), facts, site ? whole() : '',
    element('div', 'controls', copyButton('Copy finding', () => findingText(finding)),
      site && flame && finding.kind !== 'classes' && finding.kind !== 'threads'
        ? flame.frameFinder(site, finding.kind === 'heap' ? 'live' : finding.kind) : ''));
}

/**
 * A cache that has filled has stopped too, so such findings are in view only where nothing grows.
 * @param {Finding[]} findings those that have stopped last
 * @param {Flame} [flame]
 */
export function findingCards(findings, flame) {
  const growing = findings.filter(({state}) => state !== 'stopped').length;
  const first = Math.min(FIRST_FINDINGS, growing || 1), more = findings.slice(first);
  const cards = (/** @type {Finding[]} */ some) => some.map(finding => findingCard(finding, flame));
  const title = `${more.length} more${growing <= first ? ' that stopped growing' : ''}`;
  const folded = more.length ? [fold(digest('findings'), title, () => cards(more))] : [];
  return [...cards(findings.slice(0, first)), ...folded];
}

/**
 * @param {Changes} changes
 * @param {Flame} flame
 */
export function changeCard({metric, rows}, flame) {
  const lines = rows.map(row =>
    element('div', 'change', element('strong', row.trend, row.change), nameOf(row), flame.finder(row, metric)));
  return element('article', 'finding', element('h3', '', metric === 'live' ? 'Live bytes' : 'Allocated bytes'),
    ...(rows.length ? lines : [element('p', 'muted', 'No site changed by more than its error.')]));
}
